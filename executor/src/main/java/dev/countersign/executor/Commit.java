package dev.countersign.executor;

import dev.countersign.database.Database;
import dev.countersign.database.catalog.Catalogs;
import dev.countersign.database.sandbox.Findings;
import dev.countersign.database.sandbox.Inspector;
import dev.countersign.database.sandbox.Job;
import dev.countersign.database.sandbox.Measurement;
import dev.countersign.database.sandbox.Sandbox;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.effect.EffectSummary;
import dev.countersign.rules.proposal.Proposal;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * The one transaction that makes an agent's write: run, measure, compare with the approval, record.
 */
final class Commit {
  private final Inspector inspector;
  private final Database pool;

  Commit(Catalogs catalogs, Database pool) {
    this.inspector = new Inspector(catalogs);
    this.pool = pool;
  }

  /**
   * On {@code Committed}, the write and its records are on disk together. On any other result all
   * was rolled back. After an exception the outcome is unknown, and calling again is safe.
   */
  Result attempt(Proposal proposal, Job job, long policyVersion) throws SQLException {
    return pool.call(
        connection -> {
          boolean clean = false;
          try {
            connection.setAutoCommit(false);
            Result result = inTransaction(connection, proposal, job, policyVersion);
            if (!(result instanceof Result.Committed)) {
              connection.rollback();
              connection.setAutoCommit(true);
              Sandbox.reset(connection);
            }
            clean = true;
            return result;
          } finally {
            if (!clean) {
              pool.discard(connection);
            }
          }
        });
  }

  private Result inTransaction(
      Connection transaction, Proposal proposal, Job job, long policyVersion) throws SQLException {
    try {
      Findings findings = Sandbox.apply(transaction, job, proposal, policyVersion);
      Findings.Obstacle obstacle = findings.obstacle();
      if (obstacle != null) {
        return new Result.Stopped(obstacle);
      }
      Measurement run = inspector.inspect(job, findings);
      if (job.undo() != null) {
        job.undo().claim(transaction);
      }
      Mandate.Check check = new Mandate(transaction, proposal, job).check(run);
      if (check instanceof Mandate.Holds holds) {
        EffectSummary summary = run.summary(holds.digest(), job.view());
        Receipts.recordAndCommit(
            transaction,
            proposal,
            summary,
            run.results(),
            holds.seal().mark(run.observation()).changes());
        return new Result.Committed();
      }
      return ((Mandate.Lacks) check).result();
    } catch (Refusal refusal) {
      return new Result.Refused(refusal.problem());
    }
  }
}
