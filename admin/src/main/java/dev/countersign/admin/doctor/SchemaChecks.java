package dev.countersign.admin.doctor;

import dev.countersign.admin.Finding;
import dev.countersign.admin.policy.PolicyCheck;
import dev.countersign.admin.tenancy.TenancyAudit;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.sandbox.CaptureTriggers;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The user's own tables and extensions, held against the policy. */
final class SchemaChecks {
  /** Those that call another system, wrap foreign data, or add a language that can do either. */
  private static final String REACHING_EXTENSIONS =
      """
      SELECT extname FROM pg_extension e
      WHERE extname IN ('dblink', 'http', 'pg_net', 'pg_curl', 'pg_background', 'pg_amqp', 'aws_lambda', 'aws_s3', 'azure_storage', 'adminpack')
         OR EXISTS (
           SELECT FROM pg_depend d WHERE d.refclassid = 'pg_extension'::regclass AND d.refobjid = e.oid AND d.deptype = 'e'
             AND (d.classid = 'pg_foreign_data_wrapper'::regclass
               OR d.classid = 'pg_language'::regclass AND d.objid IN (SELECT oid FROM pg_language WHERE NOT lanpltrusted)))
      ORDER BY 1
      """;

  private static final String ROLES_WITHOUT_GRANTS =
      """
      SELECT rolname FROM pg_roles r WHERE rolname = ANY (?) AND NOT EXISTS (
        SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
          AND has_schema_privilege(r.oid, n.oid, 'USAGE')
          AND (has_any_column_privilege(r.oid, c.oid, 'SELECT, INSERT, UPDATE') OR has_table_privilege(r.oid, c.oid, 'DELETE')))
      """;

  private final Connection connection;
  private final boolean installed;
  private final List<Finding> found = new ArrayList<>();

  SchemaChecks(Connection connection, boolean installed) {
    this.connection = connection;
    this.installed = installed;
  }

  List<Finding> run(@Nullable Policy policy) throws SQLException {
    tables();
    for (String name :
        Jdbc.query(connection, REACHING_EXTENSIONS, row -> Sql.identifier(row.getString(1)))) {
      found.add(
          Finding.warning(
                  "extension",
                  "The extension "
                      + name
                      + " lets a trigger or function reach outside the database, and a dry run cannot take that back.")
              .mend(
                  "Grant agents' roles no write on a table whose triggers use it. If nothing uses it, run",
                  "DROP EXTENSION " + name + ";"));
    }
    if (policy != null) {
      policy(policy);
    }
    return found;
  }

  private void tables() throws SQLException {
    for (CaptureTriggers.Gap gap : CaptureTriggers.gaps(connection)) {
      String owner = Sql.identifier(gap.owner());
      if (installed) {
        found.add(
            Finding.fault("unwatched_table", gap.consequence() + ".")
                .mend(
                    "As its owner, " + owner + ", run `countersign sync --database URL`, or",
                    "BEGIN; " + gap.statements().replace(";\n", "; ") + " COMMIT;"));
      } else if (!gap.permitted()) {
        found.add(
            Finding.warning(
                    "rights",
                    "This user does not own " + gap.table() + ", so init cannot watch it.")
                .mend("After init, run this as " + owner, "countersign sync --database URL"));
      }
    }
  }

  private void policy(Policy policy) throws SQLException {
    for (String stale : PolicyCheck.staleNames(connection, policy)) {
      found.add(
          Finding.fault("policy_stale", stale)
              .mend("Correct the name in countersign.yaml, then run", "countersign policy apply"));
    }
    for (TenancyAudit.Finding gap : TenancyAudit.findings(connection, policy)) {
      // Before init the walls cannot be there yet.
      Finding.Severity severity =
          gap.warning() || !installed ? Finding.Severity.WARNING : Finding.Severity.FAULT;
      found.add(new Finding("tenancy", severity, gap.problem(), "To close the gap", gap.mend()));
    }
    List<String> roles = policy.agents().values().stream().map(AgentPolicy::role).toList();
    for (String role :
        Jdbc.query(
            connection, ROLES_WITHOUT_GRANTS, row -> Sql.identifier(row.getString(1)), roles)) {
      found.add(
          Finding.warning("agent_role", "The agent role " + role + " may use no table.")
              .mend(
                  "Grant it what the agent may touch, as in",
                  "GRANT SELECT, INSERT, UPDATE, DELETE ON some_table TO " + role + ";"));
    }
  }
}
