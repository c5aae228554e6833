package dev.countersign.undo;

import dev.countersign.guard.catalog.Catalog;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.store.DeferrableConstraint;
import dev.countersign.store.ForeignKeyCheck;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Checks by query what PostgreSQL checks with triggers, and so skips when they are off: foreign
 * keys, and unique and exclusion constraints that are deferrable. The queries run as the role.
 */
final class ConstraintQueries {
  private static final String MAY_TURN_OFF =
      """
      SELECT pg_get_userbyid(nspowner) FROM pg_namespace
      WHERE nspname = 'countersign_state' AND NOT has_parameter_privilege(nspowner, 'session_replication_role', 'SET')
      """;

  /** The constraints whose check could miss a row that row-level security hides. */
  private static final String UNSEEN =
      """
      SELECT k.conname::text FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid,
        coalesce(nullif(k.confrelid, 0), k.conrelid) checked
      WHERE c.relrowsecurity AND coalesce(pg_partition_root(checked), checked) = ?::oid
      """;

  /**
   * A query that returns a row if a constraint is broken.
   *
   * @param changes for a foreign key, the changes of which the row gives the index of one
   */
  record Check(QualifiedName table, String constraint, String query, List<Change> changes) {}

  /** The constraints on one table. */
  private record Constraints(
      List<ForeignKeyCheck.End> ends, List<String> unseen, List<DeferrableConstraint> deferrable) {}

  private final Map<QualifiedName, Constraints> byTable = new LinkedHashMap<>();

  /** Reads the constraints of the tables that {@code effect} changes. */
  ConstraintQueries(Connection connection, Effect effect, Catalog catalog) throws SQLException {
    for (QualifiedName table : new TreeSet<>(effect.shapes().keySet())) {
      long oid = catalog.relation(table).orElseThrow().oid();
      byTable.put(
          table,
          new Constraints(
              ForeignKeyCheck.endsOn(connection, oid),
              Jdbc.query(connection, UNSEEN, row -> row.getString(1), oid),
              DeferrableConstraint.read(connection, oid)));
    }
  }

  /** Throws unless Countersign's owner has been allowed to turn triggers off. */
  static void requireGrant(Connection connection) throws SQLException {
    Optional<String> owner = Jdbc.first(connection, MAY_TURN_OFF, row -> row.getString(1));
    if (owner.isPresent()) {
      throw new Refusal(
          Reason.UNDO_CONFLICT,
          "Countersign has not been allowed to turn triggers off in this database.",
          "Undo with triggers on, or ask a superuser to run: GRANT SET ON PARAMETER session_replication_role TO "
              + Sql.identifier(owner.get())
              + ";");
    }
  }

  /** The same changes give the same queries, in whatever order they were made. */
  List<Check> of(Effect effect) {
    List<Check> checks = new ArrayList<>();
    byTable.forEach(
        (table, constraints) -> {
          List<Change> changes =
              effect.changes().stream()
                  .filter(change -> change.table().equals(table))
                  .sorted(
                      Comparator.comparing(
                          change ->
                              Objects.requireNonNullElse(change.key(), change.row()).toString()))
                  .toList();
          for (ForeignKeyCheck.End end : constraints.ends()) {
            for (ForeignKeyCheck check : ForeignKeyCheck.of(List.of(end), changes)) {
              if (end.referenced() && constraints.unseen().contains(end.constraint())) {
                throw cannotCheck();
              }
              checks.add(new Check(table, check.constraint(), check.query(), check.changes()));
            }
          }
          if (changes.stream().anyMatch(change -> change.after() != null)) {
            for (DeferrableConstraint each : constraints.deferrable()) {
              if (constraints.unseen().contains(each.name())) {
                throw cannotCheck();
              }
              checks.add(new Check(table, each.name(), each.collisions() + " LIMIT 1", List.of()));
            }
          }
        });
    return checks;
  }

  private static Refusal cannotCheck() {
    return new Refusal(
        Reason.UNDO_CONFLICT,
        "With triggers off, a constraint must be checked by query, and row-level security could hide a row that breaks it.",
        "Undo with triggers on.");
  }
}
