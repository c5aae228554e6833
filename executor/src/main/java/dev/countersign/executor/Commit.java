package dev.countersign.executor;

import dev.countersign.database.Database;
import dev.countersign.database.catalog.Catalogs;
import dev.countersign.database.sandbox.Findings;
import dev.countersign.database.sandbox.Group;
import dev.countersign.database.sandbox.Inspector;
import dev.countersign.database.sandbox.Job;
import dev.countersign.database.sandbox.Measurement;
import dev.countersign.database.sandbox.Sandbox;
import dev.countersign.rules.Refusal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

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
   * On {@code Committed}, every member's write and records are on disk together. On any other
   * result all was rolled back. After an exception the outcome is unknown, and calling again is
   * safe.
   */
  Result attempt(Group group, long policyVersion) throws SQLException {
    return pool.call(
        connection -> {
          boolean clean = false;
          try {
            connection.setAutoCommit(false);
            Result result = inTransaction(connection, group, policyVersion);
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

  private Result inTransaction(Connection transaction, Group group, long policyVersion)
      throws SQLException {
    try {
      List<Findings> runs = Sandbox.apply(transaction, group, policyVersion);
      Findings.Obstacle obstacle = runs.get(0).obstacle();
      if (obstacle != null) {
        return new Result.Stopped(obstacle);
      }
      List<Receipts.Receipt> receipts = new ArrayList<>();
      for (Group.Member member : group.members()) {
        Job job = member.job();
        Measurement run = inspector.inspect(job, runs.get(receipts.size()));
        if (job.undo() != null) {
          job.undo().claim(transaction);
        }
        Mandate.Check check = new Mandate(transaction, member.proposal(), job).check(run);
        if (!(check instanceof Mandate.Holds holds)) {
          return ((Mandate.Lacks) check).result();
        }
        receipts.add(
            new Receipts.Receipt(
                member.proposal(),
                run.summary(holds.digest(), job.view()),
                run.results(),
                holds.seal().mark(run.observation()).changes()));
      }
      Receipts.recordAndCommit(transaction, receipts);
      return new Result.Committed();
    } catch (Refusal refusal) {
      return new Result.Refused(refusal.problem());
    }
  }
}
