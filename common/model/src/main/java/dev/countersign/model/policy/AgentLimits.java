package dev.countersign.model.policy;

import java.time.Duration;

/**
 * The bounds on one agent's work.
 *
 * @param maxRows for the whole effect, cascades and triggers included
 * @param maxOpenProposals in one workspace
 * @param statementTimeout for all of a proposal's statements together
 */
public record AgentLimits(
    int maxRows,
    double maxPlanTotalCost,
    long maxPlanRows,
    int maxResultRows,
    int maxOpenProposals,
    Duration statementTimeout,
    Duration lockTimeout) {

  public static final AgentLimits DEFAULTS =
      new AgentLimits(
          1000, 100_000, 1_000_000, 1000, 1000, Duration.ofSeconds(5), Duration.ofMillis(500));
}
