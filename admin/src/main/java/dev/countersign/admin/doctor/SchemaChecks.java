package dev.countersign.admin.doctor;

import dev.countersign.admin.Finding;
import dev.countersign.admin.policy.PolicyCheck;
import dev.countersign.admin.tenancy.TenancyChecks;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.OutsideEffects;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.sandbox.CaptureTriggers;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.store.Jdbc;
import dev.countersign.store.review.Annotations;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The user's own tables and extensions, held against the policy. */
final class SchemaChecks {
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
    for (TenancyChecks.Finding gap : TenancyChecks.findings(connection, policy)) {
      // Before init the walls cannot be there yet.
      Finding.Severity severity =
          gap.warning() || !installed ? Finding.Severity.WARNING : Finding.Severity.FAULT;
      found.add(new Finding("tenancy", severity, gap.problem(), "To close the gap", gap.mend()));
    }
    Catalog catalog = Catalogs.load(connection, List.of());
    for (String trigger : new OutsideEffects(catalog, policy.outsideTriggers()).refusedTriggers()) {
      found.add(
          Finding.warning(
                  "outside_effect",
                  "The trigger "
                      + trigger
                      + " can reach outside the database, so agents' writes that set it off are refused.")
              .mend(
                  "Make it skip the call while countersign.dry_run() is true, add it to database.outside_triggers, and run",
                  "countersign policy apply"));
    }
    found.addAll(
        PersonalLookingColumns.find(catalog, installed ? Annotations.load(connection) : List.of()));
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
