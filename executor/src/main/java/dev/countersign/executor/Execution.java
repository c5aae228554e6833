package dev.countersign.executor;

import dev.countersign.guard.analysis.KeyFilter;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.RunLimits;
import dev.countersign.model.approval.Authority;
import dev.countersign.model.effect.Change;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.proposal.Cause;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.platform.work.Step;
import dev.countersign.sandbox.CommitGroup;
import dev.countersign.sandbox.Contention;
import dev.countersign.sandbox.SandboxResult;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.StatementEdits;
import dev.countersign.sandbox.TaskPreparer;
import dev.countersign.store.Database;
import dev.countersign.store.records.Bindings;
import dev.countersign.store.records.Changes;
import dev.countersign.store.records.Policies;
import dev.countersign.store.records.ProposalLifecycle;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Takes one approved proposal to its next state.
 *
 * <p>A lost connection is never taken for a failure. It leaves this step, and the sweep later finds
 * the proposal either still approved, or with the outcome that the commit wrote.
 */
final class Execution implements Step {
  private final Database database;
  private final LivePolicy livePolicy;
  private final Bus bus;
  private final TaskPreparer preparer;
  private final Commit commit;
  private final JobRunner.Parts jobParts;
  private final PackIndex packIndex;

  Execution(JobRunner.Parts parts, LivePolicy livePolicy, PackIndex packIndex) {
    this.database = parts.database();
    this.bus = parts.bus();
    this.preparer = parts.preparer();
    this.commit = parts.commit();
    this.jobParts = parts;
    this.livePolicy = livePolicy;
    this.packIndex = packIndex;
  }

  @Override
  public CompletionStage<Ending> advance(Proposal proposal, boolean mayWait, RunLimits limits)
      throws SQLException, InterruptedException {
    Result result =
        proposal.submission().job() instanceof JobRole.Whole job
            ? new JobRunner(jobParts, proposal, job, livePolicy.current(), limits).takeTurn()
            : tryOnce(proposal, livePolicy.current(), limits);
    if (proposal.submission().job() != null) {
      packIndex.packsWereWritten();
    }
    Ending ending = Ending.MOVED;
    if (result instanceof Result.Committed) {
      bus.reached(proposal, State.COMMITTED, null);
    } else if (result instanceof Result.TurnOver) {
      ending = Ending.YIELDED;
    } else if (result instanceof Result.Stopped stopped) {
      ending = stop(proposal, stopped.obstacle());
    } else if (result instanceof Result.Lapsed lapsed) {
      if (database.call(
          connection ->
              ProposalLifecycle.sendBack(connection, proposal, lapsed.cause(), lapsed.misses()))) {
        bus.received(List.of(proposal.submission()));
      }
    } else if (result instanceof Result.Refused refused) {
      ending =
          mayWait && Contention.caused(refused.problem())
              ? Ending.BLOCKED
              : end(proposal, State.FAILED, refused.problem());
    }
    return CompletableFuture.completedStage(ending);
  }

  /** Commits a group in one transaction, or none of it. */
  @Override
  public Map<UUID, CompletionStage<Ending>> advanceTogether(
      List<Proposal> proposals, RunLimits limits) throws SQLException {
    Policies.Version policy = livePolicy.current();
    Map<UUID, CompletionStage<Ending>> done = new HashMap<>();
    CommitGroup group = CommitGroup.of(proposals, preparer, policy.policy()).orElse(null);
    if (group != null
        && commit.attempt(group, policy.version(), limits, Commit.Judge.BY_OWN_APPROVAL)
            instanceof Result.Committed) {
      List<Proposal> committed =
          group.members().stream().map(CommitGroup.Member::proposal).toList();
      bus.reached(
          committed.stream().map(each -> new Bus.Move(each, State.COMMITTED, null)).toList());
      committed.forEach(
          each -> done.put(each.id(), CompletableFuture.completedStage(Ending.MOVED)));
    }
    return done;
  }

  private Result tryOnce(Proposal proposal, Policies.Version policy, RunLimits limits)
      throws SQLException {
    try {
      SandboxTask task =
          asApproved(proposal, preparer.prepare(proposal.submission(), policy.policy()));
      Result result =
          commit.attempt(
              new CommitGroup(List.of(new CommitGroup.Member(proposal, task))),
              policy.version(),
              limits,
              Commit.Judge.BY_OWN_APPROVAL);
      // None of the approved rows matches any more, but others may.
      return task.edits().narrow()
              && result instanceof Result.Refused refused
              && refused.problem().is(Reason.NO_EFFECT)
          ? new Result.Lapsed(Cause.EFFECT_CHANGED, 0)
          : result;
    } catch (Refusal refusal) {
      // The guard's refusal may rest on a policy that was replaced within the last second.
      return livePolicy.refresh().version() == policy.version()
          ? new Result.Refused(refusal.problem())
          : new Result.Stopped(SandboxResult.Obstacle.POLICY_CHANGED);
    }
  }

  /**
   * The task with the random values that its approvers saw, and held to the rows that they chose.
   */
  private SandboxTask asApproved(Proposal proposal, SandboxTask task) throws SQLException {
    if (!(Authority.of(proposal).orElse(null) instanceof Authority.ByPeople people)) {
      return task;
    }
    UUID id = proposal.id();
    StatementEdits edits =
        database
            .call(connection -> Bindings.find(connection, id, proposal.revision()))
            .map(
                binding -> new StatementEdits(binding.draws(), KeyFilter.except(binding.leftOut())))
            .orElse(StatementEdits.NONE);
    if (people.binding() == Decision.Binding.THESE_ROWS) {
      List<Change> approved =
          database.call(
              connection ->
                  Changes.preview(connection, id, proposal.revision(), 0, Integer.MAX_VALUE));
      edits = edits.and(KeyFilter.only(task.authorship().targets(), approved));
    }
    return preparer.edit(task, proposal.submission().statements(), edits);
  }

  private Ending stop(Proposal proposal, SandboxResult.Obstacle obstacle) throws SQLException {
    return switch (obstacle) {
      case EXPIRED -> end(proposal, State.EXPIRED, null);
      case REVOKED ->
          end(
              proposal,
              State.FAILED,
              Problem.of(
                  Reason.TOKEN_REVOKED,
                  "The token that made this proposal has been revoked.",
                  "Propose it again with a token that is valid."));
      case POLICY_CHANGED -> {
        livePolicy.refresh();
        yield Ending.DEFERRED;
      }
      case TAKEN, DIVERGED, FROZEN -> Ending.DEFERRED;
    };
  }

  private Ending end(Proposal proposal, State state, @Nullable Problem problem)
      throws SQLException {
    if (database.call(
        connection -> ProposalLifecycle.end(connection, proposal, state, null, problem))) {
      bus.reached(proposal, state, problem);
    }
    return Ending.MOVED;
  }
}
