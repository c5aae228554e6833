package dev.countersign.platform.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.Limits;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Submission;
import dev.countersign.platform.Health;
import dev.countersign.platform.Metrics;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Signatures;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.avro.ProposalReceived;
import dev.countersign.store.Database;
import dev.countersign.store.Login;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Publishes what has already been recorded. Notices go through the outbox, so none is lost. A
 * pointer on {@code proposals} is sent once: if it is lost, the verifier's sweep finds the
 * proposal.
 */
public final class Bus implements AutoCloseable {
  static final Duration DELIVERY_TIMEOUT = Duration.ofSeconds(8);

  private static final Logger LOG = LoggerFactory.getLogger(Bus.class);

  /** Long enough to hand the producer every notice of a batch before the first one leaves. */
  private static final int BATCH_LINGER_MILLIS = 2;

  /**
   * How long records gather when this process runs every step, and so waits for none of them. Each
   * request costs the broker a write to disk.
   */
  private static final Duration UNHURRIED = Duration.ofMillis(40);

  /** Hears of this process's own transitions, before their messages have gone through Kafka. */
  @FunctionalInterface
  public interface Listener {
    void moved(State state, List<Submission> proposals);
  }

  /** A record whose key is its proposal's id, so that one proposal keeps to one partition. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Message(Topic topic, UUID proposalId, byte[] value) {}

  /** That a proposal's present revision has moved to {@code state}. */
  public record Move(Proposal proposal, State state, @Nullable Problem problem) {}

  /** A lone notice leaves at once, while a batch lingers so as to travel in one request. */
  private record Producers(Producer<byte[], byte[]> lone, Producer<byte[], byte[]> batches) {}

  private final KafkaSettings kafka;
  private final Health health;
  private final Metrics metrics;
  private final NoticeRelay relay;
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private volatile @Nullable Producers producers;

  public Bus(KafkaSettings kafka, Database database, Health health, Metrics metrics) {
    this.kafka = kafka;
    this.health = health;
    this.metrics = metrics;
    this.relay = new NoticeRelay(database, health, this::send);
  }

  /** Throws {@code unavailable} while Kafka is down, so that no new work is accepted. */
  public void requireUp() {
    health.require(Health.KAFKA);
  }

  /** Throws {@code too_large} for a proposal whose record the audit topic could not take. */
  public void requireLoggable(Submission submission) {
    int most = kafka.maxRecordBytes() / 2;
    if (Json.write(submission.statements()).getBytes(UTF_8).length > most) {
      throw new Refusal(
          Reason.TOO_LARGE,
          "As JSON, the statements are larger than " + Limits.describe(most) + ".",
          "Split them into smaller proposals.");
    }
  }

  /** {@code services} are those that run in this process. */
  public void start(Collection<Login> services) {
    if (services.containsAll(List.of(Login.PROPOSER, Login.VERIFIER, Login.EXECUTOR))) {
      Producer<byte[], byte[]> unhurried = producer((int) UNHURRIED.toMillis());
      producers = new Producers(unhurried, unhurried);
      relay.start(services, UNHURRIED);
    } else {
      producers = new Producers(producer(0), producer(BATCH_LINGER_MILLIS));
      relay.start(services, Duration.ZERO);
    }
  }

  /** The listener is called on the thread that made the transition, so it must be quick. */
  public void listen(Listener listener) {
    listeners.add(listener);
  }

  private void tell(State state, List<Submission> proposals) {
    listeners.forEach(listener -> listener.moved(state, proposals));
  }

  private Producer<byte[], byte[]> producer(int lingerMillis) {
    int timeout = (int) DELIVERY_TIMEOUT.toMillis();
    return KafkaClients.producer(
        kafka,
        Map.of(
            "linger.ms",
            lingerMillis,
            "max.block.ms",
            2000,
            "request.timeout.ms",
            timeout / 2,
            "delivery.timeout.ms",
            timeout));
  }

  /** Asks for a verdict on proposals that are new, or have a new revision. */
  public void received(List<Submission> proposals) {
    List<Message> pointers = new ArrayList<>();
    for (Submission proposal : proposals) {
      UUID id = proposal.id();
      metrics.reached(State.RECEIVED);
      pointers.add(
          new Message(Topic.PROPOSALS, id, Codec.encode(new ProposalReceived(id.toString()))));
    }
    tell(State.RECEIVED, proposals);
    send(pointers, index -> {});
  }

  /** Counts and logs a transition that has committed, and has its notices sent at once. */
  public void reached(Proposal proposal, State state, @Nullable Problem problem) {
    reached(List.of(new Move(proposal, state, problem)));
  }

