package dev.countersign.model.proposal;

import dev.countersign.model.Coded;
import java.time.Instant;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A person's or a rule's word on one revision.
 *
 * @param by a person's name, or {@code rule:NAME}
 * @param digest the effect that was approved
 * @param groups the person's groups when they decided
 * @param keyId the person's token, if they used one
 */
public record Decision(
    UUID proposalId,
    int revision,
    Instant at,
    String by,
    Choice decision,
    @Nullable String digest,
    @Nullable Binding binding,
    @Nullable String comment,
    Set<String> groups,
    @Nullable String keyId) {

  public static final String RULE_PREFIX = "rule:";

  /** Yes, no, or a request for a revision with fewer rows. */
  public enum Choice implements Coded {
    APPROVE,
    DECLINE,
    LEAVE_OUT
  }

  /** How closely the committed effect must follow the approved one. */
  public enum Binding implements Coded {
    EXACT,
    /** The same columns of the same rows, each to the approved value or by the approved amount. */
    SAME_ROWS,
    /** Exactly the approved rows, although the statements may match more by now. */
    THESE_ROWS
  }

  public static Decision ofRule(
      UUID proposalId, int revision, Instant at, String rule, String digest) {
    return new Decision(
        proposalId,
        revision,
        at,
        RULE_PREFIX + rule,
        Choice.APPROVE,
        digest,
        null,
        null,
        Set.of(),
        null);
  }

  public boolean madeByRule() {
    return by.startsWith(RULE_PREFIX);
  }
}
