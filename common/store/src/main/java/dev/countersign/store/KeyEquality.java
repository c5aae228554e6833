package dev.countersign.store;

import dev.countersign.model.QualifiedName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The equality operators of a table's primary key, named with their schemas. A bare {@code =} fails
 * for a type whose schema is off the search path, as {@code ltree}'s often is.
 */
public record KeyEquality(Map<String, String> operators) {
  /** Strategy 3 of a B-tree operator class is its equality. */
  private static final String QUERY =
      """
      SELECT a.attname, format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname)
      FROM pg_catalog.pg_class c
      JOIN pg_catalog.pg_namespace s ON s.oid = c.relnamespace
      JOIN pg_catalog.pg_index i ON i.indrelid = c.oid AND i.indisprimary AND NOT i.indisexclusion
      CROSS JOIN generate_series(0, i.indnkeyatts - 1) n
      JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum = i.indkey[n]
      JOIN pg_catalog.pg_opclass k ON k.oid = i.indclass[n]
      JOIN pg_catalog.pg_amop m ON m.amopfamily = k.opcfamily AND m.amopstrategy = 3
        AND m.amoplefttype = k.opcintype AND m.amoprighttype = k.opcintype
      JOIN pg_catalog.pg_operator o ON o.oid = m.amopopr
      WHERE s.nspname = ?::name AND c.relname = ?::name
      """;

  public static KeyEquality read(Connection connection, QualifiedName table) throws SQLException {
    return new KeyEquality(
        Jdbc.query(
                connection,
                QUERY,
                row -> Map.entry(row.getString(1), row.getString(2)),
                table.schema(),
                table.name())
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  /** The operator for a column, with a space on either side. */
  public String of(String column) {
    return " " + operators.getOrDefault(column, "=") + " ";
  }
}
