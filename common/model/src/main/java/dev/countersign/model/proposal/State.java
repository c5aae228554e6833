package dev.countersign.model.proposal;

import dev.countersign.model.Coded;

/** Where a proposal stands. {@code ProposalLifecycle} declares the transitions. */
public enum State implements Coded {
  RECEIVED,
  AWAITING_REVIEW,
  APPROVED,
  COMMITTED,
  /** By the checks. */
  REJECTED,
  /** By a person. */
  DECLINED,
  WITHDRAWN,
  EXPIRED,
  /** At commit, or after too many attempts. */
  FAILED;

  public boolean isFinal() {
    return switch (this) {
      case RECEIVED, AWAITING_REVIEW, APPROVED -> false;
      case COMMITTED, REJECTED, DECLINED, WITHDRAWN, EXPIRED, FAILED -> true;
    };
  }
}
