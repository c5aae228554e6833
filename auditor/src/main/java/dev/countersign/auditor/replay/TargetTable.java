package dev.countersign.auditor.replay;

import dev.countersign.database.Jdbc;
import dev.countersign.rules.QualifiedName;
import dev.countersign.rules.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table of the database that is replayed into.
 *
 * @param stubborn its triggers and rules that fire even in a replica's session
 */
record TargetTable(
    QualifiedName name, boolean partitioned, Map<String, Column> columns, List<Stubborn> stubborn) {

  /** One column; {@code sequences} are those that its default or identity draws from. */
  record Column(
      String name,
      String type,
      boolean generated,
      boolean alwaysIdentity,
      List<String> sequences) {}

  /** The statements that turn a trigger or rule off, and put it back as it was. */
  record Stubborn(String off, String on) {}

  private static final String COLUMNS =
      """
      SELECT a.attname, format_type(a.atttypid, a.atttypmod), a.attgenerated <> '', a.attidentity = 'a', ARRAY(
        SELECT s.seqrelid::regclass::text FROM pg_catalog.pg_sequence s WHERE s.seqrelid IN (
          SELECT d.objid FROM pg_catalog.pg_depend d
          WHERE d.classid = 'pg_class'::regclass AND d.refobjid = a.attrelid AND d.refobjsubid = a.attnum
          UNION SELECT d.refobjid FROM pg_catalog.pg_attrdef f
          JOIN pg_catalog.pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = f.oid
          WHERE f.adrelid = a.attrelid AND f.adnum = a.attnum)) AS sequences
      FROM pg_catalog.pg_attribute a WHERE a.attrelid = ?::regclass AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum
      """;

  private static final String STUBBORN =
      """
      SELECT format('ALTER TABLE ONLY %s DISABLE %s %I', relation::regclass, kind, name),
             format('ALTER TABLE ONLY %s ENABLE %s %s %I', relation::regclass,
                    CASE enabled WHEN 'A' THEN 'ALWAYS' ELSE 'REPLICA' END, kind, name)
      FROM (SELECT tgrelid, 'TRIGGER', tgname, tgenabled FROM pg_catalog.pg_trigger
            UNION ALL SELECT ev_class, 'RULE', rulename, ev_enabled FROM pg_catalog.pg_rewrite) t(relation, kind, name, enabled)
      WHERE enabled IN ('A', 'R') AND (relation = ?::regclass OR relation IN (SELECT relid FROM pg_partition_tree(?::regclass)))
      """;

  static Optional<TargetTable> read(Connection connection, QualifiedName name) throws SQLException {
    String text = name.toString();
    Optional<Boolean> partitioned =
        Jdbc.first(
            connection,
            "SELECT relkind = 'p' FROM pg_catalog.pg_class WHERE oid = to_regclass(?) AND relkind IN ('r', 'p')",
            row -> row.getBoolean(1),
            text);
    if (partitioned.isEmpty()) {
      return Optional.empty();
    }
    Map<String, Column> columns = new LinkedHashMap<>();
    Jdbc.query(
            connection,
            COLUMNS,
            row ->
                new Column(
                    row.getString(1),
                    row.getString(2),
                    row.getBoolean(3),
                    row.getBoolean(4),
                    Jdbc.texts(row, "sequences")),
            text)
        .forEach(column -> columns.put(column.name(), column));
    List<Stubborn> stubborn =
        Jdbc.query(
            connection,
            STUBBORN,
            row -> new Stubborn(row.getString(1), row.getString(2)),
            text,
            text);
    return Optional.of(new TargetTable(name, partitioned.get(), columns, stubborn));
  }

  /**
   * The table's own rows: the log names an inheriting table by itself, and a partition by its root.
   */
  String rows() {
    return (partitioned ? "" : "ONLY ") + name;
  }

  /** A column's value in PostgreSQL's text form, which a cast to text is not for every type. */
  static String text(String column) {
    return "CASE WHEN pg_catalog.num_nulls(%1$s) = 0 THEN pg_catalog.format('%%s', %1$s) END COLLATE \"C\""
        .formatted(Sql.identifier(column));
  }
}
