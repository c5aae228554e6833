package dev.countersign.admin.tenancy;

import dev.countersign.model.policy.Tenancy;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The present state of one table's row-level security.
 *
 * @param ours the policies that Countersign made
 * @param restrictive the user's own restrictive policies
 * @param permissive the user's own permissive policies
 * @param looseColumns the columns whose collation takes different texts as equal
 */
record RowSecurity(
    long oid,
    String owner,
    boolean enabled,
    boolean forced,
    List<String> ours,
    List<String> restrictive,
    List<String> permissive,
    List<String> looseColumns) {

  /** Marks a table whose row security was off, and keeps it as open as it was. */
  static final String PASS_ALL = "countersign_pass_all";

  /** Marks a table whose row security was on but not forced, and keeps its owner exempt. */
  static final String PASS_OWNER = "countersign_pass_owner";

  private static final String QUERY =
      """
      SELECT c.oid::bigint, pg_get_userbyid(c.relowner), c.relrowsecurity, c.relforcerowsecurity,
             array_agg(p.name ORDER BY p.name) FILTER (WHERE p.ours) AS ours,
             array_agg(p.name ORDER BY p.name) FILTER (WHERE NOT p.ours AND NOT p.polpermissive) AS restrictive,
             array_agg(p.name ORDER BY p.name) FILTER (WHERE NOT p.ours AND p.polpermissive) AS permissive,
             ARRAY(SELECT attname::text FROM pg_attribute JOIN pg_collation k ON k.oid = attcollation
                   WHERE attrelid = c.oid AND NOT k.collisdeterministic) AS loose_columns
      FROM pg_class c
      LEFT JOIN (SELECT *, polname::text AS name,
                        polname ~ '^countersign_(wall(_select|_insert|_update|_delete)?|pass_all|pass_owner)$' AS ours
                 FROM pg_policy) p ON p.polrelid = c.oid
      WHERE c.relkind IN ('r', 'p') AND c.oid >= 16384
      GROUP BY c.oid, 2, 3, 4
      """;

  /** Every table's, by its oid. Any login can read it, and no table is locked. */
  static Map<Long, RowSecurity> read(Connection connection) throws SQLException {
    return Jdbc.query(
            connection,
            QUERY,
            row ->
                new RowSecurity(
                    row.getLong(1),
                    row.getString(2),
                    row.getBoolean(3),
                    row.getBoolean(4),
                    Jdbc.texts(row, "ours"),
                    Jdbc.texts(row, "restrictive"),
                    Jdbc.texts(row, "permissive"),
                    Jdbc.texts(row, "loose_columns")))
        .stream()
        .collect(Collectors.toMap(RowSecurity::oid, each -> each));
  }

  boolean hasWalls() {
    return ours.stream().anyMatch(WallPolicies.NAMES::contains);
  }

  /** Whether row security was off when Countersign first came to this table. */
  boolean wasOff() {
    return ours.contains(PASS_ALL) || (!enabled && ours.isEmpty());
  }

  /** Whether it stays unforced: no permissive policy excuses an owner from restrictive ones. */
  boolean sparesOwner(Tenancy tenancy) {
    return tenancy.scope() == Tenancy.Reach.AGENTS
        && !wasOff()
        && !forced
        && !restrictive.isEmpty();
  }

  boolean ownerWasExempt() {
    return !wasOff() && (ours.contains(PASS_OWNER) || !forced);
  }
}
