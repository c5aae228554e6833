package dev.countersign.model.proposal;

import dev.countersign.model.Coded;
import java.util.Set;

/** Where a proposal stands, and where it may go from there. */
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

  public Set<State> next() {
    return switch (this) {
      case RECEIVED -> Set.of(AWAITING_REVIEW, APPROVED, REJECTED, WITHDRAWN, FAILED);
      case AWAITING_REVIEW -> Set.of(APPROVED, DECLINED, WITHDRAWN, EXPIRED);
      case APPROVED -> Set.of(COMMITTED, RECEIVED, DECLINED, WITHDRAWN, EXPIRED, FAILED);
      case COMMITTED, REJECTED, DECLINED, WITHDRAWN, EXPIRED, FAILED -> Set.of();
    };
  }

  public boolean isFinal() {
    return next().isEmpty();
  }
}
