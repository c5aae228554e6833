package dev.countersign.proposer.proposal;

import dev.countersign.api.ProposalAnswers;
import dev.countersign.api.ProposalBody;
import dev.countersign.api.ProposalOffers;
import dev.countersign.api.Wait;
import dev.countersign.api.Waiters;
import dev.countersign.model.Json;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Scope;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Submission;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.Metrics;
import dev.countersign.platform.identity.Permissions;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.platform.settings.AdmissionSettings;
import dev.countersign.platform.work.WriteCombiner;
import dev.countersign.store.Database;
import dev.countersign.store.Login;
import dev.countersign.store.records.ProposalLifecycle;
import dev.countersign.store.records.Proposals;
import dev.countersign.store.records.Submissions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Takes agents' proposals and withdrawals, whether they come by HTTP or by MCP. */
public final class ProposalSubmitter implements AutoCloseable {
  /**
   * A proposal that is on disk, and so will reach an outcome.
   *
   * @param repeated whether an earlier request with the same idempotency key made it
   * @param settled the proposal once the caller's wait is over
   */
  public record Receipt(boolean repeated, CompletableFuture<Proposal> settled) {}

  private record Request(Submissions.Offer offer, Wait callerWait) {}

  private final WaitingCallers waitingCallers = new WaitingCallers();
  private final Database database;
  private final LivePolicy livePolicy;
  private final Bus bus;
  private final ProposalAnswers answers;
  private final AdmissionSettings admission;
  private final Metrics metrics;
  private final ProposalOffers offers;
  private final WriteCombiner<Request, CompletableFuture<Receipt>> combiner;

  public ProposalSubmitter(
      Database database,
      LivePolicy livePolicy,
      Bus bus,
      ProposalAnswers answers,
      AdmissionSettings admission,
      Metrics metrics,
      ProposalOffers offers) {
    this.database = database;
    this.livePolicy = livePolicy;
    this.bus = bus;
    this.answers = answers;
    this.admission = admission;
    this.metrics = metrics;
    this.offers = offers;
    this.combiner =
        new WriteCombiner<>(
            "proposer-records",
            request -> Json.write(request.offer().submission().statements()).length(),
            this::record,
            waitingCallers::worthwhileBatch);
  }

  public void start() {
    combiner.start();
  }

  /** Throws, or fails the future, with a {@link Refusal} if nothing was recorded. */
  public CompletableFuture<Receipt> propose(Agent agent, ProposalBody body, Wait wait)
      throws SQLException {
    AgentPolicy policy = Permissions.require(agent, Scope.PROPOSE, livePolicy.current().policy());
    return submit(offers.of(body, agent, policy), wait);
  }

  /** As {@link #propose}. The receipt's proposal is the job as it stands once recorded. */
  public CompletableFuture<Receipt> startJob(Agent agent, JobBody body) throws SQLException {
    AgentPolicy policy = Permissions.require(agent, Scope.PROPOSE, livePolicy.current().policy());
    Submission job = body.submit(agent, policy, offers);
    return submit(new Submissions.Offer(job, policy.limits().maxOpenProposals()), Wait.NONE);
  }

  private CompletableFuture<Receipt> submit(Submissions.Offer offer, Wait wait) {
    bus.requireLoggable(offer.submission());
    bus.requireUp();
    return combiner.submit(new Request(offer, wait)).thenCompose(receipt -> receipt);
  }

  private List<CompletableFuture<Receipt>> record(List<Request> requests) throws SQLException {
    long began = System.nanoTime();
    Set<UUID> recorded =
        database.call(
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
    bus.received(
        requests.stream()
            .map(request -> request.offer().submission())
            .filter(each -> recorded.contains(each.id()))
            .toList());
    metrics.stepTook(Login.PROPOSER.code(), System.nanoTime() - began);
    return receipts;
  }

  private Receipt receipt(Request request, Set<UUID> recorded) throws SQLException {
    Submission submission = request.offer().submission();
    Wait wait = request.callerWait();
    Waiters waiters = answers.waiters();
    if (!recorded.contains(submission.id())) {
      return new Receipt(true, waiters.await(earlier(submission), wait::isOver, wait.time()));
    }
    CompletableFuture<Proposal> settled =
        waiters.awaitNew(Proposal.received(submission), wait::isOver, wait.time());
    waitingCallers.add(settled);
    return new Receipt(false, settled);
  }

  private Proposal earlier(Submission submission) throws SQLException {
    return database
        .call(connection -> Submissions.earlier(connection, submission))
        .orElseThrow(() -> new Refusal(admission.tooManyOpen()));
  }

  /**
   * If a commit is under way this waits for it, and then refuses. Withdrawing twice is harmless.
   */
  public Proposal withdraw(Agent agent, String id) throws SQLException {
    Permissions.require(agent, Scope.PROPOSE, livePolicy.current().policy());
    UUID found = answers.find(agent, id).id();
    boolean ended =
        database.transaction(
            transaction -> {
              Proposal locked = Proposals.lock(transaction, found).orElseThrow();
              return locked.state() != State.WITHDRAWN
                  && ProposalLifecycle.end(
                      transaction, locked, State.WITHDRAWN, agent.name(), null);
            });
    Proposal withdrawn =
        database.call(connection -> Proposals.find(connection, found)).orElseThrow();
    if (ended) {
      bus.reached(withdrawn, State.WITHDRAWN, null);
    }
    return withdrawn;
  }

  @Override
  public void close() {
    combiner.close();
  }
}
