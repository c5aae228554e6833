package dev.countersign.admin.policy;

import dev.countersign.guard.analysis.Guard;
import dev.countersign.guard.analysis.Purpose;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.MaskedColumns;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Profile;
import dev.countersign.model.policy.Rule;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.sandbox.catalog.StalePolicies;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Holds a policy against the database. It reads only the system catalogs, so any login can. */
public final class PolicyCheck {
  private static final List<Reason> MISTAKES =
      List.of(Reason.UNPARSEABLE_SQL, Reason.UNDEFINED_TABLE, Reason.UNDEFINED_COLUMN);

  private final Policy policy;
  private final Catalog catalog;

  private PolicyCheck(Policy policy, Catalog catalog) {
    this.policy = policy;
    this.catalog = catalog;
  }

  public static PolicyCheck of(Connection connection, Policy policy) throws SQLException {
    List<String> roles = policy.agents().values().stream().map(AgentPolicy::role).toList();
    return new PolicyCheck(policy, Catalogs.load(connection, roles));
  }

  /** A sentence for each table or column that the policy names and the database lacks. */
  public static List<String> staleNames(Connection connection, Policy policy) throws SQLException {
    return of(connection, policy).staleNames();
  }

  public Catalog catalog() {
    return catalog;
  }

  public List<String> staleNames() {
    return StalePolicies.names(policy, catalog);
  }

  /** What would make the policy unusable, or make one of its rules silently never match. */
  public List<String> faults(Connection connection) throws SQLException {
    List<String> faults = new ArrayList<>(staleNames());
    List<String> sandboxed =
        Jdbc.query(
            connection,
            "SELECT p.proname FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace"
                + " WHERE n.nspname = 'countersign_sandbox' AND pg_catalog.pg_get_userbyid(p.proowner) = p.proname",
            row -> row.getString(1));
    for (AgentPolicy agent : policy.agents().values()) {
      if (!sandboxed.contains(agent.role())) {
        faults.add(
            "The role "
                + Sql.identifier(agent.role())
                + " of "
                + agent.name()
                + " has no sandbox yet. `countersign init --database ADMIN_URL` makes it and records the policy.");
      }
      faults.addAll(refusedStatements(agent, true));
    }
    return faults;
  }

  /**
   * A sentence for each named statement that the guard refuses for a mistake, or for another
   * reason.
   */
  private List<String> refusedStatements(AgentPolicy agent, boolean mistakes) {
    List<String> refused = new ArrayList<>();
    AgentView view = new AgentView(catalog, agent, policy, MaskedColumns.none(catalog));
    for (Map.Entry<String, String> named : new TreeMap<>(agent.namedStatements()).entrySet()) {
      try {
        Guard.check(named.getValue(), Purpose.WRITE, view);
      } catch (Refusal refusal) {
        Problem problem = refusal.problem();
        boolean hidden = isHidden(problem, view);
        if (mistakes == (!hidden && MISTAKES.stream().anyMatch(problem::is))) {
          refused.add(
              "The named statement %s of %s would be refused as %s: %s"
                  .formatted(
                      named.getKey(),
                      agent.name(),
                      problem.reason(),
                      hidden
                          ? problem.missingName()
                              + " is hidden from this agent. Check its role's grants, allowed_schemas and denied_relations."
                          : problem.message().replaceFirst("\\.?$", ". ") + problem.hint()));
        }
      }
    }
    return refused;
  }

  /** Taking a table away from an agent must not wait until its named statements are mended. */
  private boolean isHidden(Problem problem, AgentView view) {
    String name = problem.missingName();
    for (Relation relation : catalog.relations()) {
      QualifiedName table = relation.name();
      boolean visible = view.canSee(table);
      if (problem.is(Reason.UNDEFINED_TABLE)
          && !visible
          && (table.name().equals(name) || (table.schema() + "." + table.name()).equals(name))) {
        return true;
      }
      if (problem.is(Reason.UNDEFINED_COLUMN)
          && visible
          && relation.attributes().stream()
              .map(Relation.Attribute::name)
              .anyMatch(column -> column.equals(name) && !view.grant(relation).shows(column))) {
        return true;
      }
    }
    return false;
  }

  /** What is allowed, but probably not meant. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    for (AgentPolicy agent : policy.agents().values()) {
      warnings.addAll(refusedStatements(agent, false));
      for (String schema : agent.allowedSchemas()) {
        if (catalog.relations().stream()
            .noneMatch(relation -> relation.name().schema().equals(schema))) {
          warnings.add(
              "allowed_schemas of "
                  + agent.name()
                  + " names "
                  + Sql.identifier(schema)
                  + ", which has no tables or does not exist.");
        }
      }
      agent.allowedFunctions().stream()
          .filter(function -> catalog.routines(function).isEmpty())
          .forEach(
              function ->
                  warnings.add(
                      "allowed_functions of "
                          + agent.name()
                          + " names "
                          + function
                          + ", which does not exist."));
      if (!agent.rules().isEmpty()
          && !agent.profile().includes(Profile.CONTROLLED_DML)
          && agent.namedStatements().isEmpty()) {
        warnings.add(
            agent.name()
                + " has rules, but its profile cannot propose. Give it `profile: controlled_dml`.");
      }
      agent.rules().stream()
          .filter(
              rule ->
                  rule.then() == Rule.Action.APPROVE
                      && rule.when().touches() != null
                      && rule.when().tables() == null)
          .forEach(
              rule ->
                  warnings.add(
                      "The rule "
                          + rule.name()
                          + " of "
                          + agent.name()
                          + " approves a whole proposal when any one row matches. Use tables rather than touches."));
    }
    return warnings;
  }
}
