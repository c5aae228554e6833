package dev.countersign.guard.catalog;

import dev.countersign.model.effect.Operation;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Everything that some writes set off in turn: writes through views, to partitions and along
 * foreign keys, the triggers and other hooks on all of those, and the writes that these make.
 */
final class SideEffects {
  private final Catalog catalog;
  private final Set<Write> writes = new HashSet<>();
  private final Set<Hook> hooks = new LinkedHashSet<>();
  private final Deque<Write> pending = new ArrayDeque<>();

  SideEffects(Collection<Write> first, Catalog catalog) {
    this.catalog = catalog;
    first.forEach(this::add);
    while (!pending.isEmpty()) {
      Write write = pending.remove();
      catalog.relation(write.relation()).ifPresent(relation -> follow(write, relation));
    }
  }

  /** The relations that may be written. */
  List<Relation> written() {
    return writes.stream()
        .map(Write::relation)
        .distinct()
        .flatMap(oid -> catalog.relation(oid).stream())
        .toList();
  }

  Set<Hook> hooks() {
    return hooks;
  }

  private void add(Write write) {
    if (writes.add(write)) {
      pending.add(write);
    }
  }

  private void follow(Write write, Relation relation) {
    List<Hook> fired =
        catalog.hooks(relation).stream().filter(hook -> fires(hook, write, relation)).toList();
    fired.stream().filter(hooks::add).forEach(this::run);
    if (!relation.isView()) {
      followToChildren(write, relation);
      followForeignKeys(write, relation);
    } else if (fired.stream().noneMatch(hook -> hook.kind() == Hook.Kind.INSTEAD_OF)) {
      relation.sources().forEach(source -> add(new Write(source, write.operation(), null)));
    }
  }

  private void run(Hook hook) {
    hook.relations().forEach(table -> Write.anyTo(table).forEach(this::add));
    catalog.routines(hook.functions()).forEach(f -> catalog.reach(f).writes().forEach(this::add));
  }

  /** An update can move a row to another partition, which is a delete and an insert. */
  private void followToChildren(Write write, Relation table) {
    for (Relation child : catalog.children(table)) {
      if (table.kind() == 'p' && write.operation() == Operation.UPDATE) {
        add(new Write(child.oid(), Operation.INSERT, null));
        add(new Write(child.oid(), Operation.DELETE, null));
      }
      if (table.kind() == 'p' || write.operation() != Operation.INSERT) {
        add(new Write(child.oid(), write.operation(), write.column()));
      }
    }
  }

  private void followForeignKeys(Write write, Relation table) {
    for (Cascade.Link link : catalog.linksTo(table.root())) {
      Relation.ForeignKey key = link.key();
      boolean onDelete = write.operation() == Operation.DELETE && key.actsOnDelete();
      if (onDelete && key.onDelete().equals("cascade")) {
        add(new Write(link.child().oid(), Operation.DELETE, null));
      } else if (onDelete || (key.actsOnUpdate() && updates(write, table, key.targetColumns()))) {
        key.columns().forEach(each -> add(new Write(link.child().oid(), Operation.UPDATE, each)));
      }
    }
  }

  private static boolean fires(Hook hook, Write write, Relation relation) {
    return hook.operations().contains(write.operation())
        && (write.operation() != Operation.UPDATE
            || hook.columns().isEmpty()
            || updates(write, relation, hook.columns()));
  }

  /** A generated column changes with the columns that it is computed from. */
  private static boolean updates(Write write, Relation table, List<String> columns) {
    return write.operation() == Operation.UPDATE
        && (write.column() == null
            || columns.contains(write.column())
            || table.attributes().stream()
                .anyMatch(each -> each.generated() && columns.contains(each.name())));
  }
}
