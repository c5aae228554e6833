package dev.countersign.sandbox;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.sandbox.tenancy.KeyType;
import dev.countersign.sandbox.tenancy.MissingWalls;
import dev.countersign.sandbox.tenancy.TenantTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a task inside its tenant. A wall is the row-level security that separates the tenants of
 * one table. The walls must be in force before the task runs, and its effect must lie inside them.
 */
final class TenantIsolation {
  private static final Logger LOG = LoggerFactory.getLogger(TenantIsolation.class);

  /** Whether every listed table was found walled under one view. Any DDL brings a new view. */
  private static final class AllWalled {
    volatile boolean seen;
  }

  private TenantIsolation() {}

  /**
   * Refuses a task if a wall is missing. The tables that it names are looked at every time. The
   * others, which a function or a trigger might read, are looked at once for each state of the
   * schema.
   */
  static void requireStanding(Connection connection, SandboxTask task) throws SQLException {
    AgentView view = task.view();
    if (view.tenancy().tables().isEmpty()) {
      return;
    }
    AllWalled allWalled = view.derived(AllWalled.class, AllWalled::new);
    List<TenantTable> walls = named(task);
    if (!allWalled.seen) {
      walls.addAll(listed(view));
    }
    List<TenantTable> missing = MissingWalls.among(connection, walls, view.agent().role());
    if (missing.isEmpty()) {
      allWalled.seen = true;
      return;
    }
    Relation table = missing.get(0).table();
    LOG.warn(
        "Refused a statement, because {} has no tenant wall in force. Run `countersign doctor`.",
        table.name());
    boolean descendant = view.tenancy().table(table.name()).isEmpty();
    throw new Refusal(
        Reason.POLICY_STALE,
        "Nothing ran, because "
            + EffectValidator.describe(table.name(), view)
            + " has no tenant wall in force.",
        (descendant ? "Use its parent table, or ask" : "Ask")
            + " the operator to run `countersign tenancy apply`.");
  }

  /** A query of a parent applies the parent's policies, so children count only when named. */
  private static List<TenantTable> named(SandboxTask task) {
    Catalog catalog = task.view().catalog();
    Set<QualifiedName> names = new HashSet<>(task.authorship().targets());
    for (SandboxTask.Step step : task.steps()) {
      if (step.checked() != null) {
        names.addAll(step.checked().relations());
      }
    }
    Deque<Relation> pending = new ArrayDeque<>();
    names.forEach(name -> catalog.relation(name).ifPresent(pending::add));
    Set<Long> seen = new HashSet<>();
    List<TenantTable> walls = new ArrayList<>();
    while (!pending.isEmpty()) {
      Relation relation = pending.remove();
      if (seen.add(relation.oid())) {
        walls.addAll(TenantTable.around(relation, task.view().tenancy(), catalog));
        relation.sources().forEach(oid -> catalog.relation(oid).ifPresent(pending::add));
      }
    }
    return walls;
  }

  /** The listed tables on which the agent's role has any right. */
  private static List<TenantTable> listed(AgentView view) {
    List<TenantTable> walls = new ArrayList<>();
    for (Tenancy.Table listed : view.tenancy().tables()) {
      Relation table =
          view.catalog()
              .relation(listed.name())
              .orElseThrow(
                  () ->
                      new Refusal(
                          Reason.POLICY_STALE,
                          "Nothing ran, because the policy walls a table that no longer exists.",
                          "Ask the operator to run `countersign sync --check`, mend the policy and apply it."));
      if (table.grants().containsKey(view.agent().role())) {
        walls.add(new TenantTable(table, listed.tenantColumn(), listed.workspaceColumn()));
      }
    }
    return walls;
  }

  /** Refuses a changed row outside the walls: cascades and privileged triggers ignore policies. */
  static void check(Change change, TableShape shape, Agent agent, AgentView view) {
    if (view.tenancy().tables().isEmpty()) {
      return;
    }
    Catalog catalog = view.catalog();
    Relation root = catalog.relation(shape.name()).orElseThrow();
    List<TenantTable> walls = new ArrayList<>(TenantTable.around(root, view.tenancy(), catalog));
    if (walls.isEmpty() && root.kind() == 'p') {
      // A listed table may since have been attached to this one, under whose name its rows come.
      catalog
          .family(root)
          .forEach(part -> walls.addAll(TenantTable.around(part, view.tenancy(), catalog)));
    }
    for (TenantTable wall : walls) {
      if (!isInside(change.before(), wall, agent, view)
          || !isInside(change.after(), wall, agent, view)) {
        throw new Refusal(
            Reason.CROSS_TENANT_EFFECT,
            "The change reaches rows outside your tenant or workspace, through a cascade or a trigger.",
            "Leave the rows that others depend on alone, or ask a person to make this change.");
      }
    }
  }

  private static boolean isInside(
      @Nullable Row row, TenantTable wall, Agent agent, AgentView view) {
    String workspaceColumn = wall.workspaceColumn();
    return row == null
        || (holds(row, wall, wall.tenantColumn(), agent.tenant())
            && (workspaceColumn == null
                || view.agent().allWorkspaces()
                || holds(row, wall, workspaceColumn, agent.workspace())));
  }

  private static boolean holds(Row row, TenantTable wall, String name, @Nullable String key) {
    TableShape.Column column = wall.table().shape().column(name).orElse(null);
    String value = row.has(name) ? row.get(name) : null;
    return key != null && column != null && value != null && KeyType.names(key, column, value);
  }
}
