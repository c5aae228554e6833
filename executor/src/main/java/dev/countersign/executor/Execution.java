package dev.countersign.executor;

import dev.countersign.database.Database;
import dev.countersign.database.records.Policies;
import dev.countersign.database.records.Transitions;
import dev.countersign.database.sandbox.Contention;
import dev.countersign.database.sandbox.Findings;
import dev.countersign.database.sandbox.Group;
import dev.countersign.database.sandbox.Job;
import dev.countersign.database.sandbox.Preparer;
import dev.countersign.rules.Problem;
import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.rules.proposal.State;
import dev.countersign.runtime.ServiceContext;
import dev.countersign.runtime.kafka.Bus;
import dev.countersign.runtime.work.Workers;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Takes one approved proposal to its next state.
 *
 * <p>A lost connection is never taken for a failure. It leaves this step, and the sweep later finds
 * the proposal either still approved, or with the outcome that the commit wrote.
 */
final class Execution implements Workers.Step {
  /** How many sweeps may meet a lock that someone else holds before the proposal fails. */
  private static final int CONTENDED_SWEEPS = 3;

  private final ServiceContext context;
  private final Preparer preparer;
  private final Commit commit;

  Execution(ServiceContext context, Database sandboxPool) {
    this.context = context;
    this.preparer = new Preparer(context.catalogs(), sandboxPool);
    this.commit = new Commit(context.catalogs(), sandboxPool);
  }

  @Override
  public CompletionStage<?> advance(Proposal proposal, int attempt)
      throws SQLException, InterruptedException {
    Result result = tryOnce(proposal, context.policy());
    for (int tries = 1; tries < Contention.TRIES && isWorthRetrying(result); tries++) {
      if (result instanceof Result.Refused) {
        Contention.backOff(tries);
      }
      result = tryOnce(proposal, context.freshPolicy());
    }
    if (result instanceof Result.Committed) {
      context.bus().reached(proposal, State.COMMITTED, null);
    } else if (result instanceof Result.Stopped stopped) {
      stop(proposal, stopped.obstacle());
    } else if (result instanceof Result.Lapsed lapsed) {
      if (context
          .database()
          .call(
              connection ->
                  Transitions.sendBack(connection, proposal, lapsed.cause(), lapsed.misses()))) {
        context.bus().received(List.of(proposal.id()));
      }
    } else if (result instanceof Result.Refused refused
        && (!Contention.caused(refused.problem()) || attempt >= CONTENDED_SWEEPS)) {
      end(proposal, State.FAILED, refused.problem());
    }
    return Workers.DONE;
  }

  /** Commits a group in one transaction, or none of it. */
  @Override
  public Map<UUID, CompletionStage<?>> advanceTogether(List<Proposal> proposals)
      throws SQLException {
    Policies.Version policy = context.policy();
    Map<UUID, CompletionStage<?>> done = new HashMap<>();
    Group group = Group.of(proposals, preparer, policy.policy()).orElse(null);
    if (group != null && commit.attempt(group, policy.version()) instanceof Result.Committed) {
      List<Proposal> committed = group.members().stream().map(Group.Member::proposal).toList();
      context
          .bus()
          .reached(
              committed.stream().map(each -> new Bus.Move(each, State.COMMITTED, null)).toList());
      committed.forEach(each -> done.put(each.id(), Workers.DONE));
    }
    return done;
  }

  private Result tryOnce(Proposal proposal, Policies.Version policy) throws SQLException {
    try {
      Job job = preparer.prepare(proposal.submission(), policy.policy());
      return commit.attempt(new Group(List.of(new Group.Member(proposal, job))), policy.version());
    } catch (Refusal refusal) {
      // The guard's refusal may rest on a policy that was replaced within the last second.
      return context.freshPolicy().version() == policy.version()
          ? new Result.Refused(refusal.problem())
          : new Result.Stopped(Findings.Obstacle.POLICY_CHANGED);
    }
  }

  private static boolean isWorthRetrying(Result result) {
    return result.equals(new Result.Stopped(Findings.Obstacle.POLICY_CHANGED))
        || (result instanceof Result.Refused refused && Contention.caused(refused.problem()));
  }

  private void stop(Proposal proposal, Findings.Obstacle obstacle) throws SQLException {
    State next =
        switch (obstacle) {
          case EXPIRED -> State.EXPIRED;
          case REVOKED -> State.FAILED;
          case TAKEN, DIVERGED, FROZEN, POLICY_CHANGED -> State.APPROVED;
        };
    if (next.isFinal()) {
      end(
          proposal,
          next,
          next == State.EXPIRED
              ? null
              : Problem.of(
                  Reason.TOKEN_REVOKED,
                  "The token that made this proposal has been revoked.",
                  "Propose it again with a token that is valid."));
    }
  }

  private void end(Proposal proposal, State state, @Nullable Problem problem) throws SQLException {
    if (context
        .database()
        .call(connection -> Transitions.end(connection, proposal, state, null, problem))) {
      context.bus().reached(proposal, state, problem);
    }
  }
}
