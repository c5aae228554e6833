package dev.countersign.model.policy;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.TableShape;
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
 * Finds the tables and columns that a policy names and the database lacks, or no longer has as a
 * table of its own. A rule about a table that was renamed, put behind a view or attached as a
 * partition would otherwise stop matching without a sound.
 */
public final class PolicyNames {
  /**
   * What a name stands for in the database.
   *
   * @param root a partition's topmost parent; otherwise the name itself
   */
  public record Found(TableShape shape, boolean view, QualifiedName root) {}

  private final Function<QualifiedName, Optional<Found>> relations;
  private final Set<String> stale = new LinkedHashSet<>();

  private PolicyNames(Function<QualifiedName, Optional<Found>> relations) {
    this.relations = relations;
  }

  /**
   * A sentence for each missing name that bears on this agent. They are for operators: they can
   * name what the agent may not see.
   *
   * @param relations any table or view, by name
   */
  public static List<String> stale(
      AgentPolicy agent, Policy policy, Function<QualifiedName, Optional<Found>> relations) {
    PolicyNames names = new PolicyNames(relations);
    names.checkAgent(agent);
    names.checkTenancy(policy.tenancy());
    return List.copyOf(names.stale);
  }

  /** The same for the whole policy, with its shared tables and unbound columns. */
  public static List<String> stale(
      Policy policy, Function<QualifiedName, Optional<Found>> relations) {
    PolicyNames names = new PolicyNames(relations);
    policy.agents().values().forEach(names::checkAgent);
    names.checkTenancy(policy.tenancy());
    names.shapes("tenancy.shared", policy.tenancy().shared());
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
      List<TableShape> tables = tables(where, when.tables());
      List<TableShape> tested = when.touches() == null ? tables : tables(where, when.touches());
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
      List<TableShape> walled = tables("tenancy", List.of(table.name()));
      checkColumns("tenancy", walled, List.of(table.tenantColumn()));
      if (table.workspaceColumn() != null) {
        checkColumns("tenancy", walled, List.of(table.workspaceColumn()));
      }
    }
  }

  private void checkColumn(String where, QualifiedName table, String column) {
    checkColumns(where, shapes(where, List.of(table)), List.of(column));
  }

  /** An effect lists rows under the table that holds them, or under its root, and no other name. */
  private List<TableShape> tables(String where, @Nullable Collection<QualifiedName> names) {
    for (QualifiedName name : names == null ? List.<QualifiedName>of() : names) {
      Found found = relations.apply(name).orElse(null);
      if (found != null && found.view()) {
        stale.add(
            where + " names " + name + ", a view, which holds no rows. Name the tables behind it.");
      } else if (found != null && !found.root().equals(name)) {
        stale.add(
            where
                + " names "
                + name
                + ", a partition, whose rows count as those of "
                + found.root()
                + ". Name that table.");
      }
    }
    return shapes(where, names);
  }

  private List<TableShape> shapes(String where, @Nullable Collection<QualifiedName> names) {
    if (names == null) {
      return List.of();
    }
    List<TableShape> found = new ArrayList<>();
    for (QualifiedName name : names) {
      relations
          .apply(name)
          .map(Found::shape)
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
