package dev.countersign.verifier;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.RunLimits;
import dev.countersign.model.approval.JobApproval;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.JobPlan;
import dev.countersign.model.effect.JobShape;
import dev.countersign.model.effect.KeyRange;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.job.BatchSizes;
import dev.countersign.model.job.JobBounds;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.proposal.Submission;
import dev.countersign.sandbox.Contention;
import dev.countersign.sandbox.JobKeys;
import dev.countersign.sandbox.Measurement;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.TaskPreparer;
import dev.countersign.store.Database;
import dev.countersign.store.records.Jobs;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Dry-runs sample batches from across a job, and plans the job from what they did. */
final class JobSamples {
  private static final int SAMPLES = 5;
  private static final int MOST_TRIES = 12;

  /** A commit also writes the record, and the auditor reads it. */
  private static final double COMMIT_TO_DRY_RUN = 2;

  /** The last sample's task, all samples' changes as one run, and the plan that they lead to. */
  record Result(SandboxTask task, Measurement run, JobPlan plan) {
    /** Tells the reviewer if the job is likely to stop on its own bounds. */
    String warning(JobBounds bounds) {
      if (!JobApproval.keepsEveryRow(bounds, run.effect())) {
        return "A sampled row does not meet the job's every_row, so its batch will wait for a person.";
      }
      return plan.estimatedRows() > bounds.maxRows()
          ? "The estimate is above the job's bound, past which each batch waits for a person."
          : "";
    }
  }

  private final Submission job;
  private final Policy policy;
  private final TaskPreparer preparer;
  private final DryRuns dryRuns;
  private final RunLimits limits;
  private final List<Measurement> runs = new ArrayList<>();
  private @Nullable SandboxTask lastTask;
  private long workSampled;
  private long nanos;

  JobSamples(
      Submission job, Policy policy, TaskPreparer preparer, DryRuns dryRuns, RunLimits limits) {
    this.job = job;
    this.policy = policy;
    this.preparer = preparer;
    this.dryRuns = dryRuns;
    this.limits = limits;
  }

  Result ofStatement(Database sandboxPool) throws SQLException {
    JobKeys keys = new JobKeys(sandboxPool, preparer.prepare(job, policy));
    Optional.ofNullable(Objects.requireNonNull(job.job()).bounds().everyRow())
        .ifPresent(keys::checkCondition);
    JobKeys.Survey survey = keys.survey(SAMPLES).orElseThrow(JobSamples::noEffect);
    for (KeyRange part : survey.parts()) {
      sample(keys, part, Math.max(1, survey.keys() / survey.parts().size()));
    }
    runs.forEach(run -> JobApproval.requireSameKeys(run.effect()));
    long rows = runs.stream().mapToLong(run -> run.effect().rows()).sum();
    return result(
        survey.whole(),
        keys.ownShape(),
        survey.keys(),
        Math.round((double) rows * survey.keys() / Math.max(1, workSampled)));
  }

  /** {@code batches} are those that the job would undo. */
  Result ofUndo(List<Jobs.CommittedBatch> batches) throws SQLException {
    if (batches.isEmpty()) {
      throw new Refusal(
          Reason.NO_EFFECT,
          "The job has no committed batch that is left to undo.",
          "There is nothing to do.");
    }
    int count = Math.min(SAMPLES, batches.size());

    for (int i = 0; i < count; i++) {
      long began = System.nanoTime();
      try {
        run(job.batchUndoing(batches.get(i * batches.size() / count).id(), job.at()));
      } catch (Refusal refusal) {
        // An older batch may not be reversible until the newer ones have been reversed.
        if (i == 0 || Contention.caused(refusal.problem())) {
          throw refusal;
        }
      }
      workSampled++;
      nanos += System.nanoTime() - began;
    }
    return result(
        null,
        new JobShape(List.of()),
        batches.size(),
        batches.stream().mapToLong(Jobs.CommittedBatch::rows).sum());
  }

  /** Runs ever larger stretches of the part, until one has rows that match. */
  private void sample(JobKeys keys, KeyRange part, long partSize) throws SQLException {
    KeyRange rest = part;
    long size = BatchSizes.FIRST;
    long passed = 0;
    for (int tries = 0; tries < MOST_TRIES && !rest.holdsNoKey(); tries++) {
      KeyRange stretch = keys.next(rest, size);
      long began = System.nanoTime();
      int before = runs.size();
      try {
        run(job.batchWithin(stretch, size, job.at()));
      } catch (Refusal refusal) {
        if (size > 1 && BatchSizes.wasTooLarge(refusal.problem())) {
          size = Math.max(1, size / 8);
          continue;
        } else if (!refusal.problem().is(Reason.NO_EFFECT)) {
          throw refusal;
        }
      }
      nanos += System.nanoTime() - began;
      passed = stretch.equals(rest) ? partSize : passed + size;
      if (runs.size() > before) {
        break;
      }
      rest = rest.after(stretch.high());
      size *= 10;
    }
    workSampled += passed;
  }

  private void run(Submission batch) throws SQLException {
    SandboxTask task = preparer.prepare(batch, policy);
    runs.add(dryRuns.run(task, 0, limits));
    lastTask = task;
  }

  private Result result(@Nullable KeyRange keys, JobShape ownShape, long work, long rows) {
    SandboxTask task = lastTask;
    if (task == null) {
      throw noEffect();
    }
    List<Change> changes = new ArrayList<>();
    Map<QualifiedName, TableShape> shapes = new HashMap<>();
    for (Measurement run : runs) {
      changes.addAll(run.effect().changes());
      shapes.putAll(run.effect().shapes());
    }
    long seconds = (long) Math.ceil(COMMIT_TO_DRY_RUN * nanos / 1e9 * work / workSampled);
    return new Result(
        task,
        runs.get(0).withEffect(new Effect(changes, shapes)),
        new JobPlan(keys, ownShape.and(changes), work, rows, seconds));
  }

  private static Refusal noEffect() {
    return new Refusal(
        Reason.NO_EFFECT,
        "The statement changes no row in any of the sampled ranges.",
        "Check with a query that the WHERE clause finds rows. If it finds few, send it as a proposal.");
  }
}
