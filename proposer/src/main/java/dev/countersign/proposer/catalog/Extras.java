package dev.countersign.proposer.catalog;

import dev.countersign.store.Jdbc;
import dev.countersign.store.review.Annotation;
import dev.countersign.store.review.Annotations;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What changes without the catalog's version changing.
 *
 * @param rows by oid, the planner's estimate for each table that has one
 */
record Extras(Map<Long, Long> rows, List<Annotation> annotations) {
  static Extras load(Connection connection) throws SQLException {
    return new Extras(
        Jdbc.query(
                connection,
                "SELECT oid::bigint, reltuples::bigint FROM pg_class WHERE oid >= 16384"
                    + " AND relkind IN ('r', 'p', 'm', 'f') AND relpersistence <> 't' AND reltuples >= 0",
                row -> Map.entry(row.getLong(1), row.getLong(2)))
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)),
        Annotations.load(connection));
  }
}
