package dev.countersign.model.policy;

import dev.countersign.model.Setting;
import java.time.Duration;

/**
 * The bounds on one agent's work.
 *
 * @param maxRows for the whole effect, cascades and triggers included
 * @param maxOpenProposals in one workspace
 * @param statementTimeout for all of a proposal's statements together
 */
public record AgentLimits(
    @Setting(value = "1000", max = MOST_ROWS) int maxRows,
    @Setting("100000") double maxPlanTotalCost,
    @Setting(value = "1000000", max = 1_000_000_000_000_000L) long maxPlanRows,
    @Setting(value = "1000", max = MOST_ROWS) int maxResultRows,
    @Setting(value = "1000", max = MOST_ROWS) int maxOpenProposals,
    @Setting(value = "5s", longest = "1d") Duration statementTimeout,
    @Setting(value = "500ms", longest = "1d") Duration lockTimeout) {

  static final int MOST_ROWS = 100_000_000;

  public static final AgentLimits DEFAULTS =
      new AgentLimits(
          1000, 100_000, 1_000_000, 1000, 1000, Duration.ofSeconds(5), Duration.ofMillis(500));

  public AgentLimits withoutPlanLimits() {
    return new AgentLimits(
        maxRows,
        Double.MAX_VALUE,
        Long.MAX_VALUE,
        maxResultRows,
        maxOpenProposals,
        statementTimeout,
        lockTimeout);
  }
}
