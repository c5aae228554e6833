package dev.countersign.store;

import dev.countersign.model.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * A deferrable primary key, unique or exclusion constraint of one table or partition. PostgreSQL
 * checks these with a trigger, which does not fire under {@code session_replication_role =
 * replica}.
 *
 * @param collisions a query for the places of the rows that break it, to which a test may be added
 */
public record DeferrableConstraint(long relation, String name, String collisions) {

  private static final String CONSTRAINTS =
      """
      SELECT c.conrelid, c.conname, format(
        'WITH keys AS NOT MATERIALIZED (SELECT ctid AS place, %s FROM ONLY %s WHERE %s)'
        ' SELECT a.place FROM keys a, keys b WHERE a.place <> b.place AND %s',
        k.expressions, c.conrelid::regclass, coalesce(pg_get_expr(i.indpred, i.indrelid), 'true'), k.tests)
      FROM pg_catalog.pg_constraint c JOIN pg_catalog.pg_index i ON i.indexrelid = c.conindid, LATERAL (
        SELECT string_agg(format('%s AS k%s', pg_get_indexdef(i.indexrelid, n, false), n), ', '),
               string_agg(format('(a.k%1$s OPERATOR(%2$s.%3$s) b.k%1$s OR %4$L AND a.k%1$s IS NULL AND b.k%1$s IS NULL)',
                                 n, o.oprnamespace::regnamespace, o.oprname, i.indnullsnotdistinct), ' AND ')
        FROM generate_series(1, i.indnkeyatts) n JOIN pg_catalog.pg_operator o ON o.oid = coalesce(c.conexclop[n], (
          SELECT m.amopopr FROM pg_catalog.pg_opclass p JOIN pg_catalog.pg_amop m ON m.amopfamily = p.opcfamily
          WHERE p.oid = i.indclass[n - 1] AND m.amoplefttype = p.opcintype AND m.amoprighttype = p.opcintype
            AND m.amopstrategy = 3))) k(expressions, tests)
      WHERE c.condeferrable AND c.contype IN ('p', 'u', 'x')
        AND (c.conrelid = ?::oid::regclass OR c.conrelid IN (SELECT relid FROM pg_partition_tree(?::oid::regclass)))
      ORDER BY 1, 2
      """;

  /** Those of a table, given by its oid, and of its partitions. */
  public static List<DeferrableConstraint> read(Connection connection, long table)
      throws SQLException {
    return Jdbc.query(
        connection,
        CONSTRAINTS,
        row -> new DeferrableConstraint(row.getLong(1), row.getString(2), row.getString(3)),
        table,
        table);
  }

  /** One of these rows, each named by its ctid, that collides with another row. */
  public Optional<String> collision(Connection connection, Collection<String> ctids)
      throws SQLException {
    String places = Sql.literal("{\"" + String.join("\",\"", ctids) + "\"}");
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      try (ResultSet rows =
          statement.executeQuery(collisions + " AND a.place = ANY (" + places + "::tid[])")) {
        return rows.next() ? Optional.of(rows.getString(1)) : Optional.empty();
      }
    }
  }
}
