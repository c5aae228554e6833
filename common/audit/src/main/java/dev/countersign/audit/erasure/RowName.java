package dev.countersign.audit.erasure;

import dev.countersign.model.Failure;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.Sql;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The COLUMN=VALUE pairs with which an operator names a row, as the records would write them.
 *
 * @param picks the primary key's values if all were given, and otherwise every value
 * @param extras the values that were given beside a whole primary key
 */
record RowName(Row picks, List<String> extras) {
  /** Only built-in types are cast to, since another's input function is the user's code. */
  private static final String COLUMNS =
      """
      SELECT a.attname, CASE WHEN t.typnamespace = 'pg_catalog'::regnamespace AND t.typcategory <> 'S'
                             THEN format_type(a.atttypid, a.atttypmod) END,
             EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p' AND a.attnum = ANY (conkey))
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped JOIN pg_type t ON t.oid = a.atttypid
      WHERE n.nspname::text = ? AND c.relname::text = ? ORDER BY a.attnum
      """;

  private record Column(String name, @Nullable String builtInType, boolean inKey) {}

  static RowName read(Connection connection, QualifiedName table, Map<String, String> typed)
      throws SQLException {
    List<Column> columns =
        Jdbc.query(
            connection,
            COLUMNS,
            row -> new Column(row.getString(1), row.getString(2), row.getBoolean(3)),
            table.schema(),
            table.name());
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (Map.Entry<String, String> pair : typed.entrySet()) {
      Column column =
          columns.isEmpty()
              ? new Column(pair.getKey(), null, false)
              : find(table, columns, pair.getKey());
      values.put(column.name(), canonical(connection, column, pair.getValue()));
    }
    Row all = Row.of(values);
    List<String> key = columns.stream().filter(Column::inKey).map(Column::name).toList();
    if (key.isEmpty() || !values.keySet().containsAll(key)) {
      return new RowName(all, List.of());
    }
    return new RowName(
        all.project(key),
        all.columns().stream()
            .filter(name -> !key.contains(name))
            .map(name -> Objects.requireNonNull(all.get(name)))
            .toList());
  }

  private static Column find(QualifiedName table, List<Column> columns, String typed) {
    return columns.stream()
        .filter(each -> each.name().equals(typed) || Sql.identifier(each.name()).equals(typed))
        .findFirst()
        .orElseThrow(
            () ->
                Failure.usage(
                    "%s has no column %s. It has: %s."
                        .formatted(
                            table,
                            typed,
                            columns.stream().map(Column::name).collect(Collectors.joining(", ")))));
  }

  /** 007 as 7, and a uuid in lower case. */
  private static String canonical(Connection connection, Column column, String value)
      throws SQLException {
    if (column.builtInType() == null) {
      return value.stripTrailing();
    }
    try {
      String query = "SELECT format('%s', ?::text::" + column.builtInType() + ")";
      return Jdbc.first(connection, query, row -> row.getString(1), value).orElseThrow();
    } catch (SQLException e) {
      if (!String.valueOf(e.getSQLState()).startsWith("22")) {
        throw e;
      }
      throw Failure.usage(
          "The value for %s is not a valid %s. Write it as you would inside quotes in SQL."
              .formatted(Sql.identifier(column.name()), column.builtInType()));
    }
  }
}
