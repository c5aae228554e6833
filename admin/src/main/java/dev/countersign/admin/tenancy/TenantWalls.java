package dev.countersign.admin.tenancy;

import dev.countersign.model.Failure;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.AdminEvents;
import dev.countersign.store.records.Policies;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Prints or builds the row-level security that the settings' tenancy section asks for. */
public final class TenantWalls {
  /** The tables that were changed, a sentence for each that could not be, and other remarks. */
  public record Result(
      List<QualifiedName> walled,
      List<QualifiedName> unwalled,
      List<String> failures,
      List<String> notes) {}

  private final Connection owner;
  private final Tenancy tenancy;
  private final TenancyPlan plan;

  /** {@code prune} is whether to take down the walls of tables that are no longer listed. */
  public TenantWalls(Connection owner, Tenancy tenancy, boolean prune) throws SQLException {
    this.owner = owner;
    this.tenancy = tenancy;
    Jdbc.script(owner, "SET search_path = pg_catalog");
    plan = TenancyPlan.of(owner, tenancy, prune);
    if (plan.steps().isEmpty() && plan.notes().isEmpty() && !prune) {
      throw Failure.usage(
          "countersign.yaml lists no table to wall. Add one under tenancy.tables, such as"
              + " `public.note: {tenant_column: tenant_id}`.");
    }
  }

  public String script() {
    return """
        -- Tenant walls, written for this database's present tables and policies. Run it after
        -- `countersign init`, as the tables' owner, and then run `countersign policy apply`.
        """
        + plan.script();
  }

  /**
   * Builds the walls and records the tenancy section, since the check of each effect must agree
   * with them. The file's other changes wait for {@code policy apply}.
   */
  public Result apply(Connection operator, String actor) throws SQLException {
    TenancyPlan.Result done = plan.apply(owner);
    AdminEvents.record(operator, "tenancy_apply", actor, done);
    Policy live = Policies.current(operator).policy();
    if (!live.tenancy().equals(tenancy)) {
      Policies.record(
          operator,
          new Policy(
              live.agents(),
              tenancy,
              live.timeZone(),
              live.unboundColumns(),
              live.outsideTriggers()),
          actor);
    }
    return new Result(done.walled(), done.unwalled(), done.failures(), plan.notes());
  }
}
