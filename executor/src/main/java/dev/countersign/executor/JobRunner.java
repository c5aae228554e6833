package dev.countersign.executor;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.RunLimits;
import dev.countersign.model.effect.JobPlan;
import dev.countersign.model.effect.KeyRange;
import dev.countersign.model.job.BatchSizes;
import dev.countersign.model.job.JobProgress;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Submission;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.sandbox.CommitGroup;
import dev.countersign.sandbox.Contention;
import dev.countersign.sandbox.JobKeys;
import dev.countersign.sandbox.SandboxResult;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.TaskPreparer;
import dev.countersign.store.Database;
import dev.countersign.store.records.Jobs;
import dev.countersign.store.records.Policies;
import dev.countersign.store.records.ProposalLifecycle;
import dev.countersign.store.records.Proposals;
import dev.countersign.store.records.Strain;
import dev.countersign.store.records.Submissions;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Runs an approved job for a short turn, one batch after another. It holds the job's lease, but
 * never relies on that: a batch commits only together with the move of the job's position.
 */
final class JobRunner {
  /** Between turns, the workspace's other proposals get the worker. */
  private static final Duration TURN = Duration.ofSeconds(3);

  private static final Duration REST = Duration.ofSeconds(1);
  private static final String UNDONE_BATCH = "batch";

  /** The job cannot go on just now. */
  private static final Result LATER = new Result.Stopped(SandboxResult.Obstacle.TAKEN);

  /** What a runner works with. */
  record Parts(
      Database database,
      Database sandboxPool,
      TaskPreparer preparer,
      Commit commit,
      Bus bus,
      Clock clock) {}

  private final Parts parts;
  private final Database database;
  private final Proposal job;
  private final JobRole.Whole whole;
  private final JobPlan plan;
  private final Policies.Version policy;
  private final RunLimits limits;
  private @Nullable JobKeys keys;
  private JobProgress.@Nullable SlowedBy strain;
  private long lastMove = System.nanoTime();

  JobRunner(
      Parts parts, Proposal job, JobRole.Whole whole, Policies.Version policy, RunLimits limits) {
    this.parts = parts;
    this.database = parts.database();
    this.job = job;
    this.whole = whole;
    this.plan = job.jobPlan().orElseThrow();
    this.policy = policy;
    this.limits = limits;
  }

  /** {@code Committed} once the job is complete, and {@code Refused} if it cannot go on. */
  Result takeTurn() throws SQLException, InterruptedException {
    long end = System.nanoTime() + TURN.toNanos();
    strain = database.call(Strain::read).orElse(null);
    while (System.nanoTime() < end) {
      JobProgress progress =
          database.call(connection -> Jobs.progress(connection, job.id())).orElseThrow();
      UUID held = progress.heldBy();
      Optional<Result> result =
          progress.pausedBy() != null
              ? Optional.of(LATER)
              : held != null ? settle(progress, held) : runNext(progress);
      if (result.isPresent()) {
        return result.get();
      }
      if (strain != null) {
        Thread.sleep(REST.toMillis());
      }
    }
    return new Result.TurnOver();
  }

  /** Empty if the turn goes on. */
  private Optional<Result> runNext(JobProgress progress) throws SQLException {
    Submission batch;
    try {
      batch = nextBatch(progress).orElse(null);
    } catch (Refusal refusal) {
      return afterRefusal(progress, refusal.problem());
    }
    if (batch == null) {
      return Optional.of(
          database.call(connection -> ProposalLifecycle.complete(connection, job))
              ? new Result.Committed()
              : LATER);
    }
    long began = System.nanoTime();
    Result result = attempt(progress, batch, began);
    if (result instanceof Result.OutOfBounds out) {
      hold(progress, batch.as(role(batch).heldBecause(out.why())));
      return Optional.of(LATER);
    } else if (result instanceof Result.Refused refused && refused.problem().is(Reason.NO_EFFECT)) {
      return goOnIf(
          move(past(progress, batch, 0), BatchSizes.after(progress.size(), 0, since(began), 2)));
    } else if (result instanceof Result.Refused refused) {
      return afterRefusal(progress, refused.problem());
    }
    return result instanceof Result.Committed ? Optional.empty() : Optional.of(result);
  }

