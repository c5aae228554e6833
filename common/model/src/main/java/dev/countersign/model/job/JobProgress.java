package dev.countersign.model.job;

import dev.countersign.model.Coded;
import dev.countersign.model.Row;
import dev.countersign.model.effect.JobPlan;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How far an approved job has come. It moves in the transaction that commits a batch.
 *
 * @param step counts the moves, so that a worker with an old reading cannot make one
 * @param position where the last batch ended; null before the first
 * @param work how much of {@link JobPlan#work} is done
 * @param size how many keys the next batch takes
 * @param elapsed the time that the job has spent running
 * @param heldBy the batch that waits for a person
 */
public record JobProgress(
    long step,
    @Nullable Row position,
    long work,
    long rows,
    int size,
    Duration elapsed,
    @Nullable PausedBy pausedBy,
    @Nullable UUID heldBy,
    @Nullable SlowedBy slowedBy) {

  /** An agent cannot resume what a person has paused. */
  public enum PausedBy implements Coded {
    AGENT,
    PERSON
  }

  /** The strain on the database for which a job waits between its batches. */
  public enum SlowedBy implements Coded {
    REPLICA_LAG,
    AUDIT_LAG,
    LOCK_WAITS
  }

  /** The progress once a batch has been passed. */
  public JobProgress past(Row end, long share, long changedRows) {
    return new JobProgress(
        step, end, work + share, rows + changedRows, size, elapsed, pausedBy, heldBy, slowedBy);
  }

  public JobProgress paced(int nextSize, Duration spent, @Nullable SlowedBy strain) {
    return new JobProgress(
        step, position, work, rows, nextSize, elapsed.plus(spent), pausedBy, heldBy, strain);
  }

  /** Between 0 and 0.99, since the plan's work is an estimate. */
  public double fractionOf(JobPlan plan) {
    return Math.min(0.99, (double) work / Math.max(1, plan.work()));
  }

  /** At the pace so far, or by the plan's estimate before the first batch. */
  public long secondsLeft(JobPlan plan) {
    double done = fractionOf(plan);
    return work == 0
        ? plan.estimatedSeconds()
        : (long) Math.ceil(elapsed.toMillis() / 1000.0 * (1 - done) / done);
  }
}
