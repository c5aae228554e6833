package dev.countersign.rules.policy;

import dev.countersign.rules.QualifiedName;
import dev.countersign.rules.Sql;
import dev.countersign.rules.effect.TableShape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables and columns that a policy names and the database lacks. A rule about a table
 * that was renamed would otherwise stop matching without a sound.
 */
public final class PolicyNames {
  private final Function<QualifiedName, Optional<TableShape>> relations;
  private final Set<String> stale = new LinkedHashSet<>();

  private PolicyNames(Function<QualifiedName, Optional<TableShape>> relations) {
    this.relations = relations;
  }

  /**
   * A sentence for each missing name that bears on this agent. They are for operators: they can
   * name what the agent may not see.
   *
   * @param relations the shape of any table or view
   */
  public static List<String> stale(
      AgentPolicy agent, Policy policy, Function<QualifiedName, Optional<TableShape>> relations) {
    PolicyNames names = new PolicyNames(relations);
    names.checkAgent(agent);
    names.checkTenancy(policy.tenancy());
    return List.copyOf(names.stale);
  }

  /** The same for the whole policy, with its unbound columns. */
  public static List<String> stale(
      Policy policy, Function<QualifiedName, Optional<TableShape>> relations) {
    PolicyNames names = new PolicyNames(relations);
    policy.agents().values().forEach(names::checkAgent);
    names.checkTenancy(policy.tenancy());
    policy
        .unboundColumns()
        .forEach(column -> names.checkColumn("unbound_columns", column.table(), column.column()));
    return List.copyOf(names.stale);
  }

  private void checkAgent(AgentPolicy agent) {
    if (!agent.deniedRelations().isEmpty()) {
      shapes("denied_relations of " + agent.name(), agent.deniedRelations());
    }
    for (Rule rule : agent.rules()) {
      String where = "The rule " + rule.name() + " of " + agent.name();
      Rule.When when = rule.when();
      List<TableShape> tables = shapes(where, when.tables());
      List<TableShape> tested = when.touches() == null ? tables : shapes(where, when.touches());
      if (when.columns() != null) {
        checkColumns(where, tested, when.columns());
      }
      if (when.everyRow() != null) {
        checkColumns(where, tested, Condition.of(when.everyRow()).columns());
      }
      Rule.Budget budget = rule.budget();
      if (budget != null && budget.sum() != null) {
        checkColumns(
            where,
            tables.isEmpty() ? tested : tables,
            List.of(BudgetSum.parse(budget.sum()).column()));
      }
    }
  }

  private void checkTenancy(Tenancy tenancy) {
    for (Tenancy.Table table : tenancy.tables()) {
      checkColumn("tenancy", table.name(), table.tenantColumn());
      if (table.workspaceColumn() != null) {
        checkColumn("tenancy", table.name(), table.workspaceColumn());
      }
    }
  }

  private void checkColumn(String where, QualifiedName table, String column) {
    checkColumns(where, shapes(where, List.of(table)), List.of(column));
  }

  private List<TableShape> shapes(String where, @Nullable Collection<QualifiedName> names) {
    if (names == null) {
      return List.of();
    }
    List<TableShape> found = new ArrayList<>();
    for (QualifiedName name : names) {
      relations
          .apply(name)
          .ifPresentOrElse(
              found::add, () -> stale.add(where + " names " + name + ", which does not exist."));
    }
    return found;
  }

  /** A rule over several tables may name a column that only one of them has. */
  private void checkColumns(String where, List<TableShape> tables, Collection<String> columns) {
    for (String column : columns) {
      if (!tables.isEmpty() && tables.stream().allMatch(table -> table.column(column).isEmpty())) {
        stale.add(
            where
                + " names the column "
                + Sql.identifier(column)
                + ", which does not exist in "
                + tables.stream()
                    .map(table -> table.name().toString())
                    .collect(Collectors.joining(" or "))
                + ".");
      }
    }
  }
}
