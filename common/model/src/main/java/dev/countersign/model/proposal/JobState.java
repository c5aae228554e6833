package dev.countersign.model.proposal;

import dev.countersign.model.Coded;

/** Where a job stands, which follows from its proposal's state. */
public enum JobState implements Coded {
  RECEIVED,
  AWAITING_REVIEW,
  RUNNING,
  PAUSED,
  COMPLETED,
  CANCELLED,
  DECLINED,
  FAILED;

  public static JobState of(State state, boolean paused) {
    return switch (state) {
      case RECEIVED -> RECEIVED;
      case AWAITING_REVIEW -> AWAITING_REVIEW;
      case APPROVED -> paused ? PAUSED : RUNNING;
      case COMMITTED -> COMPLETED;
      case WITHDRAWN, EXPIRED -> CANCELLED;
      case DECLINED -> DECLINED;
      case REJECTED, FAILED -> FAILED;
    };
  }

  /** Whether it stays so until a person acts. */
  public boolean needsAPerson() {
    return this == AWAITING_REVIEW || this == PAUSED;
  }
}
