package dev.countersign.admin.tenancy;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.sandbox.tenancy.TenantTable;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The functions, roles and databases that set {@code row_security = off}. With that setting, a
 * query fails on any table whose row security holds it, even if the policies let every row pass.
 *
 * @param obstacles a sentence for each that the walls are sure to break
 * @param notes a sentence for each that they may
 */
record RowSecurityOff(List<String> obstacles, List<String> notes) {
  /** A null role is whoever calls or connects. */
  private static final String QUERY =
      """
      WITH off (pattern) AS (VALUES ('row_security["'', ]*(=|to|,)["'' ]*(of|f|n|0)')),
      found (name, role, body) AS (
        SELECT format('The function %I.%I(%s)', nspname, proname, pg_get_function_identity_arguments(p.oid)),
               CASE WHEN prosecdef THEN proowner END, coalesce(pg_get_function_sqlbody(p.oid), prosrc)
        FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace, off
        WHERE p.oid >= 16384 AND nspname !~ '^countersign(_|$)' AND concat(proconfig, prosrc) ~* pattern
        UNION ALL
        SELECT CASE WHEN setrole = 0 THEN 'This database' ELSE 'The role ' || setrole::regrole END, nullif(setrole, 0), ''
        FROM pg_db_role_setting, off
        WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
          AND setconfig::text ~* pattern)
      SELECT name, role IS NULL, body,
             ARRAY(SELECT rolname::text FROM pg_roles WHERE pg_has_role(role, oid, 'USAGE')) AS rights
      FROM found WHERE NOT EXISTS (SELECT FROM pg_roles WHERE oid = role AND (rolsuper OR rolbypassrls))
      ORDER BY 1
      """;

  /** {@code rights} are the roles whose privileges it runs with, unless it runs as anyone. */
  private record OptOut(String name, boolean anyone, String body, List<String> rights) {
    /** Whether row security holds it on this table because of the walls. */
    boolean isCaught(RowSecurity state, Tenancy tenancy) {
      return state.wasOff()
          || (state.ownerWasExempt()
              && !state.sparesOwner(tenancy)
              && (anyone || rights.contains(state.owner())));
    }

    boolean queries(QualifiedName table) {
      return Pattern.compile(
              "(?i)\\b(?:from|join|update|into|using|only)\\s++(?:\"?"
                  + Pattern.quote(table.schema())
                  + "\"?\\.)?\"?"
                  + Pattern.quote(table.name())
                  + "(?![\\w$.])")
          .matcher(body)
          .find();
    }
  }

  static RowSecurityOff find(
      Connection connection,
      Tenancy tenancy,
      List<TenantTable> walls,
      Map<Long, RowSecurity> states)
      throws SQLException {
    RowSecurityOff found = new RowSecurityOff(new ArrayList<>(), new ArrayList<>());
    for (OptOut optOut :
        Jdbc.query(
            connection,
            QUERY,
            row ->
                new OptOut(
                    row.getString(1),
                    row.getBoolean(2),
                    row.getString(3),
                    Jdbc.texts(row, "rights")))) {
      List<QualifiedName> caught = new ArrayList<>();
      List<QualifiedName> broken = new ArrayList<>();
      for (TenantTable wall : walls) {
        RowSecurity state = states.get(wall.table().oid());
        if (state != null && optOut.isCaught(state, tenancy)) {
          caught.add(wall.table().name());
          if (!optOut.anyone() && !state.hasWalls() && optOut.queries(wall.table().name())) {
            broken.add(wall.table().name());
          }
        }
      }
      if (!broken.isEmpty()) {
        found.obstacles.add(
            optOut.name()
                + " sets row_security = off, and would fail on "
                + broken.get(0)
                + " once that is walled. Remove that setting, or give the function to a BYPASSRLS role.");
      } else if (!caught.isEmpty()) {
        found.notes.add(
            optOut.name()
                + " sets row_security = off, under which a query fails on a walled table such as "
                + caught.get(0)
                + ". If it reads one, remove that setting, or run it as a BYPASSRLS role.");
      }
    }
    return found;
  }
}
