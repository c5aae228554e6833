package dev.countersign.admin.tenancy;

import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.guard.catalog.UnlistedTables;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.sandbox.tenancy.MissingWalls;
import dev.countersign.sandbox.tenancy.TenantTable;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Looks for ways round the tenant walls. It works with any login, and before init. */
public final class TenancyChecks {
  private static final String APPLY = "countersign tenancy apply --database ADMIN_URL";

  /**
   * One gap.
   *
   * @param mend the SQL, command or setting that closes it
   * @param warning whether it may well be intended
   */
  public record Finding(String problem, String mend, boolean warning) {}

  private final Connection connection;
  private final Policy policy;
  private final Catalog catalog;
  private final Map<Long, RowSecurity> states;
  private final List<TenantTable> walls;
  private final Set<Long> walled;
  private final List<Finding> findings = new ArrayList<>();

  private TenancyChecks(Connection connection, Policy policy) throws SQLException {
    this.connection = connection;
    this.policy = policy;
    catalog = Catalogs.load(connection, List.of());
    states = RowSecurity.read(connection);
    walls = TenantTable.all(policy.tenancy(), catalog);
    walled = walls.stream().map(wall -> wall.table().oid()).collect(Collectors.toSet());
  }

  /** Names that the policy has and the database lacks are left to {@code PolicyNames}. */
  public static List<Finding> findings(Connection connection, Policy policy) throws SQLException {
    TenancyChecks audit = new TenancyChecks(connection, policy);
    audit.checkWalls();
    audit.checkUnlisted();
    audit.checkViews();
    if (!audit.walled.isEmpty()) {
      audit.checkBypassingRoles();
      for (AgentPolicy agent : policy.agents().values()) {
        audit.checkOwnership(agent);
        audit.checkFunctions(agent);
      }
    }
    return audit.findings.stream().distinct().toList();
  }

  private void checkWalls() throws SQLException {
    List<TenantTable> possible = walls.stream().filter(TenantTable::takesPolicies).toList();
    List<TenantTable> missing = MissingWalls.among(connection, possible, null);
    boolean everyone = policy.tenancy().scope() == Tenancy.Reach.EVERYONE;
    // pg_get_expr locks its table, so it is given no more of them than it must.
    List<Long> walledForEveryone =
        Jdbc.query(
            connection,
            """
            SELECT DISTINCT p.polrelid::bigint FROM pg_policy p JOIN pg_class c ON c.oid = p.polrelid
            WHERE CASE WHEN p.polname IN ('countersign_wall', 'countersign_wall_select') AND c.relforcerowsecurity
                    THEN strpos(pg_get_expr(p.polqual, p.polrelid), ?) > 0 END
            """,
            row -> row.getLong(1),
            "current_setting(" + Sql.literal(policy.tenancy().namespace() + ".tenant_id"));
    for (TenantTable wall : possible) {
      QualifiedName table = wall.table().name();
      if (missing.contains(wall)) {
        fault(
            table
                + " has the tenant column and no policy in force that matches tenancy.tables, so agents are refused.",
            APPLY);
      } else if (walledForEveryone.contains(wall.table().oid()) != everyone) {
        fault(
            "The walls of "
                + table
                + " were built for another scope or namespace than the settings name.",
            APPLY);
      }
    }
  }

  private void checkUnlisted() {
    for (UnlistedTables.Unlisted unlisted : UnlistedTables.find(catalog, policy.tenancy())) {
      Relation table = unlisted.table();
      if (table.root().equals(table.name())) {
        fault(
            "%s has the tenant column %s and is not listed, so statements that reach it are refused."
                .formatted(table.name(), Sql.identifier(unlisted.tenantColumn())),
            "Add `%s: {tenant_column: %s}` to tenancy.tables, or add it to tenancy.shared if every tenant may use it. Then run: %s"
                .formatted(table.name(), unlisted.tenantColumn(), APPLY));
      }
    }
    for (Relation table : catalog.relations()) {
      RowSecurity state = states.get(table.oid());
      if (state != null
          && state.hasWalls()
          && !walled.contains(table.oid())
          && table.root().equals(table.name())) {
        warn(
            table.name() + " has walls, but tenancy.tables does not cover it.",
            "Add it to tenancy.tables, or run: " + APPLY + " --prune");
      }
    }
  }

