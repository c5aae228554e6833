package dev.countersign.cli.operator;

import dev.countersign.database.Jdbc;
import dev.countersign.database.catalog.Catalogs;
import dev.countersign.database.catalog.StalePolicies;
import dev.countersign.guard.Catalog;
import dev.countersign.rules.Sql;
import dev.countersign.rules.policy.AgentPolicy;
import dev.countersign.rules.policy.Policy;
import dev.countersign.rules.policy.Profile;
import dev.countersign.rules.policy.Rule;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Holds a policy against the database. It reads only the system catalogs, so any login can. */
public final class PolicyCheck {
  private final Policy policy;
  private final Catalog catalog;

  private PolicyCheck(Policy policy, Catalog catalog) {
    this.policy = policy;
    this.catalog = catalog;
  }

  public static PolicyCheck of(Connection connection, Policy policy) throws SQLException {
    return new PolicyCheck(policy, Catalogs.load(connection, List.of()));
  }

  /** A sentence for each table or column that the policy names and the database lacks. */
  public static List<String> staleNames(Connection connection, Policy policy) throws SQLException {
    return of(connection, policy).staleNames();
  }

  Catalog catalog() {
    return catalog;
  }

  List<String> staleNames() {
    return StalePolicies.names(policy, catalog);
  }

  /** What would make the policy unusable, or make one of its rules silently never match. */
  List<String> faults(Connection connection) throws SQLException {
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
    }
    return faults;
  }

  /** What is allowed, but probably not meant. */
  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    for (AgentPolicy agent : policy.agents().values()) {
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
