package dev.countersign.platform.work;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.RunLimits;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.Health;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.Loop;
import dev.countersign.platform.Metrics;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.platform.settings.AdmissionSettings;
import dev.countersign.store.Database;
import dev.countersign.store.Login;
import dev.countersign.store.records.Backlog;
import dev.countersign.store.records.ProposalLifecycle;
import dev.countersign.store.records.ProposalLifecycle.Lease;
import dev.countersign.store.records.Proposals;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Advances the proposals that are in one state, fairly across lanes.
 *
 * <p>A message only says where to look. A worker takes a lease in the proposal's row when its turn
 * comes, and renews it while it works, so several processes can share the work. A sweep finds the
 * proposals whose message was lost or whose lease ran out.
 */
public final class Workers implements AutoCloseable {
  private static final Duration LEASE = Duration.ofSeconds(5);
  private static final Duration RENEW_EVERY = Duration.ofSeconds(1);
  private static final Duration STALLED_AFTER = Duration.ofSeconds(1);
  private static final Duration SWEEP_EVERY = Duration.ofSeconds(1);
  private static final Duration LONGEST_DRAIN = Duration.ofSeconds(20);
  private static final int LARGEST_GROUPED_BYTES = 8 << 10;

  /** The rest stay in the database, where a later sweep finds them. */
  private static final int MOST_QUEUED = 50_000;

  /**
   * Proposals with an unfinished attempt share this lane, which runs one at a time. So the one that
   * kills its process does not use up the attempts of those that were running beside it.
   */
  private static final String INTERRUPTED_LANE = "interrupted";

  /** One service's part of the flow: the state whose proposals it advances, and how. */
  public record Stage(Login login, State state, Step step, WorkMemory memory) {}

  /**
   * A proposal's place in the queue.
   *
   * @param prompted whether a message has just named it. Only then may it join a group, and only
   *     then is its claim not flushed to disk, for a message does not come again after a crash.
   */
  private record Ticket(Backlog.Entry entry, boolean prompted) {
    boolean goesWith(Ticket other) {
      return mayGroup() && other.mayGroup() && entry.agent().equals(other.entry.agent());
    }

    private boolean mayGroup() {
      return prompted && entry.attempts() == 0 && entry.bytes() <= LARGEST_GROUPED_BYTES;
    }
  }

  private record Attempt(Backlog.Entry entry, Lease lease, long began) {}

  private final UUID workerId = UUID.randomUUID();
  private final Database database;
  private final LivePolicy livePolicy;
  private final Bus bus;
  private final Health health;
  private final Metrics metrics;
  private final Login login;

