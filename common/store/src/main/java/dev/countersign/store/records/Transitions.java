package dev.countersign.store.records;

import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.proposal.Cause;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Moves a proposal on. Each move locks its state row, and happens only if the state and revision
 * are still those of the {@link Proposal} given; it returns whether it did.
 */
public final class Transitions {
  private static final String UNCHANGED = " WHERE proposal_id = ? AND state = ? AND revision = ?";

  private Transitions() {}

  /**
   * Records a person's decision, unless they have made it on this revision. Lock the proposal
   * first.
   */
  public static boolean decide(Connection transaction, Decision decision) throws SQLException {
    return Jdbc.update(
            transaction,
            "INSERT INTO countersign.decision (proposal_id, revision, by, decision, digest, binding, comment, groups, key_id)"
                + " VALUES (?, ?, ?, ?, ?, ?, ?, ?::json, ?) ON CONFLICT DO NOTHING",
            decision.proposalId(),
            decision.revision(),
            decision.by(),
            decision.decision(),
            decision.digest(),
            decision.binding(),
            decision.comment(),
            Json.write(decision.groups()),
            decision.keyId())
        == 1;
  }

  /** Hands a proposal whose approvals are complete to the executor. */
  public static boolean approve(Connection connection, Proposal proposal) throws SQLException {
    require(proposal, State.APPROVED);
    return Jdbc.update(
            connection,
            "UPDATE countersign_state.progress SET state = 'approved', attempts = 0, touched_at = clock_timestamp()"
                + UNCHANGED,
            proposal.id(),
            proposal.state(),
            proposal.revision())
        == 1;
  }

  /** Starts the next revision, which needs a fresh preview and fresh approvals. */
  public static boolean sendBack(Connection connection, Proposal proposal, Cause cause, int misses)
      throws SQLException {
    require(proposal, State.RECEIVED);
    return Jdbc.update(
            connection,
            "UPDATE countersign_state.progress SET state = 'received', revision = revision + 1, attempts = 0, cause = ?,"
                + " misses = ?, expires_at = NULL, touched_at = clock_timestamp()"
                + UNCHANGED,
            cause,
            misses,
            proposal.id(),
            proposal.state(),
            proposal.revision())
        == 1;
  }

  /** Ends a proposal without a write. {@code by} names who declined or withdrew it. */
  public static boolean end(
      Connection connection,
      Proposal proposal,
      State ending,
      @Nullable String by,
      @Nullable Problem problem)
      throws SQLException {
    require(proposal, ending);
    return Jdbc.update(
            connection,
            "WITH closed AS (DELETE FROM countersign_state.progress"
                + UNCHANGED
                + " RETURNING proposal_id, revision)"
                + " INSERT INTO countersign.outcome (proposal_id, revision, state, by, results, problem)"
                + " SELECT proposal_id, revision, ?, ?, '[]', ?::json FROM closed",
            proposal.id(),
            proposal.state(),
            proposal.revision(),
            ending,
            by,
            problem == null ? null : Json.write(problem))
        == 1;
  }

  /** Throws {@code wrong_state} unless the proposal may go to {@code next}. */
  public static void require(Proposal proposal, State next) {
    if (!proposal.state().next().contains(next)) {
      throw new Refusal(
          Reason.WRONG_STATE,
          "The proposal is "
              + proposal.state().code()
              + ", so it cannot become "
              + next.code()
              + ".",
          "Read the proposal again to see where it stands.");
    }
  }
}
