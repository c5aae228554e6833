package dev.countersign.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;

/** How many rows PostgreSQL's statistics say that each table has. */
public final class RowEstimates {
  private RowEstimates() {}

  /** By oid. A table that has never been analysed is left out. */
  public static Map<Long, Long> load(Connection connection) throws SQLException {
    return Jdbc.query(
            connection,
            "SELECT oid::bigint, reltuples::bigint FROM pg_class WHERE oid >= 16384"
                + " AND relkind IN ('r', 'p', 'm', 'f') AND relpersistence <> 't' AND reltuples >= 0",
            row -> Map.entry(row.getLong(1), row.getLong(2)))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
