package dev.countersign.store.records;

import dev.countersign.model.Json;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.policy.Rule;
import dev.countersign.model.policy.Ruling;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;

/**
 * What each rule has approved within its window. Each agent, tenant and workspace has its own
 * budget.
 */
public final class Budgets {
  private static final String WINDOW_START = "clock_timestamp() - ? * interval '1 ms'";

  private Budgets() {}

  /**
   * Whether the budget has room now. It takes no lock, so {@link #spend} may still find it full.
   */
  public static boolean hasRoom(Connection connection, Agent agent, Rule rule, Ruling.Spend spend)
      throws SQLException {
    return Jdbc.first(
            connection,
            "SELECT coalesce(sum(rows), 0), coalesce(sum(amount), 0) FROM countersign_state.budget_spend WHERE scope = ? AND at > "
                + WINDOW_START,
            row -> spend.fits(row.getLong(1), row.getBigDecimal(2)),
            scope(agent, rule),
            spend.budget().per().toMillis())
        .orElseThrow();
  }

  /**
   * Takes from the budget if there is room. Others who would spend it wait until this transaction
   * ends.
   */
  public static boolean spend(Connection transaction, Agent agent, Rule rule, Ruling.Spend spend)
      throws SQLException {
    String scope = scope(agent, rule);
    Jdbc.update(
        transaction,
        "INSERT INTO countersign_state.budget VALUES (?) ON CONFLICT (scope) DO UPDATE SET scope = excluded.scope",
        scope);
    if (!hasRoom(transaction, agent, rule, spend)) {
      return false;
    }
    Jdbc.update(
        transaction,
        "DELETE FROM countersign_state.budget_spend WHERE scope = ? AND at <= "
            + WINDOW_START
            + "; INSERT INTO countersign_state.budget_spend (scope, rows, amount) VALUES (?, ?, ?)",
        scope,
        spend.budget().per().toMillis(),
        scope,
        spend.rows(),
        spend.amount());
    return true;
  }

  private static String scope(Agent agent, Rule rule) {
    return Json.write(Arrays.asList(agent.name(), rule.name(), agent.tenant(), agent.workspace()));
  }
}
