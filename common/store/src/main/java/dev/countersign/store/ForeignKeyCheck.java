package dev.countersign.store;

import dev.countersign.model.Row;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.Change;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Checks a foreign key by query, for rows that were written with {@code session_replication_role =
 * replica}, under which PostgreSQL checks none. Run it after all the writes and in their
 * transaction, with row-level security off.
 *
 * @param changes the changes that could break the key
 * @param query returns the index in {@code changes} of one that broke it, or no row
 */
public record ForeignKeyCheck(String constraint, String query, List<Change> changes) {
  /**
   * One end of a foreign key: its columns on this table, and a test that holds for a key {@code v}
   * that some row refers to and no row has.
   */
  public record End(
      String constraint,
      boolean referenced,
      List<String> columns,
      List<String> types,
      String orphaned) {}

  /** A key that a partition inherits is checked through its parent's. */
  private static final String ENDS =
      """
      SELECT c.conname, e.referenced, k.columns, k.types, format(
        'CASE WHEN EXISTS (SELECT FROM %s p WHERE %s FOR KEY SHARE) THEN false ELSE EXISTS (SELECT FROM %s f WHERE %s) END',
        t.parent, k.has, t.child, k.refers) AS orphaned
      FROM pg_catalog.pg_constraint c,
        LATERAL (VALUES (false, c.conrelid), (true, c.confrelid)) e (referenced, relation),
        LATERAL (
          SELECT min(name) FILTER (WHERE oid = c.confrelid), min(name) FILTER (WHERE oid = c.conrelid)
          FROM (SELECT oid, format('%s%s.%I', CASE WHEN relkind <> 'p' THEN 'ONLY ' END, relnamespace::regnamespace, relname)
                FROM pg_catalog.pg_class WHERE oid IN (c.conrelid, c.confrelid)) r (oid, name)) t (parent, child),
        LATERAL (
          SELECT array_agg((CASE WHEN e.referenced THEN p.attname ELSE f.attname END)::text ORDER BY n),
                 array_agg(CASE WHEN e.referenced THEN format_type(p.atttypid, p.atttypmod)
                                ELSE format_type(f.atttypid, f.atttypmod) END ORDER BY n),
                 string_agg(format('p.%I OPERATOR(%s.%s) v.k%s', p.attname, has.oprnamespace::regnamespace, has.oprname, n), ' AND '),
                 string_agg(format('v.k%s OPERATOR(%s.%s) f.%I', n, refers.oprnamespace::regnamespace, refers.oprname, f.attname), ' AND ')
          FROM generate_subscripts(c.conkey, 1) n
          JOIN pg_catalog.pg_attribute p ON (p.attrelid, p.attnum) = (c.confrelid, c.confkey[n])
          JOIN pg_catalog.pg_attribute f ON (f.attrelid, f.attnum) = (c.conrelid, c.conkey[n])
          JOIN pg_catalog.pg_operator has ON has.oid = CASE WHEN e.referenced THEN c.conppeqop[n] ELSE c.conpfeqop[n] END
          JOIN pg_catalog.pg_operator refers ON refers.oid = CASE WHEN e.referenced THEN c.conpfeqop[n] ELSE c.conffeqop[n] END
        ) k (columns, types, has, refers)
      WHERE c.contype = 'f' AND c.conparentid = 0
        AND NOT to_jsonb(c) @> ANY (ARRAY['{"conperiod": true}', '{"conenforced": false}']::jsonb[])
        AND coalesce(pg_partition_root(e.relation), e.relation) = ?::oid::regclass
      ORDER BY 1, 2
      """;

  /**
   * The ends of foreign keys that are on a table, given by its oid, or on its partitions. It reads
   * only the catalog.
   */
  public static List<End> endsOn(Connection connection, long table) throws SQLException {
    return Jdbc.query(
        connection,
        ENDS,
        row ->
            new End(
                row.getString("conname"),
                row.getBoolean("referenced"),
                Jdbc.texts(row, "columns"),
                Jdbc.texts(row, "types"),
                row.getString("orphaned")),
        table);
  }

  /** The checks that these changes of one table need, given the {@link #endsOn ends} on it. */
  public static List<ForeignKeyCheck> of(List<End> ends, List<Change> changes) {
    List<ForeignKeyCheck> checks = new ArrayList<>();
    for (End end : ends) {
      List<Change> suspects = new ArrayList<>();
      StringJoiner keys = new StringJoiner(", ");
      for (Change change : changes) {
        Row row = end.referenced() ? change.before() : change.after();
        if (row != null
            && end.columns().stream().anyMatch(change.changed()::contains)
            && end.columns().stream().allMatch(name -> row.has(name) && row.get(name) != null)) {
          keys.add("(" + suspects.size() + each(end, i -> key(end, row, i)) + ")");
          suspects.add(change);
        }
      }
      if (!suspects.isEmpty()) {
        String query =
            "SELECT n FROM (VALUES %s) v (n%s) WHERE %s LIMIT 1"
                .formatted(keys, each(end, i -> "k" + (i + 1)), end.orphaned());
        checks.add(new ForeignKeyCheck(end.constraint(), query, suspects));
      }
    }
    return checks;
  }

  /** Runs the query, and returns a change that left a row without the row that it refers to. */
  public Optional<Change> violation(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      try (ResultSet rows = statement.executeQuery(query)) {
        return rows.next() ? Optional.of(changes.get(rows.getInt(1))) : Optional.empty();
      }
    }
  }

  private static String key(End end, Row row, int column) {
    return Sql.literal(row.get(end.columns().get(column))) + "::" + end.types().get(column);
  }

  private static String each(End end, IntFunction<String> item) {
    return IntStream.range(0, end.columns().size())
        .mapToObj(i -> ", " + item.apply(i))
        .collect(Collectors.joining());
  }
}
