package dev.countersign.api;

import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.analysis.Purpose;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.proposal.Statement;
import dev.countersign.platform.LivePolicy;
import dev.countersign.sandbox.catalog.Catalogs;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Masks, for an agent, the rows that its proposal returned. That is done for each answer and not
 * when the rows are recorded, so that a new annotation covers earlier proposals too.
 */
public final class ReturnedRows {
  private final LivePolicy livePolicy;
  private final Catalogs catalogs;

  public ReturnedRows(LivePolicy livePolicy, Catalogs catalogs) {
    this.livePolicy = livePolicy;
    this.catalogs = catalogs;
  }

  /** Where the statement can no longer be followed, as after a migration, every value is masked. */
  List<Row> shownTo(Agent agent, Statement statement, List<Row> rows) throws SQLException {
    Policy policy = livePolicy.current().policy();
    Optional<AgentPolicy> own = policy.agent(agent.name());
    if (own.isEmpty()) {
      return allMasked(rows);
    }
    try {
      CheckedStatement checked = catalogs.check(statement.sql(), Purpose.WRITE, own.get(), policy);
      return catalogs.viewAfterCheck(own.get(), policy).masks().isEmpty()
          ? rows
          : checked.masked(rows);
    } catch (Refusal untraceable) {
      return catalogs.view(own.get(), policy).masks().isEmpty() ? rows : allMasked(rows);
    }
  }

  private static List<Row> allMasked(List<Row> rows) {
    return rows.stream().map(row -> row.masking(column -> true)).toList();
  }
}
