package dev.countersign.undo;

import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The relations on which a trigger may write in place of a statement: views with an INSTEAD OF
 * trigger, and tables with a BEFORE trigger that skips the row, as in a soft delete.
 */
final class RedirectingTriggers {
  /** The bits of tgtype: 1 for each row, 2 before, 64 instead of. */
  private static final String TRIGGERS =
      """
      SELECT tgrelid::bigint, tgtype, p.prosrc FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
      WHERE (tgtype & 3 = 3 OR tgtype & 64 > 0) AND NOT tgisinternal AND tgenabled IN ('O', 'A')
      """;

  private record Trigger(long relation, int type, String source) {
    boolean firesOn(Operation operation) {
      int bit =
          switch (operation) {
            case INSERT -> 4;
            case DELETE -> 8;
            case UPDATE -> 16;
          };
      return (type & bit) != 0;
    }
  }

  private final Catalog catalog;

  /** For each such relation, the tables that hold its rows. */
  private final Map<QualifiedName, Set<QualifiedName>> behind = new HashMap<>();

  /** For each such relation, the kinds of write that may be diverted. */
  private final Map<QualifiedName, Set<Operation>> diverted = new HashMap<>();

  private RedirectingTriggers(Catalog catalog) {
    this.catalog = catalog;
  }

  static RedirectingTriggers read(Connection connection, Catalog catalog) throws SQLException {
    RedirectingTriggers diversions = new RedirectingTriggers(catalog);
    for (Trigger trigger :
        Jdbc.query(
            connection,
            TRIGGERS,
            row -> new Trigger(row.getLong(1), row.getInt(2), row.getString(3)))) {
      catalog.relation(trigger.relation()).ifPresent(relation -> diversions.add(relation, trigger));
    }
    return diversions;
  }

  private void add(Relation relation, Trigger trigger) {
    Set<Operation> operations = EnumSet.allOf(Operation.class);
    operations.removeIf(
        each ->
            !trigger.firesOn(each)
                || !(relation.isView() || TriggerSource.mayDivert(trigger.source(), each)));
    if (operations.isEmpty()) {
      return;
    }
    diverted.computeIfAbsent(relation.root(), any -> new HashSet<>()).addAll(operations);
    Set<QualifiedName> tables = tables(relation);
    // A view may join a table that it never writes, such as a history.
    if (relation.isView() && tables.size() > 1) {
      tables.retainAll(
          catalog.reach(relation).stream()
              .filter(each -> TriggerSource.mentions(trigger.source(), each.name().name()))
              .flatMap(each -> tables(each).stream())
              .collect(Collectors.toSet()));
    }
    behind.computeIfAbsent(relation.root(), any -> new HashSet<>()).addAll(tables);
  }

  private Set<QualifiedName> tables(Relation relation) {
    return catalog.reach(relation).stream()
        .filter(each -> !each.isView())
        .map(Relation::root)
        .collect(Collectors.toCollection(HashSet::new));
  }

  boolean any() {
    return !behind.isEmpty();
  }

  /** Whether any of them keeps its rows in this table. */
  boolean fronts(QualifiedName table) {
    return behind.values().stream().anyMatch(tables -> tables.contains(table));
  }

  /** Those that may have diverted the statement. {@code changes} are its whole proposal's. */
  Set<QualifiedName> metBy(CheckedStatement statement, List<Change> changes) {
    Set<QualifiedName> met = new HashSet<>(statement.authorship().targets());
    if (statement.writes()) {
      statement.relations().stream()
          .flatMap(name -> catalog.relation(name).stream())
          .flatMap(relation -> catalog.reach(relation).stream())
          .filter(Relation::isView)
          .forEach(view -> met.add(view.name()));
    }
    met.retainAll(behind.keySet());
    Set<QualifiedName> diverting = new HashSet<>(met);
    diverting.removeIf(name -> !mayHaveDiverted(name, statement, changes));
    // A view's trigger can make any kind of write to what is behind it.
    return diverting.stream().anyMatch(this::isView) ? met : diverting;
  }

  private boolean isView(QualifiedName name) {
    return catalog.relation(name).orElseThrow().isView();
  }

  private boolean mayHaveDiverted(
      QualifiedName name, CheckedStatement statement, List<Change> changes) {
    return diverted.getOrDefault(name, Set.of()).stream()
        .anyMatch(each -> mayMake(statement, each) && !wentThrough(name, each, changes));
  }

  /** Every write is spelt with its keyword, in a WITH, an ON CONFLICT or a MERGE too. */
  private static boolean mayMake(CheckedStatement statement, Operation operation) {
    return TriggerSource.pattern("(?<![a-z_])" + operation.name() + "\\b")
        .matcher(statement.text())
        .find();
  }

  /** Whether statements made such a change to the table, and no trigger stood in for another. */
  private boolean wentThrough(QualifiedName table, Operation operation, List<Change> changes) {
    Set<QualifiedName> holders = behind.getOrDefault(table, Set.of());
    return changes.stream()
            .anyMatch(each -> each.table().equals(table) && each.operation() == operation)
        && changes.stream().noneMatch(each -> each.byTrigger() && holders.contains(each.table()));
  }

  Set<QualifiedName> behind(Set<QualifiedName> relations) {
    return relations.stream()
        .flatMap(each -> behind.getOrDefault(each, Set.of()).stream())
        .collect(Collectors.toSet());
  }
}
