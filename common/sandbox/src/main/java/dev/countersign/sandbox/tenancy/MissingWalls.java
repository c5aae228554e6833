package dev.countersign.sandbox.tenancy;

import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks the system catalogs which tables lack the wall that they should have. */
public final class MissingWalls {
  /**
   * Each command needs a restrictive policy for every role that depends on the agent's tenant and
   * on the wall's columns. Dependencies survive a dump, a restore and an upgrade; text does not.
   * The subqueries hide the arrays' lengths from the planner, which therefore keeps one plan.
   */
  private static final String QUERY =
      """
      SELECT w.place::int
      FROM unnest((SELECT ?::text[]::oid[]), (SELECT ?::text[]), (SELECT ?::text[]))
        WITH ORDINALITY w (relation, tenant_column, workspace_column, place)
      WHERE NOT EXISTS (
          SELECT FROM pg_class c WHERE c.oid = w.relation AND c.relrowsecurity
            AND (c.relforcerowsecurity
                 OR NOT EXISTS (SELECT FROM pg_roles r WHERE r.rolname = ?::name AND pg_has_role(r.oid, c.relowner, 'USAGE')))
          OFFSET 0)
        OR 4 > (
          SELECT coalesce(sum(CASE p.polcmd WHEN '*' THEN 4 ELSE 1 END), 0) FROM pg_policy p
          WHERE p.polrelid = w.relation AND NOT p.polpermissive AND p.polroles = '{0}'
            AND p.polname = 'countersign_wall' || CASE p.polcmd WHEN 'r' THEN '_select' WHEN 'a' THEN '_insert'
                                                    WHEN 'w' THEN '_update' WHEN 'd' THEN '_delete' ELSE '' END
            AND (SELECT array_agg(CASE WHEN d.refclassid = 'pg_proc'::regclass
                                    THEN (SELECT proname || '()' FROM pg_proc WHERE oid = d.refobjid)
                                    ELSE (SELECT attname::text FROM pg_attribute
                                          WHERE attrelid = d.refobjid AND attnum = d.refobjsubid) END)
                 FROM pg_depend d WHERE d.classid = 'pg_policy'::regclass AND d.objid = p.oid)
                @> array_remove(ARRAY['agent_tenant()', w.tenant_column, w.workspace_column], NULL))
      ORDER BY 1
      """;

  private MissingWalls() {}

  /**
   * The walls that were never built, are switched off, have lost a policy or were built on other
   * columns; and, given a role, those that it passes as the owner of a table that is not forced.
   */
  public static List<TenantTable> among(
      Connection connection, Collection<TenantTable> walls, @Nullable String role)
      throws SQLException {
    if (walls.isEmpty()) {
      return List.of();
    }
    List<TenantTable> listed = List.copyOf(walls);
    return Jdbc.query(
        connection,
        QUERY,
        row -> listed.get(row.getInt(1) - 1),
        listed.stream().map(wall -> wall.table().oid()).toList(),
        listed.stream().map(TenantTable::tenantColumn).toList(),
        listed.stream().map(TenantTable::workspaceColumn).toList(),
        role);
  }
}
