package dev.countersign.executor;

import dev.countersign.database.sandbox.Findings;
import dev.countersign.rules.Problem;
import dev.countersign.rules.proposal.Cause;

/** How one try at committing ended. Only {@link Committed} wrote anything. */
sealed interface Result {
  record Committed() implements Result {}

  /** Nothing ran. */
  record Stopped(Findings.Obstacle obstacle) implements Result {}

  /** The approval does not cover what the statements now do. */
  record Lapsed(Cause cause, int misses) implements Result {}

  record Refused(Problem problem) implements Result {}
}
