package dev.countersign.platform.work;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.Health;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.Loop;
import dev.countersign.platform.Metrics;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.platform.settings.AdmissionSettings;
import dev.countersign.sandbox.CommitGroup;
import dev.countersign.store.Database;
import dev.countersign.store.Login;
import dev.countersign.store.records.Backlog;
import dev.countersign.store.records.Proposals;
import dev.countersign.store.records.Transitions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Advances the proposals that are in one state, fairly across lanes.
 *
 * <p>A message only says where to look: the rows decide. Whatever is lost, to a crash, a missing
 * message or a failed step, is still in that state, and the sweep takes it up again.
 */
public final class Workers implements AutoCloseable {
  /** After this many attempts by the sweep, a proposal ends as failed. */
  public static final int MOST_ATTEMPTS = 10;

  private static final Duration STALLED_AFTER = Duration.ofSeconds(2);
  private static final Duration SWEEP_EVERY = Duration.ofSeconds(1);
  private static final Duration LONGEST_DRAIN = Duration.ofSeconds(20);

  /** A larger proposal waits as an id, and is read when its turn comes. */
  private static final int LARGEST_HELD_BYTES = 8 << 10;

  /** One service's work on one proposal. */
  @FunctionalInterface
  public interface Step {
    /**
     * The lane's slot is free again on return, and the proposal is not taken up again until the
     * stage completes.
     *
     * @param attempt 0 when a message prompted it, and from 1 when the sweep did
     */
    CompletionStage<?> advance(Proposal proposal, int attempt)
        throws SQLException, InterruptedException;

    /**
     * Advances what it can of several small proposals at once. Those that it leaves out are then
     * advanced alone.
     */
    default Map<UUID, CompletionStage<?>> advanceTogether(List<Proposal> proposals)
        throws SQLException {
      return Map.of();
    }
  }

  /** A service, the state of the proposals that it takes, and what it does to each. */
  public record Stage(Login login, State state, Step step) {}

  public static final CompletionStage<?> DONE = CompletableFuture.completedStage(true);

  private sealed interface Ticket {
    UUID id();
  }

  private record Held(UUID id, Proposal proposal, boolean alone) implements Ticket {}

  private record Unread(UUID id) implements Ticket {}

  private record Stalled(UUID id, Backlog.Entry entry) implements Ticket {}

  private final Database database;
  private final LivePolicy livePolicy;
  private final Bus bus;
  private final Health health;
  private final Metrics metrics;
  private final Login login;
  private final State state;
  private final Step step;
  private final FairQueue<Ticket> queue;
  private final Set<UUID> inHand = ConcurrentHashMap.newKeySet();
  private final Set<UUID> unsure = ConcurrentHashMap.newKeySet();
  private final List<Thread> threads = new ArrayList<>();
  private final Loop sweep;

  public Workers(
      Stage stage,
      Database database,
      LivePolicy livePolicy,
      Bus bus,
      AdmissionSettings admission,
      Health health,
      Metrics metrics) {
    this.database = database;
    this.livePolicy = livePolicy;
    this.bus = bus;
    this.health = health;
    this.metrics = metrics;
    this.login = stage.login();
    this.state = stage.state();
    this.step = stage.step();
    this.queue = new FairQueue<>(admission.workspaceConcurrency(), Workers::goTogether);
    this.sweep = new Loop(login.code() + "-sweep", SWEEP_EVERY, this::sweep);
    for (int i = 0; i < admission.poolSize(); i++) {
      Thread thread = new Thread(this::work, login.code() + "-" + i);
      thread.setDaemon(true);
      threads.add(thread);
    }
  }

  public void start() {
    threads.forEach(Thread::start);
    sweep.start();
  }

  /** Queues those of the ids that are in this service's state. Any other id does nothing. */
  public void offer(Collection<UUID> ids) throws SQLException {
    Set<UUID> unknown = new HashSet<>(ids);
    unknown.removeIf(inHand::contains);
    if (unknown.isEmpty()) {
      return;
    }
    List<Proposal> small =
        new ArrayList<>(
            database.call(
                connection -> Proposals.loadSmall(connection, unknown, state, LARGEST_HELD_BYTES)));
    small.sort(Comparator.comparing(proposal -> proposal.submission().at()));
    // All at once, so that no worker starts on the first before it can see the rest.
    synchronized (queue) {
      for (Proposal proposal : small) {
        unknown.remove(proposal.id());
        enqueue(proposal.agent().lane().key(), new Held(proposal.id(), proposal, false));
      }
    }
    if (!unknown.isEmpty()) {
      database
          .call(connection -> Backlog.among(connection, unknown, state))
          .forEach(entry -> enqueue(entry.lane(), new Unread(entry.id())));
    }
  }

