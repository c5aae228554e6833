package dev.countersign.executor;

import dev.countersign.model.Problem;
import dev.countersign.model.proposal.Cause;
import dev.countersign.sandbox.SandboxResult;

/**
 * How one try at committing ended. Apart from a job's earlier batches, only {@link Committed} wrote
 * anything.
 */
sealed interface Result {
  record Committed() implements Result {}

  /** A job has used its turn, and has more to do. */
  record TurnOver() implements Result {}

  /** Nothing ran. */
  record Stopped(SandboxResult.Obstacle obstacle) implements Result {}

  /** The approval does not cover what the statements now do. */
  record Lapsed(Cause cause, int misses) implements Result {}

  /** A batch does more than its job's approval covers. */
  record OutOfBounds(String why) implements Result {}

  record Refused(Problem problem) implements Result {}
}
