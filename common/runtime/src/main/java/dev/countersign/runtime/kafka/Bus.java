package dev.countersign.runtime.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.countersign.rules.Failure;
import dev.countersign.rules.Problem;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.rules.proposal.State;
import dev.countersign.runtime.Health;
import dev.countersign.runtime.Loop;
import dev.countersign.runtime.Metrics;
import dev.countersign.runtime.settings.KafkaSettings;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Signatures;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.avro.Notice;
import dev.countersign.schemas.avro.ProposalReceived;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Publishes what has already been recorded. Nothing waits for a notice to arrive, and one that is
 * lost only delays its proposal until the next sweep.
 */
public final class Bus implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Bus.class);

  /** Notices sent this close together share a partition, and so a batch and a write to disk. */
  private static final long PARTITION_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private static final int MOST_UNSENT = 20_000;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Unsent(Topic topic, UUID id, byte[] value) {}

  private final Queue<Unsent> unsent = new LinkedBlockingQueue<>(MOST_UNSENT);
  private final Loop resending = new Loop("resend", Duration.ofSeconds(2), this::resend);
  private final KafkaSettings kafka;
  private final Health health;
  private final Metrics metrics;
  private volatile @Nullable Producer<byte[], byte[]> producer;

  public Bus(KafkaSettings kafka, Health health, Metrics metrics) {
    this.kafka = kafka;
    this.health = health;
    this.metrics = metrics;
  }

  public void start() {
    producer =
        KafkaClients.producer(
            kafka,
            Map.of(
                "max.block.ms", 2000, "request.timeout.ms", 10_000, "delivery.timeout.ms", 20_000));
    resending.start();
  }

  /** Asks for a verdict on proposals that are new, or have a new revision. */
  public void received(Collection<UUID> ids) {
    for (UUID id : ids) {
      metrics.reached(State.RECEIVED);
      send(Topic.PROPOSALS, id, Codec.encode(new ProposalReceived(id.toString())));
    }
  }

  /** Announces a verifier's verdict, on {@code verdicts} and wherever its state belongs. */
  public void verdict(Proposal proposal, State state, @Nullable Problem problem) {
    reached(proposal, state, problem);
    if (state != State.AWAITING_REVIEW) {
      send(Topic.VERDICTS, proposal.id(), notice(proposal, state, problem));
    }
  }

  /** Announces that the proposal's present revision has moved to {@code state}. */
  public void reached(Proposal proposal, State state, @Nullable Problem problem) {

    metrics.reached(state);
    if (problem != null) {
      metrics.refused(problem);
    }
    LOG.atLevel(
            state == State.FAILED ? Level.WARN : state == State.APPROVED ? Level.DEBUG : Level.INFO)
        .log(
            "proposal {} is {}{}",
            proposal.id(),
            state.code(),
            problem == null ? "" : ": " + problem.reason());
    send(topicOf(state), proposal.id(), notice(proposal, state, problem));
  }

  /** Says again where a proposal stands, if it has had a verdict. */
  public void repeat(Proposal proposal) {
    State state = proposal.state();
    if (state != State.RECEIVED) {
      send(
          state.isFinal() ? Topic.OUTCOMES : Topic.VERDICTS,
          proposal.id(),
          notice(proposal, state, proposal.problem()));
    }
  }

  private static Topic topicOf(State state) {
    return switch (state) {
      case RECEIVED ->
          throw new IllegalArgumentException("a new revision is announced by received()");
      case AWAITING_REVIEW -> Topic.VERDICTS;
      case APPROVED -> Topic.APPROVALS;
      case COMMITTED, REJECTED, DECLINED, WITHDRAWN, EXPIRED, FAILED -> Topic.OUTCOMES;
    };
  }

  private static byte[] notice(Proposal proposal, State state, @Nullable Problem problem) {
    return Codec.encode(
        new Notice(
            proposal.id().toString(),
            proposal.revision(),
            state.code(),
            proposal.submission().idempotencyKey(),
            problem == null ? null : problem.reason()));
  }

  private void send(Topic topic, UUID id, byte[] value) {
    if (!health.isUp(Health.KAFKA)) {
      keep(topic, id, value);
      return;
    }
    String name = topic.named(kafka.topicPrefix());
    try {
      Producer<byte[], byte[]> started = Objects.requireNonNull(producer);
      int partition =
          Math.floorMod(
              System.nanoTime() / PARTITION_TURN_NANOS, started.partitionsFor(name).size());
      started.send(
          new ProducerRecord<>(name, partition, id.toString().getBytes(UTF_8), value),
          (sent, failure) -> {
            if (failure != null) {
              failed(new Unsent(topic, id, value), failure);
            }
          });
    } catch (KafkaException | IllegalStateException e) {
      failed(new Unsent(topic, id, value), e);
    }
  }

  private void failed(Unsent notice, Exception failure) {
    if (failure instanceof RetriableException) {
      keep(notice.topic(), notice.id(), notice.value());
    } else {
      LOG.warn(
          "proposal {} is recorded, but its notice on {} was not sent: {}",
          notice.id(),
          notice.topic().named(kafka.topicPrefix()),
          failure.getMessage());
    }
  }

  private void keep(Topic topic, UUID id, byte[] value) {
    if (!unsent.offer(new Unsent(topic, id, value))) {
      LOG.debug("proposal {} is recorded, but its notice was dropped", id);
    }
  }

  private void resend() {
    int waiting = health.isUp(Health.KAFKA) ? unsent.size() : 0;
    if (waiting > 0) {
      LOG.info("Sending again the notices that Kafka did not take: {}", waiting);
    }
    for (; waiting > 0; waiting--) {
      Unsent notice = unsent.remove();
      send(notice.topic(), notice.id(), notice.value());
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
    Objects.requireNonNull(producer).send(letter).get();
  }

  @Override
  public void close() {
    resending.stop();
    Producer<byte[], byte[]> started = producer;
    if (started != null) {
      started.close(Duration.ofSeconds(2));
    }
  }
}
