package dev.countersign.proposer;

import dev.countersign.database.records.Proposals;
import dev.countersign.database.records.Submissions;
import dev.countersign.database.records.Transitions;
import dev.countersign.rules.Json;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.identity.Agent;
import dev.countersign.rules.identity.Scope;
import dev.countersign.rules.policy.AgentPolicy;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.rules.proposal.State;
import dev.countersign.rules.proposal.Submission;
import dev.countersign.runtime.Health;
import dev.countersign.runtime.ServiceContext;
import dev.countersign.runtime.http.ProposalBody;
import dev.countersign.runtime.http.Wait;
import dev.countersign.runtime.identity.Permissions;
import dev.countersign.runtime.work.Batcher;
import dev.countersign.runtime.work.Waiters;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Takes agents' proposals and withdrawals, whether they come by HTTP or by MCP. */
public final class Desk implements AutoCloseable {
  /**
   * A proposal that is on disk, and so will reach an outcome.
   *
   * @param repeated whether an earlier request with the same idempotency key made it
   * @param settled the proposal once the caller's wait is over
   */
  public record Receipt(boolean repeated, CompletableFuture<Proposal> settled) {}

  private record Request(Submissions.Offer offer, Wait patience) {}

  private final UnderWay underWay = new UnderWay();
  private final ServiceContext context;
  private final Batcher<Request, CompletableFuture<Receipt>> batcher;

  Desk(ServiceContext context) {
    this.context = context;
    this.batcher =
        new Batcher<>(
            "proposer-records",
            request -> Json.write(request.offer().submission().statements()).length(),
            this::record,
            underWay::worthwhileBatch);
  }

  void start() {
    batcher.start();
  }

  /** Throws, or fails the future, with a {@link Refusal} if nothing was recorded. */
  public CompletableFuture<Receipt> propose(Agent agent, ProposalBody body, Wait wait)
      throws SQLException {
    AgentPolicy policy = Permissions.require(agent, Scope.PROPOSE, context.policy().policy());
    Submission submission = body.submit(agent, policy, Instant.now());
    context.health().require(Health.KAFKA);
    return batcher
        .submit(
            new Request(
                new Submissions.Offer(submission, policy.limits().maxOpenProposals()), wait))
        .thenCompose(receipt -> receipt);
  }

  private List<CompletableFuture<Receipt>> record(List<Request> requests) throws SQLException {
    long began = System.nanoTime();
    Set<UUID> recorded =
        context
            .database()
            .call(
                connection ->
                    Submissions.record(connection, requests.stream().map(Request::offer).toList()));
    List<CompletableFuture<Receipt>> receipts = new ArrayList<>();
    for (Request request : requests) {
      try {
        receipts.add(CompletableFuture.completedFuture(receipt(request, recorded)));
      } catch (SQLException | RuntimeException e) {
        receipts.add(CompletableFuture.failedFuture(e));
      }
    }
    context.bus().received(recorded);
    context.metrics().stepTook(context.login().code(), System.nanoTime() - began);
    return receipts;
  }

  private Receipt receipt(Request request, Set<UUID> recorded) throws SQLException {
    Submission submission = request.offer().submission();
    Wait wait = request.patience();
    Waiters waiters = context.door().waiters();
    if (!recorded.contains(submission.id())) {
      return new Receipt(true, waiters.await(earlier(submission), wait::isOver, wait.time()));
    }
    CompletableFuture<Proposal> settled =
        waiters.awaitNew(Proposal.received(submission), wait::isOver, wait.time());
    underWay.add(settled);
    return new Receipt(false, settled);
  }

  private Proposal earlier(Submission submission) throws SQLException {
    return context
        .database()
        .call(connection -> Submissions.earlier(connection, submission))
        .orElseThrow(() -> new Refusal(context.settings().admission().tooManyOpen()));
  }

  /**
   * If a commit is under way this waits for it, and then refuses. Withdrawing twice is harmless.
   */
  public Proposal withdraw(Agent agent, String id) throws SQLException {
    Permissions.require(agent, Scope.PROPOSE, context.policy().policy());
    UUID found = context.door().find(agent, id).id();
    boolean ended =
        context
            .database()
            .transaction(
                transaction -> {
                  Proposal locked = Proposals.lock(transaction, found).orElseThrow();
                  return locked.state() != State.WITHDRAWN
                      && Transitions.end(transaction, locked, State.WITHDRAWN, agent.name(), null);
                });
    Proposal withdrawn =
        context.database().call(connection -> Proposals.find(connection, found)).orElseThrow();
    if (ended) {
      context.bus().reached(withdrawn, State.WITHDRAWN, null);
    }
    return withdrawn;
  }

  @Override
  public void close() {
    batcher.close();
  }
}
