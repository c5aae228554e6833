package dev.countersign.executor;

import dev.countersign.model.Refusal;
import dev.countersign.model.RunLimits;
import dev.countersign.model.policy.Rules;
import dev.countersign.sandbox.CommitGroup;
import dev.countersign.sandbox.EffectValidator;
import dev.countersign.sandbox.Measurement;
import dev.countersign.sandbox.Sandbox;
import dev.countersign.sandbox.SandboxResult;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.store.Database;
import dev.countersign.store.records.Receipts;
import dev.countersign.undo.UndoForecast;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The one transaction that makes an agent's write: run, measure, compare with the approval, record.
 */
final class Commit {
  /** Says, inside the transaction, whether an approval covers what a member has just done. */
  @FunctionalInterface
  interface Judge {
    Judge BY_OWN_APPROVAL =
        (transaction, member, run, undo) ->
            new ApprovalCheck(transaction, member.proposal(), member.task()).check(run, undo);

    ApprovalCheck.Check check(
        Connection transaction, CommitGroup.Member member, Measurement run, Rules.Forecast undo)
        throws SQLException;
  }

  private final EffectValidator inspector;
  private final UndoForecast forecast;
  private final Database pool;

  Commit(Catalogs catalogs, Database pool) {
    this.inspector = new EffectValidator(catalogs);
    this.forecast = new UndoForecast(inspector, pool);
    this.pool = pool;
  }

  /**
   * On {@code Committed}, every member's write and records are on disk together. On any other
   * result all was rolled back. After an exception, or after giving way, the outcome is unknown,
   * and calling again is safe.
   */
  Result attempt(CommitGroup group, long policyVersion, RunLimits limits, Judge judge)
      throws SQLException {
    try {
      return onOneConnection(group, policyVersion, limits, judge);
    } catch (Refusal gaveWay) {
      return new Result.Refused(gaveWay.problem());
    }
  }

  private Result onOneConnection(
      CommitGroup group, long policyVersion, RunLimits limits, Judge judge) throws SQLException {
    return pool.call(
        connection -> {
          boolean clean = false;
          try {
            connection.setAutoCommit(false);
            Result result = inTransaction(connection, group, policyVersion, limits, judge);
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
      Connection transaction, CommitGroup group, long policyVersion, RunLimits limits, Judge judge)
      throws SQLException {
    try {
      List<SandboxResult> runs = Sandbox.apply(transaction, group, policyVersion, limits);
      SandboxResult.Obstacle obstacle = runs.get(0).obstacle();
      if (obstacle != null) {
        return new Result.Stopped(obstacle);
      }
      List<Receipts.Receipt> receipts = new ArrayList<>();
      for (CommitGroup.Member member : group.members()) {
        SandboxTask task = member.task();
        Measurement run = inspector.inspect(task, runs.get(receipts.size()));
        if (task.undo() != null) {
          task.undo().claim(transaction);
        }
        ApprovalCheck.Check check =
            judge.check(
                transaction,
                member,
                run,
                () ->
                    Optional.of(forecast.after(task, run.effect(), transaction, limits).verdict()));
        if (!(check instanceof ApprovalCheck.Holds holds)) {
          return ((ApprovalCheck.Lacks) check).result();
        }
        receipts.add(holds.receipt());
      }
      Receipts.recordAndCommit(transaction, receipts);
      return new Result.Committed();
    } catch (Refusal refusal) {
      return new Result.Refused(refusal.problem());
    }
  }
}