  private Optional<Submission> nextBatch(JobProgress progress) throws SQLException {
    Row position = progress.position();
    UUID undone = whole.undoes();
    if (undone != null) {
      UUID last =
          position == null
              ? null
              : UUID.fromString(Objects.requireNonNull(position.get(UNDONE_BATCH)));
      return database
          .call(connection -> Jobs.newestStanding(connection, undone, last))
          .map(id -> job.submission().batchUndoing(id, parts.clock().instant()));
    }
    KeyRange all = Objects.requireNonNull(plan.keys());
    KeyRange rest = position == null ? all : all.after(position);
    if (rest.holdsNoKey()) {
      return Optional.empty();
    }
    if (keys == null) {
      keys =
          new JobKeys(
              parts.sandboxPool(), parts.preparer().prepare(job.submission(), policy.policy()));
    }
    return Optional.of(
        job.submission()
            .batchWithin(
                keys.next(rest, progress.size()), progress.size(), parts.clock().instant()));
  }

  /**
   * The job's own row is the one that is locked and checked, so a batch stops whenever it would.
   */
  private Result attempt(JobProgress progress, Submission batch, long began) throws SQLException {
    SandboxTask task;
    try {
      task = parts.preparer().prepare(batch, policy.policy());
    } catch (Refusal refusal) {
      return new Result.Refused(refusal.problem());
    }
    return parts
        .commit()
        .attempt(
            new CommitGroup(List.of(new CommitGroup.Member(job, task))),
            policy.version(),
            limits,
            (transaction, member, run, undo) -> {
              int rows = run.effect().rows();
              int size =
                  BatchSizes.after(progress.size(), rows, since(began), task.limits().maxRows());
              if (!Jobs.move(
                  transaction, job.id(), paced(past(progress, batch, rows), size), null)) {
                return new ApprovalCheck.Lacks(LATER);
              }
              Proposal opened = ProposalLifecycle.openBatch(transaction, job, batch);
              return new ApprovalCheck(transaction, opened, task)
                  .checkBatch(job, progress.rows(), run, undo);
            });
  }

  /** A job never fails for a lock. It tries again with fewer rows, for as long as it takes. */
  private Optional<Result> afterRefusal(JobProgress progress, Problem problem) throws SQLException {
    if (Contention.caused(problem)) {
      strain = JobProgress.SlowedBy.LOCK_WAITS;
    } else if (!BatchSizes.wasTooLarge(problem) || progress.size() == 1) {
      return Optional.of(new Result.Refused(problem));
    }
    return goOnIf(move(progress, BatchSizes.smaller(progress.size())));
  }

  /** Hands the batch to the verifier as an ordinary proposal, which a person then decides. */
  private void hold(JobProgress progress, Submission batch) throws SQLException {
    boolean held =
        database.transaction(
            transaction -> {
              boolean open =
                  Proposals.lock(transaction, job.id()).orElseThrow().state() == State.APPROVED;
              return open
                  && Jobs.move(transaction, job.id(), progress, batch.id())
                  && !Submissions.record(
                          transaction, List.of(new Submissions.Offer(batch, Integer.MAX_VALUE)))
                      .isEmpty();
            });
    if (held) {
      parts.bus().received(List.of(batch));
    }
  }

  /** Acts on how the held batch ended. If nobody approved it, the job waits to be resumed. */
  private Optional<Result> settle(JobProgress progress, UUID held) throws SQLException {
    Proposal batch = database.call(connection -> Proposals.find(connection, held)).orElseThrow();
    Problem problem = batch.problem();
    if (batch.state() == State.COMMITTED || (problem != null && problem.is(Reason.NO_EFFECT))) {
      int rows = problem == null ? batch.effect().orElseThrow().rows() : 0;
      return goOnIf(move(past(progress, batch.submission(), rows), progress.size()));
    } else if (problem != null) {
      return afterRefusal(progress, problem);
    }
    return Optional.of(LATER);
  }

  private static JobProgress past(JobProgress progress, Submission batch, int rows) {
    JobRole.Batch role = role(batch);
    KeyRange range = role.keys();
    Row end =
        range != null
            ? range.high()
            : Row.of(Map.of(UNDONE_BATCH, batch.undoes().get(0).toString()));
    return progress.past(end, role.share(), rows);
  }

  private static JobRole.Batch role(Submission batch) {
    return (JobRole.Batch) Objects.requireNonNull(batch.job());
  }

  private JobProgress paced(JobProgress progress, int size) {
    Duration spent = since(lastMove);
    lastMove += spent.toNanos();
    return progress.paced(size, spent, strain);
  }

  private boolean move(JobProgress next, int size) throws SQLException {
    return database.call(connection -> Jobs.move(connection, job.id(), paced(next, size), null));
  }

  private static Optional<Result> goOnIf(boolean moved) {
    return moved ? Optional.empty() : Optional.of(LATER);
  }

  private static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }
}
