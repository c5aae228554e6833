package dev.countersign.cli.operator;

import dev.countersign.database.catalog.Catalogs;
import dev.countersign.guard.Catalog;
import dev.countersign.guard.Relation;
import dev.countersign.rules.policy.Policy;
import dev.countersign.rules.policy.PolicyNames;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Holds a policy against the database. Any login can. */
public final class PolicyCheck {
  private PolicyCheck() {}

  /** A sentence for each table or column that the policy names and the database lacks. */
  public static List<String> staleNames(Connection connection, Policy policy) throws SQLException {
    Catalog catalog = Catalogs.load(connection, List.of());
    return PolicyNames.stale(policy, name -> catalog.relation(name).map(Relation::shape));
  }
}
