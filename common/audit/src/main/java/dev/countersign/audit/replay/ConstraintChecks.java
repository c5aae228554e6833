package dev.countersign.audit.replay;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.Change;
import dev.countersign.store.DeferrableConstraint;
import dev.countersign.store.ForeignKeyCheck;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Checks, by query, the constraints that PostgreSQL does not check while triggers are off. */
final class ConstraintChecks {
  private ConstraintChecks() {}

  /** Call it when all of a commit's rows are written. It looks up only those rows' keys. */
  static void run(Connection connection, List<RowWriter> writers)
      throws SQLException, ReplayConflict {
    Map<QualifiedName, List<RowWriter>> byTable =
        writers.stream()
            .collect(
                Collectors.groupingBy(
                    each -> each.table().name(), TreeMap::new, Collectors.toList()));
    for (List<RowWriter> ofTable : byTable.values()) {
      TargetTable table = ofTable.get(0).table();
      for (DeferrableConstraint constraint : table.deferrable()) {
        checkCollisions(connection, constraint, ofTable);
      }
      List<Change> changes = ofTable.stream().map(RowWriter::change).toList();
      for (ForeignKeyCheck check : ForeignKeyCheck.of(table.foreignKeys(), changes)) {
        Optional<Change> violation = check.violation(connection);
        if (violation.isPresent()) {
          throw new ReplayConflict(
              violation.get(),
              "it leaves a row without its parent under the foreign key "
                  + Sql.identifier(check.constraint()));
        }
      }
    }
  }

  private static void checkCollisions(
      Connection connection, DeferrableConstraint constraint, List<RowWriter> writers)
      throws SQLException, ReplayConflict {
    Map<String, Change> written = new LinkedHashMap<>();
    for (RowWriter writer : writers) {
      RowWriter.Place place = writer.place();
      if (place != null && place.relation() == constraint.relation()) {
        written.put(place.ctid(), writer.change());
      }
    }
    Optional<String> collision =
        written.isEmpty() ? Optional.empty() : constraint.collision(connection, written.keySet());
    if (collision.isPresent()) {
      throw new ReplayConflict(
          Objects.requireNonNull(written.get(collision.get())),
          "it collides with another row of the target under the constraint "
              + Sql.identifier(constraint.name()));
    }
  }
}
