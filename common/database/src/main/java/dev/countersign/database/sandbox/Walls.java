package dev.countersign.database.sandbox;

import dev.countersign.guard.AgentView;
import dev.countersign.guard.Relation;
import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.effect.Change;
import dev.countersign.rules.effect.Row;
import dev.countersign.rules.effect.TableShape;
import dev.countersign.rules.identity.Agent;
import dev.countersign.rules.policy.Tenancy;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a changed row outside the caller's walls: cascades and privileged triggers ignore
 * row-level security.
 */
final class Walls {
  private Walls() {}

  static void check(Change change, TableShape shape, Agent agent, AgentView view) {
    if (view.tenancy().tables().isEmpty()) {
      return;
    }
    for (Relation table :
        view.catalog().ancestry(view.catalog().relation(shape.name()).orElseThrow())) {
      Tenancy.Table wall = view.tenancy().table(table.name()).orElse(null);
      if (wall != null
          && !(isInside(change.before(), wall, agent, view)
              && isInside(change.after(), wall, agent, view))) {
        throw new Refusal(
            Reason.CROSS_TENANT_EFFECT,
            "The change reaches rows outside your tenant or workspace, through a cascade or a trigger.",
            "Leave the rows that others depend on alone, or ask a person to make this change.");
      }
    }
  }

  private static boolean isInside(
      @Nullable Row row, Tenancy.Table wall, Agent agent, AgentView view) {
    String workspaceColumn = wall.workspaceColumn();
    return row == null
        || (holds(row, wall.tenantColumn(), agent.tenant())
            && (workspaceColumn == null
                || view.agent().allWorkspaces()
                || holds(row, workspaceColumn, agent.workspace())));
  }

  private static boolean holds(Row row, String column, @Nullable String key) {
    return key != null && row.has(column) && key.equals(row.get(column));
  }
}
