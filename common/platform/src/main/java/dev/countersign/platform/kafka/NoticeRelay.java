package dev.countersign.platform.kafka;

import dev.countersign.platform.Health;
import dev.countersign.platform.Loop;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.avro.Notice;
import dev.countersign.store.Database;
import dev.countersign.store.Login;
import dev.countersign.store.records.Notices;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;

/**
 * Copies notices from the outbox in PostgreSQL to Kafka, at least once each. A notice is deleted
 * only when Kafka has acknowledged it, and any process may send those that another left behind.
 */
final class NoticeRelay implements AutoCloseable {
  /** Longer than a producer keeps trying, so that two relays never have one notice in flight. */
  private static final Duration LEASE = Bus.DELIVERY_TIMEOUT.plusSeconds(2);

  private static final int BATCH = 1000;
  private static final int MOST_WAITING = 10_000;

  /** After this many transitions in one batch, the next batch gathers several times as long. */
  private static final int CROWD = 16;

  private static final int CROWDED_GATHERS = 5;
  private static final Duration IDLE = Duration.ofSeconds(1);
  private static final long TIDY_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** Hands records to a producer, and calls back with the index of each that Kafka acknowledges. */
  @FunctionalInterface
  interface Sender {
    void send(List<Bus.Message> messages, IntConsumer acknowledged);
  }

  private final Database database;
  private final Health health;
  private final Sender sender;
  private final BlockingQueue<UUID> moved = new LinkedBlockingQueue<>(MOST_WAITING);
  private final Queue<Notices.Unsent> acknowledged = new ConcurrentLinkedQueue<>();
  private final Loop loop;
  private Set<String> topics = Set.of();
  private Duration gather = Duration.ZERO;
  private boolean crowded;
  private long tidiedAt = System.nanoTime();

  NoticeRelay(Database database, Health health, Sender sender) {
    this.database = database;
    this.health = health;
    this.sender = sender;
    this.loop =
        new Loop("notice-relay", () -> moved.isEmpty() ? IDLE : Duration.ZERO, health, this::relay);
  }

  /**
   * Relays the topics that these services' Kafka principals may write, letting notices {@code
   * gather} first.
   */
  void start(Collection<Login> services, Duration gather) {
    this.gather = gather;
    topics =
        services.stream()
            .flatMap(service -> topicsOf(service).stream())
            .collect(Collectors.toSet());
    if (!topics.isEmpty()) {
      loop.start();
    }
  }

  private static Set<String> topicsOf(Login service) {
    return switch (service) {
      case VERIFIER, REVIEWER -> Set.of("verdicts", "approvals", "outcomes");
      case PROPOSER, EXECUTOR -> Set.of("outcomes");
      case AUDITOR, OPERATOR -> Set.of();
    };
  }

  /** Sends these proposals' notices now. Without this call they would leave a second later. */
  void wake(Collection<UUID> proposals) {
    synchronized (moved) {
      proposals.forEach(moved::offer);
    }
    loop.wake();
  }

  private void relay() throws SQLException, InterruptedException {
    if (!moved.isEmpty()) {
      Thread.sleep(gather.toMillis() * (crowded ? CROWDED_GATHERS : 1));
      sendMoved();
    }
    if (System.nanoTime() - tidiedAt > TIDY_EVERY_NANOS && health.isUp(Health.POSTGRES)) {
      tidiedAt = System.nanoTime();
      deleteAcknowledged();
      if (health.isUp(Health.KAFKA)) {
        send(database.call(connection -> Notices.claimOverdue(connection, topics, LEASE, BATCH)));
      }
    }
  }

  private void sendMoved() throws SQLException {
    List<UUID> proposals = new ArrayList<>();
    synchronized (moved) {
      moved.drainTo(proposals, BATCH / topics.size());
      crowded = proposals.size() >= CROWD && moved.isEmpty();
    }
    if (health.isUp(Health.KAFKA) && !proposals.isEmpty()) {
      send(database.call(connection -> Notices.claim(connection, proposals, topics, LEASE, BATCH)));
    }
  }

  private void send(List<Notices.Unsent> claimed) {
    List<Notices.Unsent> notices =
        claimed.stream().sorted(Comparator.comparingLong(Notices.Unsent::id)).toList();
    sender.send(
        notices.stream().map(NoticeRelay::message).toList(),
        index -> acknowledged.add(notices.get(index)));
  }

  private static Bus.Message message(Notices.Unsent notice) {
    return new Bus.Message(
        Topic.valueOf(notice.topic().toUpperCase(Locale.ROOT)),
        notice.proposalId(),
        Codec.encode(
            new Notice(
                notice.proposalId().toString(),
                notice.revision(),
                notice.state(),
                notice.idempotencyKey(),
                notice.reason())));
  }

  private void deleteAcknowledged() throws SQLException {
    List<Notices.Unsent> sent = List.copyOf(acknowledged);
    if (!sent.isEmpty()) {
      database.call(connection -> Notices.delete(connection, sent));
      sent.forEach(each -> acknowledged.remove());
    }
  }

  /** Stops the loop, and hands the producers the notices of the last transitions. */
  void drain() {
    loop.close();
    lastly(this::sendMoved);
  }

  /** Call it once the producers have closed, so that the next start repeats nothing. */
  @Override
  public void close() {
    lastly(this::deleteAcknowledged);
  }

  private void lastly(Loop.Step step) {
    try {
      if (!topics.isEmpty() && health.isUp(Health.POSTGRES)) {
        step.run();
      }
    } catch (SQLException e) {
      health.failed("notice-relay", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