  private final State state;
  private final Step step;
  private final WorkMemory memory;
  private final Duration longestLockWait;
  private final FairQueue<Ticket> queue;
  private final Set<UUID> queued = ConcurrentHashMap.newKeySet();
  private final Map<UUID, Attempt> running = new ConcurrentHashMap<>();
  private final List<Thread> threads = new ArrayList<>();
  private final Loop sweep;
  private final Loop renewal;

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
    this.memory = stage.memory();
    this.longestLockWait = admission.lockWait();
    String name = login.code();
    this.queue =
        new FairQueue<>(
            lane -> lane.equals(INTERRUPTED_LANE) ? 1 : admission.workspaceConcurrency(),
            Ticket::goesWith);
    this.sweep = new Loop(name + "-sweep", SWEEP_EVERY, health, this::sweep);
    this.renewal = new Loop(name + "-leases", RENEW_EVERY, health, this::renew);
    for (int i = 0; i < admission.poolSize(); i++) {
      Thread thread = new Thread(this::work, name + "-" + i);
      thread.setDaemon(true);
      threads.add(thread);
    }
  }

  public void start() {
    bus.listen(
        (reached, proposals) -> {
          if (reached == state) {
            enqueue(proposals.stream().map(Backlog.Entry::fresh).toList(), true);
          }
        });
    threads.forEach(Thread::start);
    renewal.start();
    sweep.start();
  }

  /** Queues those of the ids that are due in this service's state. Any other id does nothing. */
  public void offer(Collection<UUID> ids) throws SQLException {
    if (!ids.isEmpty()) {
      enqueue(database.call(connection -> Backlog.among(connection, ids, state)), true);
    }
  }

  private void sweep() throws SQLException {
    if (health.isUp(Health.POSTGRES)) {
      enqueue(
          database.call(connection -> Backlog.stalled(connection, state, STALLED_AFTER)), false);
    }
  }

  private void renew() throws SQLException {
    Set<UUID> ids = Set.copyOf(running.keySet());
    if (!ids.isEmpty()) {
      database.call(connection -> ProposalLifecycle.renew(connection, ids, workerId, LEASE));
    }
  }

  /** Adds all at once, so that no worker starts on the first before it can see the rest. */
  private void enqueue(List<Backlog.Entry> entries, boolean prompted) {
    synchronized (queue) {
      for (Backlog.Entry entry : entries) {
        if (queued.size() < MOST_QUEUED
            && (prompted || !running.containsKey(entry.id()))
            && queued.add(entry.id())) {
          queue.add(
              entry.attempts() > 0 ? INTERRUPTED_LANE : entry.lane(), new Ticket(entry, prompted));
        }
      }
    }
  }

  private void work() {
    try {
      for (FairQueue.Turn<Ticket> turn = queue.next(null); turn != null; turn = queue.next(turn)) {
        try {
          run(claim(turn.items()));
        } catch (SQLException | RuntimeException e) {
          health.failed("Claiming work for the " + login.code(), e);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private List<Attempt> claim(List<Ticket> tickets) throws SQLException {
    List<UUID> ids = tickets.stream().map(ticket -> ticket.entry().id()).toList();
    ids.forEach(queued::remove);
    // This throws once the database has been upgraded, and so spends none of the attempts.
    livePolicy.current();
    boolean durable = !tickets.get(0).prompted();
    List<Attempt> attempts = new ArrayList<>();
    for (Lease lease :
        database.call(
            connection ->
                ProposalLifecycle.claim(connection, ids, state, workerId, LEASE, durable))) {
      Attempt attempt =
          new Attempt(
              tickets.get(ids.indexOf(lease.proposalId())).entry(), lease, System.nanoTime());
      running.put(lease.proposalId(), attempt);
      attempts.add(attempt);
    }
    attempts.sort(Comparator.comparingInt(attempt -> ids.indexOf(attempt.entry().id())));
    return attempts;
  }

  private void run(List<Attempt> attempts) throws InterruptedException {
    if (attempts.isEmpty()) {
      return;
    }
    Map<UUID, CompletionStage<Step.Ending>> stages;
    try {
      stages = advance(attempts);
    } catch (SQLException | RuntimeException | Error e) {
      // Whatever it is, the leases must not be renewed for ever.
      attempts.forEach(attempt -> finish(attempt, null, e));
      return;
    }
    List<Attempt> leftOut = new ArrayList<>();
    for (Attempt attempt : attempts) {
      CompletionStage<Step.Ending> stage = stages.get(attempt.entry().id());
      if (stage == null) {
        leftOut.add(0, attempt);
      } else {
        stage.whenComplete((ending, failure) -> finish(attempt, ending, failure));
      }
    }
    leftOut.forEach(attempt -> release(attempt, false, Duration.ZERO, attempt.lease().lockWait()));
    synchronized (queue) {
      leftOut.stream()
          .map(Attempt::entry)
          .filter(entry -> queued.add(entry.id()))
          .forEach(entry -> queue.addFirst(entry.lane(), new Ticket(entry, false)));
    }
  }

  /** An effect's size is known only once it has run, so a large one runs again with more memory. */
  private Map<UUID, CompletionStage<Step.Ending>> advance(List<Attempt> attempts)
      throws SQLException, InterruptedException {
    Backlog.Entry first = attempts.get(0).entry();
    long input = WorkMemory.forStatements(first.bytes());
    if (first.undoes()) {
      input +=
          WorkMemory.forUndoing(
              database.call(connection -> Backlog.undoneBytes(connection, first.id())));
    }
    long effect = 0;
    while (true) {
      WorkMemory.Grant grant = memory.grant(input, effect);
      List<CompletableFuture<?>> unfinished = new ArrayList<>();
      try {
        Map<UUID, CompletionStage<Step.Ending>> stages = advance(attempts, grant.limits());
        stages.values().forEach(stage -> unfinished.add(stage.toCompletableFuture()));
        return stages;
      } catch (RunLimits.NeedsMemory needed) {
        if (attempts.size() > 1) {
          return Map.of();
        }
        effect = needed.bytes();
      } finally {
        CompletableFuture.allOf(unfinished.toArray(CompletableFuture<?>[]::new))
            .whenComplete((done, failure) -> grant.reservation().close());
      }
    }
  }

  private Map<UUID, CompletionStage<Step.Ending>> advance(List<Attempt> attempts, RunLimits limits)
      throws SQLException, InterruptedException {
    Lease first = attempts.get(0).lease();
    List<UUID> ids = attempts.stream().map(attempt -> attempt.entry().id()).toList();
    List<Proposal> proposals =
        database.call(connection -> Proposals.load(connection, ids)).stream()
            .filter(proposal -> proposal.state() == state)
            .sorted(Comparator.comparingInt(proposal -> ids.indexOf(proposal.id())))
            .toList();
    if (proposals.isEmpty()) {
      return Map.of();
    }
    if (attempts.size() > 1) {
      return step.advanceTogether(proposals, limits);
    }
    return Map.of(
        first.proposalId(),
        first.attempt() > Retries.MOST_ATTEMPTS
            ? giveUp(proposals.get(0))
            : step.advance(
                proposals.get(0), first.lockWait().compareTo(longestLockWait) < 0, limits));
  }

  private CompletionStage<Step.Ending> giveUp(Proposal proposal) throws SQLException {
    Problem problem =
        Problem.of(
            Reason.TOO_MANY_ATTEMPTS,
            "The "
                + login.code()
                + " could not finish this proposal in "
                + Retries.MOST_ATTEMPTS
                + " attempts. Nothing was written.",
            "Ask the operator to search the log for the proposal's id, then propose it again with a new idempotency_key.");
    if (database.call(
        connection -> ProposalLifecycle.end(connection, proposal, State.FAILED, null, problem))) {
      bus.reached(proposal, State.FAILED, problem);
    }
    return CompletableFuture.completedStage(Step.Ending.MOVED);
  }

  private void finish(Attempt attempt, Step.@Nullable Ending ending, @Nullable Throwable failure) {
    Lease lease = attempt.lease();
    Duration took = Duration.ofNanos(System.nanoTime() - attempt.began());
    metrics.stepTook(login.code(), took.toNanos());
    if (failure != null) {
      Throwable cause =
          failure instanceof CompletionException && failure.getCause() != null
              ? failure.getCause()
              : failure;
      health.failed("proposal " + lease.proposalId(), cause);
      // A lack of connections or of disk is not the proposal's fault, and spends no attempt.
      boolean blameless =
          cause instanceof SQLTransientConnectionException
              || (cause instanceof SQLException sql && Database.isDiskFull(sql.getSQLState()));
      release(attempt, !blameless, Retries.afterFailure(lease.attempt()), Duration.ZERO);
    } else if (ending == Step.Ending.BLOCKED) {
      Duration waited = lease.lockWait().plus(took);
      Duration pause = Retries.afterLock(waited, ThreadLocalRandom.current());
      retry(attempt, pause, waited.plus(pause));
    } else if (ending == Step.Ending.YIELDED) {
      retry(attempt, Duration.ZERO, lease.lockWait());
    } else if (ending == Step.Ending.DEFERRED) {
      retry(attempt, Retries.SHORT_PAUSE, lease.lockWait());
    } else {
      running.remove(lease.proposalId(), attempt);
    }
  }

  /** The sweep would find it too, but up to a second later. */
  private void retry(Attempt attempt, Duration pause, Duration lockWait) {
    if (release(attempt, false, pause, lockWait)) {
      CompletableFuture.delayedExecutor(pause.toMillis() + 1, TimeUnit.MILLISECONDS, Runnable::run)
          .execute(() -> enqueue(List.of(attempt.entry()), false));
    }
  }

  /** If this fails the lease runs out by itself, and the attempt stays counted. */
  private boolean release(Attempt attempt, boolean failed, Duration pause, Duration lockWait) {
    running.remove(attempt.lease().proposalId(), attempt);
    try {
      return database.call(
          connection ->
              ProposalLifecycle.release(connection, attempt.lease(), failed, pause, lockWait));
    } catch (SQLException e) {
      health.failed("Releasing a lease", e);
      return false;
    }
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
    renewal.close();
  }
}
