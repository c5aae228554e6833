package dev.countersign.audit.replay;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Sql;
import dev.countersign.store.DeferrableConstraint;
import dev.countersign.store.ForeignKeyCheck;
import dev.countersign.store.Jdbc;
import dev.countersign.store.KeyEquality;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table of the database that is replayed into.
 *
 * @param alwaysEnabled its triggers and rules that fire even in a replica's session
 */
record TargetTable(
    QualifiedName name,
    boolean partitioned,
    Map<String, Column> columns,
    List<SequenceUse> sequenceUses,
    List<AlwaysEnabled> alwaysEnabled,
    List<DeferrableConstraint> deferrable,
    List<ForeignKeyCheck.End> foreignKeys,
    KeyEquality equality) {

  /** One column. */
  record Column(String name, String type, boolean generated, boolean alwaysIdentity) {}

  /**
   * A sequence that a column's default or identity draws from.
   *
   * @param low the least value that both can take and that does not use the sequence up
   * @param high the greatest such value
   */
  record SequenceUse(String column, String sequence, long low, long high) {}

  /** The statements that turn a trigger or rule off, and put it back as it was. */
  record AlwaysEnabled(String off, String on) {}

  private static final String COLUMNS =
      """
      SELECT a.attname, format_type(a.atttypid, a.atttypmod), a.attgenerated <> '', a.attidentity = 'a'
      FROM pg_catalog.pg_attribute a WHERE a.attrelid = ?::regclass AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum
      """;

  private static final String SEQUENCE_USES =
      """
      SELECT a.attname, s.seqrelid::regclass::text,
             greatest(s.seqmin, -t.most - 1) + (s.seqincrement < 0)::int, least(s.seqmax, t.most) - (s.seqincrement > 0)::int
      FROM pg_catalog.pg_attribute a,
        LATERAL (SELECT CASE a.attlen WHEN 2 THEN 32767 WHEN 4 THEN 2147483647 END) t(most),
        LATERAL (SELECT d.objid FROM pg_catalog.pg_depend d
                 WHERE d.classid = 'pg_class'::regclass AND d.refobjid = a.attrelid AND d.refobjsubid = a.attnum
                 UNION SELECT d.refobjid FROM pg_catalog.pg_attrdef f
                 JOIN pg_catalog.pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = f.oid
                 WHERE f.adrelid = a.attrelid AND f.adnum = a.attnum) used(oid)
        JOIN pg_catalog.pg_sequence s ON s.seqrelid = used.oid
      WHERE a.attrelid = ?::regclass AND a.attnum > 0 AND NOT a.attisdropped
      """;

  private static final String ALWAYS_ENABLED =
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
    Optional<Map.Entry<Long, Boolean>> found =
        Jdbc.first(
            connection,
            "SELECT oid::bigint, relkind = 'p' FROM pg_catalog.pg_class WHERE oid = to_regclass(?) AND relkind IN ('r', 'p')",
            row -> Map.entry(row.getLong(1), row.getBoolean(2)),
            text);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    long oid = found.get().getKey();
    Map<String, Column> columns = new LinkedHashMap<>();
    Jdbc.query(
            connection,
            COLUMNS,
            row ->
                new Column(
                    row.getString(1), row.getString(2), row.getBoolean(3), row.getBoolean(4)),
            text)
        .forEach(column -> columns.put(column.name(), column));
    List<AlwaysEnabled> alwaysEnabled =
        Jdbc.query(
            connection,
            ALWAYS_ENABLED,
            row -> new AlwaysEnabled(row.getString(1), row.getString(2)),
            text,
            text);
    List<SequenceUse> sequenceUses =
        Jdbc.query(
            connection,
            SEQUENCE_USES,
            row ->
                new SequenceUse(row.getString(1), row.getString(2), row.getLong(3), row.getLong(4)),
            text);
    return Optional.of(
        new TargetTable(
            name,
            found.get().getValue(),
            columns,
            sequenceUses,
            alwaysEnabled,
            DeferrableConstraint.read(connection, oid),
            ForeignKeyCheck.endsOn(connection, oid),
            KeyEquality.read(connection, name)));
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
