package dev.countersign.api;

import dev.countersign.model.Coded;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.Health;
import dev.countersign.platform.Loop;
import dev.countersign.platform.kafka.Inbox;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.UnreadableException;
import dev.countersign.schemas.avro.Notice;
import dev.countersign.store.Database;
import dev.countersign.store.records.Proposals;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers callers who wait for a proposal to move, without a thread each. A notice wakes them, and
 * the rows say whether it was true. Should a notice be lost, everyone is looked up once a second.
 */
public final class Waiters implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Waiters.class);
  private static final Duration TICK = Duration.ofMillis(100);
  private static final Duration IDLE = Duration.ofMinutes(1);
  private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final class Waiter {
    final Predicate<State> enough;
    final long deadline;
    final CompletableFuture<Proposal> answer = new CompletableFuture<>();
    volatile Proposal latest;
    volatile long checkAt;

    Waiter(Proposal proposal, Predicate<State> enough, Duration wait, long firstCheckNanos) {
      this.latest = proposal;
      this.enough = enough;
      this.deadline = System.nanoTime() + wait.toNanos();
      this.checkAt = System.nanoTime() + firstCheckNanos;
    }
  }

  private final Database database;
  private final KafkaSettings kafka;
  private final Map<UUID, List<Waiter>> waiting = new ConcurrentHashMap<>();
  private final Queue<UUID> woken = new ConcurrentLinkedQueue<>();
  private final Loop listener;
  private final Loop timer;
  private @Nullable Consumer<byte[], byte[]> consumer;
  private volatile boolean ticking;
  private volatile boolean closed;

  public Waiters(Database database, KafkaSettings kafka, Health health) {
    this.database = database;
    this.kafka = kafka;
    this.listener = new Loop("waiters-notices", Duration.ZERO, health, this::listen);
    this.timer = new Loop("waiters", this::pause, health, this::tick);
  }

  public void start() {
    consumer =
        KafkaClients.consumer(
            kafka,
            Map.of("auto.offset.reset", "latest", "fetch.max.wait.ms", Inbox.FETCH_WAIT_MILLIS));
    listener.start();
    timer.start();
  }

  /**
   * Completes with the proposal once its state is {@code enough}, or as it stands when the time is
   * up. It never fails. It completes on a thread of this class, so what follows must be quick.
   */
  public CompletableFuture<Proposal> await(
      Proposal proposal, Predicate<State> enough, Duration wait) {
    return register(proposal, enough, wait, 0);
  }

  /** As {@link #await}, for a proposal whose first notice cannot have been published yet. */
  public CompletableFuture<Proposal> awaitNew(
      Proposal proposal, Predicate<State> enough, Duration wait) {
    return register(proposal, enough, wait, RECHECK_NANOS);
  }

  private CompletableFuture<Proposal> register(
      Proposal proposal, Predicate<State> enough, Duration wait, long firstCheckNanos) {
    if (wait.isZero() || enough.test(proposal.state()) || closed) {
      return CompletableFuture.completedFuture(proposal);
    }
    Waiter waiter = new Waiter(proposal, enough, wait, firstCheckNanos);

    waiting.merge(
        proposal.id(),
        List.of(waiter),
        (before, added) -> Stream.concat(before.stream(), added.stream()).toList());
    if (!ticking) {
      timer.wake();
    }
    return waiter.answer;
  }

  /** Has the rows looked up for those callers to whom {@code state} would be an answer. */
  public void moved(State state, List<UUID> ids) {
    List<UUID> awaited =
        ids.stream()
            .filter(
                id ->
                    waiting.getOrDefault(id, List.of()).stream()
                        .anyMatch(waiter -> waiter.enough.test(state)))
            .toList();
    if (woken.addAll(awaited)) {
      timer.wake();
    }
  }

  private Duration pause() {
    // Cleared first, so that a caller who registers meanwhile wakes the timer.
    ticking = false;
    ticking = !waiting.isEmpty();
    return ticking ? TICK : IDLE;
  }

  private void listen() {
    Consumer<byte[], byte[]> notices = Objects.requireNonNull(consumer);
    if (notices.assignment().isEmpty()) {
      List<TopicPartition> partitions = new ArrayList<>();
      for (Topic topic : List.of(Topic.VERDICTS, Topic.OUTCOMES)) {
        notices
            .partitionsFor(topic.named(kafka.topicPrefix()))
            .forEach(each -> partitions.add(new TopicPartition(each.topic(), each.partition())));
      }
      notices.assign(partitions);
    }
    for (ConsumerRecord<byte[], byte[]> record : KafkaClients.poll(notices, IDLE)) {
      try {
        Notice notice = Codec.notice(record.value());
        moved(
            Coded.of(State.class, notice.getState()),
            List.of(UUID.fromString(notice.getProposalId())));
      } catch (UnreadableException | IllegalArgumentException e) {
        LOG.debug(
            "The record at {}@{} is not a notice, so it wakes nobody",
            record.topic(),
            record.offset());
      }
    }
  }

  private void tick() throws SQLException {
    long now = System.nanoTime();
    Set<UUID> due = new HashSet<>();
    for (UUID id = woken.poll(); id != null; id = woken.poll()) {
      due.add(id);
    }
    waiting.forEach(
        (id, waiters) ->
            waiters.stream()
                .filter(waiter -> now - waiter.checkAt >= 0 || now - waiter.deadline >= 0)
                .forEach(
                    waiter -> {
                      waiter.checkAt = now + RECHECK_NANOS;
                      due.add(id);
                    }));
    try {
      check(due);
    } finally {
      due.forEach(id -> release(id, waiter -> now - waiter.deadline >= 0));
    }
  }

  private void check(Set<UUID> ids) throws SQLException {
    if (ids.isEmpty()) {
      return;
    }
    for (Proposal proposal : database.call(connection -> Proposals.load(connection, ids))) {
      for (Waiter waiter : waiting.getOrDefault(proposal.id(), List.of())) {
        waiter.latest = proposal;
        if (waiter.enough.test(proposal.state())) {
          waiter.answer.complete(proposal);
        }
      }
      release(proposal.id(), waiter -> false);
    }
  }

  /** Answers those that are {@code over}, and forgets everyone who has been answered. */
  private void release(UUID id, Predicate<Waiter> over) {
    waiting.getOrDefault(id, List.of()).stream()
        .filter(over)
        .forEach(waiter -> waiter.answer.complete(waiter.latest));
    waiting.computeIfPresent(
        id,
        (key, waiters) -> {
          List<Waiter> left = waiters.stream().filter(waiter -> !waiter.answer.isDone()).toList();
          return left.isEmpty() ? null : left;
        });
  }

  /** Everyone who waits is answered with the proposal as it stands. */
  @Override
  public void close() {
    closed = true;
    timer.close();
    listener.stop();
    if (consumer != null) {
      consumer.wakeup();
    }
    listener.close();
    waiting.keySet().forEach(id -> release(id, waiter -> true));
    if (consumer != null) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }
}
