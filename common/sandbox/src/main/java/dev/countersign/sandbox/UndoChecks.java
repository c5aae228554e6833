package dev.countersign.sandbox;

import dev.countersign.guard.errors.DatabaseError;
import dev.countersign.model.Refusal;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.proposal.StatementResult;
import dev.countersign.model.proposal.Submission;
import dev.countersign.store.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** The checks that an undo faces beyond those of any proposal, at its dry runs and its commit. */
public interface UndoChecks {
  /** Writes the statements that reverse committed proposals. */
  @FunctionalInterface
  interface Planner {
    /** {@code caller} has no steps. It says as whom, and under which policy, the undo runs. */
    SandboxTask prepare(
        Database pool, EffectValidator validator, Submission undo, SandboxTask caller)
        throws SQLException;
  }

  /**
   * What a run of an undo did.
   *
   * @param rewritten the updates that left their row as it was, which an effect leaves out
   * @param crossedTenants whether a cascade may have reached another tenant's row
   */
  record Measured(
      Effect effect,
      List<Change> rewritten,
      List<StatementResult> results,
      boolean crossedTenants) {}

  /** Whether the database's own triggers and rules are kept from firing. */
  boolean triggersOff();

  /** Explains an error without PostgreSQL's message, which can quote an old value. */
  Refusal explain(DatabaseError error);

  /** Throws {@code undo_conflict} unless the effect is the reverse of the originals'. */
  void check(Measured run);

  /** The terms, saying also what the undo will not restore. */
  ReviewTerms brief(ReviewTerms terms);

  /** Throws if another undo got there first, and holds others off until the transaction ends. */
  void claim(Connection transaction) throws SQLException;
}
