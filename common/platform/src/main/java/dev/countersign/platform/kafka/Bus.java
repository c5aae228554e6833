package dev.countersign.platform.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.countersign.model.Failure;
import dev.countersign.model.Problem;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.Health;
import dev.countersign.platform.Loop;
import dev.countersign.platform.Metrics;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Signatures;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.avro.Notice;
import dev.countersign.schemas.avro.ProposalReceived;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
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

  /** Long enough to hand the producer every notice of a batch before the first one leaves. */
  private static final int BATCH_LINGER_MILLIS = 2;

  private static final int MOST_UNSENT = 20_000;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Unsent(Topic topic, UUID id, byte[] value) {}

  /** That a proposal's present revision has moved to {@code state}. */
  public record Move(Proposal proposal, State state, @Nullable Problem problem) {}

  /** A lone notice leaves at once, while a batch lingers so as to travel in one request. */
  private record Producers(Producer<byte[], byte[]> lone, Producer<byte[], byte[]> batches) {}

  private final BlockingQueue<Unsent> unsent = new LinkedBlockingQueue<>(MOST_UNSENT);
  private final Loop resending = new Loop("resend", Duration.ofSeconds(2), this::resend);
  private final KafkaSettings kafka;
  private final Health health;
  private final Metrics metrics;
  private volatile @Nullable Producers producers;

  public Bus(KafkaSettings kafka, Health health, Metrics metrics) {
    this.kafka = kafka;
    this.health = health;
    this.metrics = metrics;
  }

  /** Throws {@code unavailable} while Kafka is down, so that no new work is accepted. */
  public void requireUp() {
    health.require(Health.KAFKA);
  }

  public void start() {
    producers = new Producers(producer(0), producer(BATCH_LINGER_MILLIS));
    resending.start();
  }

  private Producer<byte[], byte[]> producer(int lingerMillis) {
    return KafkaClients.producer(
        kafka,
        Map.of(
            "linger.ms", lingerMillis,
            "max.block.ms", 2000,
            "request.timeout.ms", 10_000,
            "delivery.timeout.ms", 20_000));
  }

  /** Asks for a verdict on proposals that are new, or have a new revision. */
  public void received(Collection<UUID> ids) {
    List<Unsent> notices = new ArrayList<>();
    for (UUID id : ids) {
      metrics.reached(State.RECEIVED);
      notices.add(
          new Unsent(Topic.PROPOSALS, id, Codec.encode(new ProposalReceived(id.toString()))));
    }
    send(notices);
  }

  /** Announces a verifier's verdicts, on {@code verdicts} and wherever each state belongs. */
  public void verdicts(List<Move> moves) {
    reached(moves);
    send(
        moves.stream()
            .filter(move -> move.state() != State.AWAITING_REVIEW)
            .map(move -> notice(Topic.VERDICTS, move))
            .toList());
  }

  /** Announces that the proposal's present revision has moved to {@code state}. */
  public void reached(Proposal proposal, State state, @Nullable Problem problem) {
    reached(List.of(new Move(proposal, state, problem)));
  }

  /** Announces moves together, so that the next service meets them together. */
  public void reached(List<Move> moves) {
    moves.forEach(this::note);
    send(moves.stream().map(move -> notice(topicOf(move.state()), move)).toList());
  }

  private void note(Move move) {
    State state = move.state();
    Problem problem = move.problem();
    metrics.reached(state);
    if (problem != null) {
      metrics.refused(problem);
    }
    LOG.atLevel(
            state == State.FAILED ? Level.WARN : state == State.APPROVED ? Level.DEBUG : Level.INFO)
        .log(
            "proposal {} is {}{}",
            move.proposal().id(),
            state.code(),
            problem == null ? "" : ": " + problem.reason());
  }

  /** Says again where a proposal stands, if it has had a verdict. */
  public void repeat(Proposal proposal) {
    State state = proposal.state();
    if (state != State.RECEIVED) {
      Topic topic = state.isFinal() ? Topic.OUTCOMES : Topic.VERDICTS;
      send(List.of(notice(topic, new Move(proposal, state, proposal.problem()))));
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

  private static Unsent notice(Topic topic, Move move) {
    Proposal proposal = move.proposal();
    Problem problem = move.problem();
    return new Unsent(
        topic,
        proposal.id(),
        Codec.encode(
            new Notice(
                proposal.id().toString(),
                proposal.revision(),
                move.state().code(),
                proposal.submission().idempotencyKey(),
                problem == null ? null : problem.reason())));
  }

  /** Notices sent together share a partition, and so one write to disk. */
  private void send(List<Unsent> notices) {
    Producers started = producers;
    int chosen = ThreadLocalRandom.current().nextInt();
    for (Unsent notice : notices) {
      if (started == null || !health.isUp(Health.KAFKA)) {
        keep(notice);
        continue;
      }
      Producer<byte[], byte[]> producer = notices.size() == 1 ? started.lone() : started.batches();
      String name = notice.topic().named(kafka.topicPrefix());
      try {
        producer.send(
            new ProducerRecord<>(
                name,
                Math.floorMod(chosen, producer.partitionsFor(name).size()),
                notice.id().toString().getBytes(UTF_8),
                notice.value()),
            (sent, failure) -> {
              if (failure != null) {
                failed(notice, failure);
              }
            });
      } catch (KafkaException | IllegalStateException e) {
        failed(notice, e);
      }
    }
  }

  private void failed(Unsent notice, Exception failure) {
    if (failure instanceof RetriableException) {
      keep(notice);
    } else {
      LOG.warn(
          "proposal {} is recorded, but its notice on {} was not sent: {}",
          notice.id(),
          notice.topic().named(kafka.topicPrefix()),
          failure.getMessage());
    }
  }

  private void keep(Unsent notice) {
    if (!unsent.offer(notice)) {
      LOG.debug("proposal {} is recorded, but its notice was dropped", notice.id());
    }
  }

  private void resend() {
    List<Unsent> waiting = new ArrayList<>();
    if (health.isUp(Health.KAFKA) && unsent.drainTo(waiting) > 0) {
      LOG.info("Sending again the notices that Kafka did not take: {}", waiting.size());
      send(waiting);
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
    resending.stop();
    Producers started = producers;
    if (started != null) {
      started.batches().close(Duration.ofSeconds(1));
      started.lone().close(Duration.ofSeconds(1));
    }
  }
}
