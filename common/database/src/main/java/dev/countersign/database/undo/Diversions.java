package dev.countersign.database.undo;

import dev.countersign.database.Jdbc;
import dev.countersign.guard.Catalog;
import dev.countersign.guard.CheckedStatement;
import dev.countersign.guard.Relation;
import dev.countersign.rules.QualifiedName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The relations on which a trigger may write in place of a statement: views with an INSTEAD OF
 * trigger, and tables with a BEFORE trigger that skips the row, as in a soft delete.
 */
final class Diversions {
  /** The bits of tgtype: 1 for each row, 2 before, 8 delete, 64 instead of. */
  private static final String TRIGGERS =
      """
      SELECT tgrelid::bigint, tgtype & 8 > 0, p.prosrc FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
      WHERE (tgtype & 3 = 3 OR tgtype & 64 > 0) AND NOT tgisinternal AND tgenabled IN ('O', 'A')
      """;

  private record Trigger(long relation, boolean onDelete, String source) {}

  private final Catalog catalog;

  /** For each such relation, the tables that hold its rows. */
  private final Map<QualifiedName, Set<QualifiedName>> behind = new HashMap<>();

  private Diversions(Catalog catalog) {
    this.catalog = catalog;
  }

  static Diversions read(Connection connection, Catalog catalog) throws SQLException {
    Diversions diversions = new Diversions(catalog);
    for (Trigger trigger :
        Jdbc.query(
            connection,
            TRIGGERS,
            row -> new Trigger(row.getLong(1), row.getBoolean(2), row.getString(3)))) {
      catalog.relation(trigger.relation()).ifPresent(relation -> diversions.add(relation, trigger));
    }
    return diversions;
  }

  private void add(Relation relation, Trigger trigger) {
    if (!relation.isView() && !TriggerSource.mayDivert(trigger.source(), trigger.onDelete())) {
      return;
    }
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

  /** Those that the statement may write to. */
  Set<QualifiedName> metBy(CheckedStatement statement) {
    Set<QualifiedName> met = new HashSet<>(statement.authorship().targets());
    if (statement.writes()) {
      statement.relations().stream()
          .flatMap(name -> catalog.relation(name).stream())
          .flatMap(relation -> catalog.reach(relation).stream())
          .filter(Relation::isView)
          .forEach(view -> met.add(view.name()));
    }
    met.retainAll(behind.keySet());
    return met;
  }

  Set<QualifiedName> behind(Set<QualifiedName> relations) {
    return relations.stream()
        .flatMap(each -> behind.getOrDefault(each, Set.of()).stream())
        .collect(Collectors.toSet());
  }
}