  private void sweep() throws SQLException {
    if (!health.isUp(Health.POSTGRES)) {
      return;
    }
    settleUnsure();
    database
        .call(connection -> Backlog.stalled(connection, state, STALLED_AFTER))
        .forEach(entry -> enqueue(entry.lane(), new Stalled(entry.id(), entry)));
  }

  /** A step that lost its connection may have taken effect, and then nobody has announced it. */
  private void settleUnsure() throws SQLException {
    Set<UUID> ids = Set.copyOf(unsure);
    if (!ids.isEmpty()) {
      database.call(connection -> Proposals.load(connection, ids)).stream()
          .filter(proposal -> proposal.state().isFinal() || state == State.RECEIVED)
          .forEach(bus::repeat);
      unsure.removeAll(ids);
    }
  }

  private void enqueue(String lane, Ticket ticket) {
    if (inHand.add(ticket.id())) {
      queue.add(lane, ticket);
    }
  }

  private static boolean goTogether(Ticket one, Ticket other) {
    return one instanceof Held first
        && other instanceof Held second
        && !first.alone()
        && !second.alone()
        && CommitGroup.suits(first.proposal(), second.proposal());
  }

  private void work() {
    try {
      for (FairQueue.Turn<Ticket> turn = queue.next(null); turn != null; turn = queue.next(turn)) {
        long began = System.nanoTime();
        List<Ticket> tickets = turn.items();
        try {
          if (tickets.size() == 1) {
            follow(tickets.get(0).id(), take(tickets.get(0)), began);
          } else {
            takeTogether(turn, began);
          }
        } catch (SQLException | RuntimeException | StackOverflowError | OutOfMemoryError e) {
          tickets.forEach(ticket -> follow(ticket.id(), CompletableFuture.failedStage(e), began));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void takeTogether(FairQueue.Turn<Ticket> turn, long began) throws SQLException {
    List<Proposal> proposals =
        turn.items().stream().map(ticket -> ((Held) ticket).proposal()).toList();
    Map<UUID, CompletionStage<?>> advanced = step.advanceTogether(proposals);
    for (int i = proposals.size() - 1; i >= 0; i--) {
      Proposal proposal = proposals.get(i);
      CompletionStage<?> stage = advanced.get(proposal.id());
      if (stage == null) {
        queue.addFirst(turn.lane(), new Held(proposal.id(), proposal, true));
      } else {
        follow(proposal.id(), stage, began);
      }
    }
  }

  private void follow(UUID id, CompletionStage<?> stage, long began) {
    stage.whenComplete(
        (result, failure) -> {
          inHand.remove(id);
          metrics.stepTook(login.code(), System.nanoTime() - began);
          if (failure != null) {
            unsure.add(id);
            Loop.report(
                "proposal " + id,
                failure instanceof CompletionException && failure.getCause() != null
                    ? failure.getCause()
                    : failure);
          }
        });
  }

  private CompletionStage<?> take(Ticket ticket) throws SQLException, InterruptedException {
    if (ticket instanceof Held held) {
      return step.advance(held.proposal(), 0);
    }
    // This throws once the database has been upgraded, and so spends none of the attempts.
    livePolicy.current();
    Optional<Integer> attempt =
        ticket instanceof Stalled stalled
            ? database.call(connection -> Backlog.claim(connection, stalled.entry()))
            : Optional.of(0);
    Proposal proposal =
        attempt.isEmpty()
            ? null
            : database
                .call(connection -> Proposals.find(connection, ticket.id()))
                .filter(found -> found.state() == state)
                .orElse(null);
    if (proposal == null) {
      return DONE;
    }
    if (attempt.get() <= MOST_ATTEMPTS) {
      return step.advance(proposal, attempt.get());
    }
    Problem problem =
        Problem.of(
            Reason.TOO_MANY_ATTEMPTS,
            "The "
                + login.code()
                + " could not finish this proposal in "
                + MOST_ATTEMPTS
                + " attempts. Nothing was written.",
            "Ask the operator to search the log for the proposal's id, then propose it again with a new idempotency_key.");
    if (database.call(
        connection -> Transitions.end(connection, proposal, State.FAILED, null, problem))) {
      bus.reached(proposal, State.FAILED, problem);
    }
    return DONE;
  }

  /** Finishes the proposals that are running. Those that wait stay recorded, for the next sweep. */
  @Override
  public void close() {
    sweep.close();
    queue.close();
    long deadline = System.nanoTime() + LONGEST_DRAIN.toNanos();
    try {
      for (Thread thread : threads) {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
