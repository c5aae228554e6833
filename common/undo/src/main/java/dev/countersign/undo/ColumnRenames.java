package dev.countersign.undo;

import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Change;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Works out which recorded columns have been renamed since. A record lists a table's columns in
 * their order, and PostgreSQL never moves one, so a column's position says what it is called now.
 */
final class ColumnRenames {
  /** A column that was dropped before the commit has no position in the record. */
  private static final String POSITIONS =
      """
      SELECT CASE WHEN NOT attisdropped THEN attname::text ELSE '' END FROM pg_attribute
      WHERE attrelid = ?::oid AND attnum > 0 AND attgenerated <> 'v'
        AND (NOT attisdropped OR age(xmin) < (SELECT age(o.xmin) FROM countersign.outcome o WHERE proposal_id = ?))
      ORDER BY attnum
      """;

  private ColumnRenames() {}

  /** The present names of those columns of a committed proposal that have been renamed. */
  static Map<ColumnName, String> since(
      Connection connection, UUID proposal, List<Change> changes, Catalog catalog)
      throws SQLException {
    Map<QualifiedName, List<String>> recorded = new HashMap<>();
    for (Change change : changes) {
      recorded.merge(
          change.table(),
          change.row().columns(),
          (known, other) -> known.size() >= other.size() ? known : other);
    }
    Map<ColumnName, String> renamed = new HashMap<>();
    for (Map.Entry<QualifiedName, List<String>> each : recorded.entrySet()) {
      Relation table = catalog.relation(each.getKey()).orElse(null);
      if (table != null
          && each.getValue().stream().anyMatch(name -> table.shape().column(name).isEmpty())) {
        List<String> positions =
            Jdbc.query(connection, POSITIONS, row -> row.getString(1), table.oid(), proposal);
        align(each.getValue(), positions)
            .forEach((old, name) -> renamed.put(new ColumnName(table.name(), old), name));
      }
    }
    return renamed;
  }

  /**
   * The new name of each renamed column. It finds none if a name that both lists have has moved,
   * since positions then say nothing, as after a dump and a restore.
   *
   * @param positions the table's columns now, with an empty name for one that was dropped since
   */
  static Map<String, String> align(List<String> recorded, List<String> positions) {
    Map<String, String> renamed = new HashMap<>();
    for (int i = 0; i < recorded.size(); i++) {
      String old = recorded.get(i);
      String name = i < positions.size() ? positions.get(i) : "";
      if (!name.equals(old) && (positions.contains(old) || recorded.contains(name))) {
        return Map.of();
      }
      if (!name.equals(old) && !name.isEmpty()) {
        renamed.put(old, name);
      }
    }
    return renamed;
  }
}
