package dev.countersign.sandbox;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.errors.DatabaseError;
import dev.countersign.model.Refusal;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.proposal.Submission;
import dev.countersign.store.Database;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The checks that an undo faces beyond those of any proposal, at its dry runs and its commit. */
public interface UndoChecks {
  /** Writes the statements that reverse committed proposals. */
  @FunctionalInterface
  interface Planner {
    SandboxTask prepare(Database pool, Submission undo, Policy policy, AgentView view)
        throws SQLException;
  }

  /** Explains an error without PostgreSQL's message, which can quote an old value. */
  Refusal explain(DatabaseError error, @Nullable Integer statement);

  /** Throws {@code undo_conflict} unless the effect is the reverse of the originals'. */
  void check(Effect effect);

  /** The terms, saying also what the undo will not restore. */
  ReviewTerms brief(ReviewTerms terms, Effect effect);

  /** Throws if another undo got there first, and holds others off until the transaction ends. */
  void claim(Connection transaction) throws SQLException;
}
