package dev.countersign.guard;

import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.policy.Tenancy;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What a statement deletes and overwrites, itself and through the actions of foreign keys. A
 * partition goes by its root's name. What triggers write is not known here.
 */
final class Cascade {
  /** A foreign key, with the tables at its two ends. */
  record Link(Relation child, Relation.ForeignKey key, Relation parent) {}

  private final Set<QualifiedName> deleted;
  private final Set<ColumnName> updated;
  private final Set<Link> followed = Collections.newSetFromMap(new IdentityHashMap<>());

  Cascade(Catalog catalog, Set<QualifiedName> deletes, Set<ColumnName> updates) {
    deleted = new HashSet<>(deletes);
    updated = new HashSet<>(updates);
    Deque<QualifiedName> pending = new ArrayDeque<>(deletes);
    updates.stream().map(ColumnName::table).distinct().forEach(pending::add);
    while (!pending.isEmpty()) {
      for (Link link : catalog.linksTo(pending.remove())) {
        if (follow(link)) {
          pending.add(link.child().root());
        }
      }
    }
  }

  Set<QualifiedName> deleted() {
    return Set.copyOf(deleted);
  }

  Set<ColumnName> updated() {
    return Set.copyOf(updated);
  }

  /** Whether it may change a row outside the agent's walls: a key's action ignores row security. */
  boolean crossesWalls(AgentView view) {
    return followed.stream().anyMatch(link -> crosses(link, view));
  }

  /** The same, for a write of which nothing is known. */
  static boolean anyCrossesWalls(AgentView view) {
    return !view.tenancy().tables().isEmpty()
        && view.catalog().links().anyMatch(link -> crosses(link, view));
  }

  /** Returns whether it reached anything new. */
  private boolean follow(Link link) {
    Relation.ForeignKey key = link.key();
    QualifiedName parent = link.parent().root();
    QualifiedName child = link.child().root();
    boolean onDelete = key.actsOnDelete() && deleted.contains(parent);
    boolean onUpdate =
        key.actsOnUpdate()
            && key.targetColumns().stream()
                .anyMatch(column -> updated.contains(new ColumnName(parent, column)));
    boolean deletes = onDelete && key.onDelete().equals("cascade");
    boolean grew = deletes && deleted.add(child);
    if (onUpdate || (onDelete && !deletes)) {
      for (String column : key.columns()) {
        grew |= updated.add(new ColumnName(child, column));
      }
    }
    if (onDelete || onUpdate) {
      followed.add(link);
    }
    return grew;
  }

  private static boolean crosses(Link link, AgentView view) {
    List<Tenancy.Table> above = view.walls(link.parent());
    return view.walls(link.child()).stream()
        .anyMatch(
            wall ->
                above.stream()
                    .noneMatch(
                        other ->
                            pairs(link.key(), view.wallColumns(wall), view.wallColumns(other))));
  }

  /** Whether the key makes each of the child's wall columns equal to the parent's. */
  private static boolean pairs(Relation.ForeignKey key, List<String> child, List<String> parent) {
    return child.size() <= parent.size()
        && IntStream.range(0, child.size())
            .allMatch(
                i -> {
                  int at = key.columns().indexOf(child.get(i));
                  return at >= 0 && key.targetColumns().get(at).equals(parent.get(i));
                });
  }
}