  /** The same for several, whose notices travel together and so reach the next service together. */
  public void reached(List<Move> moves) {
    moves.forEach(this::note);
    moves.stream()
        .collect(
            Collectors.groupingBy(
                Move::state,
                Collectors.mapping(move -> move.proposal().submission(), Collectors.toList())))
        .forEach(this::tell);
    relay.wake(moves.stream().map(move -> move.proposal().id()).toList());
  }

  /** Has a proposal's queued notices sent at once. */
  public void sendNotices(UUID proposalId) {
    relay.wake(List.of(proposalId));
  }

  private void note(Move move) {
    State state = move.state();
    Problem problem = move.problem();
    metrics.reached(state);
    if (problem != null) {
      metrics.refused(problem);
      if (Database.isDiskFull(problem.sqlstate())) {
        // It was met inside the sandbox, which returns every error as a verdict.
        health.failed("A run", new SQLException("PostgreSQL's disk is full", problem.sqlstate()));
      }
    }
    LOG.atLevel(
            state == State.FAILED ? Level.WARN : state == State.APPROVED ? Level.DEBUG : Level.INFO)
        .log(
            "proposal {} is {}{}",
            move.proposal().id(),
            state.code(),
            problem == null ? "" : ": " + problem.reason());
  }

  /** Stops at the first message that the producer refuses, since each refusal may take seconds. */
  private void send(List<Message> messages, IntConsumer acknowledged) {
    Producers started = producers;
    if (started == null || !health.isUp(Health.KAFKA)) {
      return;
    }
    Producer<byte[], byte[]> producer = messages.size() == 1 ? started.lone() : started.batches();
    try {
      for (int i = 0; i < messages.size(); i++) {
        int index = i;
        Message message = messages.get(i);
        String topic = message.topic().named(kafka.topicPrefix());
        // Throws if the topic cannot be found in time, which send would only tell its callback.
        producer.partitionsFor(topic);
        producer.send(
            new ProducerRecord<>(
                topic, message.proposalId().toString().getBytes(UTF_8), message.value()),
            (sent, failure) -> {
              if (failure == null) {
                acknowledged.accept(index);
              } else {
                health.failed("Publishing to " + topic, failure);
              }
            });
      }
    } catch (KafkaException | IllegalStateException e) {
      health.failed("Publishing to Kafka", e);
    }
  }

  /**
   * Sets a record aside, less its signature. On return the broker has it; otherwise this throws.
   */
  public void deadLetter(ConsumerRecord<byte[], byte[]> record, Problem problem)
      throws InterruptedException {
    try {
      try {
        setAside(record, problem, true);
      } catch (ExecutionException e) {
        if (!(e.getCause() instanceof RecordTooLargeException)) {
          throw e;
        }
        setAside(record, problem, false);
      }
    } catch (ExecutionException e) {
      throw Failure.unreachable("Cannot publish to the dead letters: " + e.getMessage(), e);
    }
    metrics.deadLettered(problem);
    LOG.warn(
        "The record at {}-{}@{} went to the dead letters: {}",
        record.topic(),
        record.partition(),
        record.offset(),
        problem.reason());
  }

  /** A record too large to copy leaves only its place, where it can still be read. */
  private void setAside(ConsumerRecord<byte[], byte[]> record, Problem problem, boolean whole)
      throws ExecutionException, InterruptedException {
    ProducerRecord<byte[], byte[]> letter =
        new ProducerRecord<>(
            Topic.DEAD_LETTERS.named(kafka.topicPrefix()),
            whole ? record.key() : null,
            whole ? record.value() : new byte[0]);
    if (whole) {
      record.headers().headers(Signatures.KEY_HEADER).forEach(letter.headers()::add);
    }
    letter.headers().add(Signatures.REASON_HEADER, problem.reason().getBytes(UTF_8));
    letter
        .headers()
        .add(
            "countersign-message",
            (problem.message() + " " + problem.hint()).replaceAll("\\p{C}", "?").getBytes(UTF_8));
    letter
        .headers()
        .add(
            "countersign-source",
            (record.topic() + "-" + record.partition() + "@" + record.offset()).getBytes(UTF_8));
    Objects.requireNonNull(producers).lone().send(letter).get();
  }

  @Override
  public void close() {
    relay.drain();
    Producers started = producers;
    if (started != null) {
      started.batches().close(Duration.ofSeconds(1));
      started.lone().close(Duration.ofSeconds(1));
    }
    relay.close();
  }
}