  private void checkViews() {
    for (Relation view : catalog.relations()) {
      if (!view.isView()
          || view.securityInvoker()
          || catalog.reach(view).stream().noneMatch(table -> walled.contains(table.oid()))) {
        continue;
      }
      if (view.kind() == 'v') {
        fault(
            "The view "
                + view.name()
                + " reads a tenant table with its owner's rights, so agents may not use it.",
            "ALTER VIEW " + view.name() + " SET (security_invoker = true);");
      } else {
        warn(
            "The materialized view "
                + view.name()
                + " holds rows of a tenant table without its walls, so agents may not use it.",
            "If agents need it, replace it with a table that tenancy.tables lists.");
      }
    }
  }

  /** Every cluster has a superuser, so one is reported only as an agent's role. */
  private void checkBypassingRoles() throws SQLException {
    findings.addAll(
        Jdbc.query(
            connection,
            """
            SELECT r.rolname, r.rolsuper, r.agents FROM (SELECT *, rolname = ANY (?::text[]) AS agents FROM pg_roles) r
            WHERE r.agents AND (r.rolsuper OR r.rolbypassrls)
               OR r.rolbypassrls AND NOT r.rolsuper AND EXISTS (
                 SELECT FROM unnest(?::text[]::oid[]) t
                 WHERE has_any_column_privilege(r.oid, t, 'select, insert, update') OR has_table_privilege(r.oid, t, 'delete'))
            ORDER BY 1
            """,
            row -> {
              String role = Sql.identifier(row.getString(1));
              return new Finding(
                  "The role " + role + " bypasses row-level security, so no tenant wall holds it.",
                  "ALTER ROLE "
                      + role
                      + (row.getBoolean(2) ? " NOSUPERUSER" : "")
                      + " NOBYPASSRLS;",
                  !row.getBoolean(3) && policy.tenancy().scope() == Tenancy.Reach.AGENTS);
            },
            policy.agents().values().stream().map(AgentPolicy::role).toList(),
            walled));
  }

  private void checkOwnership(AgentPolicy agent) throws SQLException {
    findings.addAll(
        Jdbc.query(
            connection,
            """
            SELECT n.nspname, c.relname, c.relforcerowsecurity
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, pg_roles r
            WHERE c.oid = ANY (?::text[]::oid[]) AND r.rolname = ? AND NOT r.rolsuper
              AND pg_has_role(r.oid, c.relowner, 'USAGE')
            ORDER BY 1, 2
            """,
            row -> {
              QualifiedName table = new QualifiedName(row.getString(1), row.getString(2));
              boolean forced = row.getBoolean(3);
              return new Finding(
                  "The agent's role "
                      + Sql.identifier(agent.role())
                      + " has the rights of the owner of "
                      + table
                      + (forced
                          ? ", so a function that it calls could alter the walls."
                          : ", whose row security is not forced, so the agent is refused."),
                  "ALTER TABLE " + table + " OWNER TO another_role;",
                  forced);
            },
            walled,
            agent.role()));
  }

  private void checkFunctions(AgentPolicy agent) throws SQLException {
    for (QualifiedName function : agent.allowedFunctions().stream().sorted().toList()) {
      findings.addAll(
          Jdbc.query(
              connection,
              """
              SELECT pg_get_function_identity_arguments(p.oid)
              FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace JOIN pg_roles r ON r.oid = p.proowner
              WHERE n.nspname = ? AND p.proname = ? AND p.prosecdef AND (r.rolsuper OR r.rolbypassrls) ORDER BY 1
              """,
              row ->
                  new Finding(
                      "The allowed function "
                          + function
                          + " runs as a role that bypasses row-level security, so it can read every tenant's rows.",
                      "ALTER FUNCTION " + function + "(" + row.getString(1) + ") SECURITY INVOKER;",
                      true),
              function.schema(),
              function.name()));
    }
  }

  private void fault(String problem, String mend) {
    findings.add(new Finding(problem, mend, false));
  }

  private void warn(String problem, String mend) {
    findings.add(new Finding(problem, mend, true));
  }
}
