package dev.countersign.executor;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.approval.Approval;
import dev.countersign.model.approval.Authority;
import dev.countersign.model.approval.JobApproval;
import dev.countersign.model.binding.Draws;
import dev.countersign.model.binding.EffectBinding;
import dev.countersign.model.binding.SameRows;
import dev.countersign.model.effect.Change;
import dev.countersign.model.job.JobBounds;
import dev.countersign.model.policy.Rules;
import dev.countersign.model.policy.Ruling;
import dev.countersign.model.proposal.Cause;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.sandbox.Measurement;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.TaskPreparer;
import dev.countersign.store.records.Bindings;
import dev.countersign.store.records.Budgets;
import dev.countersign.store.records.Callers;
import dev.countersign.store.records.Changes;
import dev.countersign.store.records.Receipts;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Decides whether the approvals on record cover the effect that was just measured. It takes no
 * other service's word for it: the state says approved, but the decisions are counted again, under
 * the policy of this moment.
 */
final class ApprovalCheck {
  /**
   * A digest that misses this often while the rows and the preview stand still will never be met.
   */
  private static final int MOST_MISSES = 3;

  /** A preview that moves may follow rows that are only read, but it may also follow the clock. */
  private static final int MOST_MISSES_WHILE_MOVING = 10;

  sealed interface Check {}

  record Holds(Receipts.Receipt receipt) implements Check {}

  record Lacks(Result result) implements Check {}

  private final Connection transaction;
  private final Proposal proposal;
  private final SandboxTask task;

  ApprovalCheck(Connection transaction, Proposal proposal, SandboxTask task) {
    this.transaction = transaction;
    this.proposal = proposal;
    this.task = task;
  }

  Check check(Measurement run, Rules.Forecast undo) throws SQLException {
    Ruling ruling = ruling(run, undo);
    if (ruling instanceof Ruling.Deny deny) {
      return new Lacks(new Result.Refused(deny.problem()));
    }
    Authority authority = Authority.of(proposal).orElse(null);
    if (authority == null) {
      return lapsed(Cause.APPROVALS_LACKING);
    }
    String digest = proposal.effect().orElseThrow().digest();
    if (authority instanceof Authority.ByPeople people) {
      return byPeople(
          people.without(Callers.revoked(transaction, people.keyIds())), ruling, run, digest);
    }
    return authority.satisfies(ruling) && spends((Ruling.Approve) ruling)
        ? holds(run, TaskPreparer.binder(task).ofOneRun(run.observation()), digest)
        : lapsed(Cause.RULE_LAPSED);
  }

  /** For a batch, whose authority is the approval of {@code job}. */
  Check checkBatch(Proposal job, long rowsBefore, Measurement run, Rules.Forecast undo)
      throws SQLException {
    Ruling ruling = ruling(run, undo);
    if (ruling instanceof Ruling.Deny deny) {
      return new Lacks(new Result.Refused(deny.problem()));
    }
    if (task.undo() == null) {
      JobApproval.requireSameKeys(run.effect());
    }
    JobBounds bounds = Objects.requireNonNull(job.submission().job()).bounds();
    Optional<String> objection =
        JobApproval.objection(
            job.jobPlan().orElseThrow().shape(), bounds, rowsBefore, run.effect());
    if (objection.isPresent()) {
      return new Lacks(new Result.OutOfBounds(objection.get()));
    }
    return Authority.of(job).orElse(null) instanceof Authority.ByPeople people
            && people.without(Callers.revoked(transaction, people.keyIds())).satisfies(ruling)
        ? holds(
            run,
            TaskPreparer.binder(task).ofOneRun(run.observation()),
            job.effect().orElseThrow().digest())
        : new Lacks(new Result.OutOfBounds("The job's approvals are not enough for this batch."));
  }

  private Ruling ruling(Measurement run, Rules.Forecast undo) {
    return Approval.decide(
        proposal,
        task.view().agent(),
        run.effect(),
        task.isDdl(),
        task.view().catalog()::lineOf,
        undo);
  }

