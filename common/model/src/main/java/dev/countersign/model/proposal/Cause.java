package dev.countersign.model.proposal;

import dev.countersign.model.Coded;

/** Why a proposal went back for another revision. */
public enum Cause implements Coded {
  EFFECT_CHANGED,
  /** The rule that approved it no longer does, or its budget ran out. */
  RULE_LAPSED,
  /** The policy now asks for more people, or an approver's token was revoked. */
  APPROVALS_LACKING,
  /** A reviewer asked for it without some of its rows. */
  ROWS_LEFT_OUT
}