  /** {@code digest} is the one that was approved. */
  private Holds holds(Measurement run, EffectBinding binding, String digest) {
    return new Holds(
        new Receipts.Receipt(
            proposal,
            run.summary(digest, task.view(), binding.leftOut().size(), false),
            run.results(),
            run.recorded(binding)));
  }

  private boolean spends(Ruling.Approve approve) throws SQLException {
    Ruling.Spend spend = approve.spend();
    return spend == null || Budgets.spend(transaction, task.agent(), approve.rule(), spend);
  }

  private Check byPeople(Authority.ByPeople people, Ruling ruling, Measurement run, String digest)
      throws SQLException {
    Optional<EffectBinding> stored = binding(proposal.revision());
    if (stored.isEmpty()) {
      return lapsed(Cause.EFFECT_CHANGED);
    }
    EffectBinding binding = stored.get().withText(run.boundText());
    // A value that the preview did not draw would be chosen by chance after the approval.
    boolean drawnBefore =
        Objects.requireNonNullElse(binding.draws(), Draws.NONE).cover(run.draws());
    if (!drawnBefore || !binding.digest(run.observation()).equals(digest)) {
      List<Change> preview = preview(proposal.revision());
      if (!(drawnBefore
          && people.binding() == Decision.Binding.SAME_ROWS
          && !task.isDdl()
          && !proposal.submission().isUndo()
          && binding.digest(preview, binding.session()).equals(digest)
          && SameRows.hold(binding, preview, run.observation()))) {
        return missed(stored.get(), preview, run.recorded(binding));
      }
    }
    return people.satisfies(ruling) ? holds(run, binding, digest) : lapsed(Cause.APPROVALS_LACKING);
  }

  private Check missed(EffectBinding binding, List<Change> preview, List<Change> measured)
      throws SQLException {
    int misses =
        startingPoints(preview).equals(startingPoints(measured)) ? proposal.misses() + 1 : 0;
    if (misses >= MOST_MISSES && repeatsEarlierPreview(binding, preview)) {
      return unmet(misses, "although its preview had not changed");
    }
    if (misses >= MOST_MISSES_WHILE_MOVING) {
      return unmet(misses, "because the clock, or rows that it reads, moved during each review");
    }
    return new Lacks(new Result.Lapsed(Cause.EFFECT_CHANGED, misses));
  }

  /** If data had caused the miss before this one, the preview that followed would have shown it. */
  private boolean repeatsEarlierPreview(EffectBinding binding, List<Change> preview)
      throws SQLException {
    int revision = proposal.revision() - 1;
    EffectBinding earlier = binding(revision).orElse(null);
    return earlier != null
        && binding
            .withText(earlier.text())
            .digest(preview(revision), earlier.session())
            .equals(binding.digest(preview, binding.session()));
  }

  private static Check unmet(int misses, String why) {
    return new Lacks(
        new Result.Refused(
            Problem.of(
                Reason.NONDETERMINISTIC_EFFECT,
                "The effect at commit differed from the approved one "
                    + misses
                    + " times, "
                    + why
                    + ".",
                "Choose the values yourself and pass them as parameters. If a trigger makes one, the operator can list its column in database.unbound_columns.")));
  }

  private Optional<EffectBinding> binding(int revision) throws SQLException {
    return Bindings.find(transaction, proposal.id(), revision);
  }

  private List<Change> preview(int revision) throws SQLException {
    return Changes.preview(transaction, proposal.id(), revision, 0, Integer.MAX_VALUE);
  }

  private static Map<List<?>, Long> startingPoints(List<Change> changes) {
    return changes.stream()
        .collect(
            Collectors.groupingBy(
                change -> Arrays.asList(change.table(), change.before()), Collectors.counting()));
  }

  private Check lapsed(Cause cause) {
    return new Lacks(new Result.Lapsed(cause, proposal.misses()));
  }
}
