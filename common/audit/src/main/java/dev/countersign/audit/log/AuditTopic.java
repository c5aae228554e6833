package dev.countersign.audit.log;

import dev.countersign.audit.chain.Chain;
import dev.countersign.audit.chain.Checkpoint;
import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.Link;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.model.Failure;
import dev.countersign.platform.kafka.Topics;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.UnreadableException;
import java.io.Reader;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Reads the log from Kafka, committed records only, in no consumer group. The chain is on one
 * topic. Where an event there has no record, that is on a second, compacted topic.
 */
public record AuditTopic(KafkaSettings kafka, AuditLog.Progress progress) implements AuditLog {
  private static final Duration VISIBLE_WITHIN = Duration.ofSeconds(5);
  private static final int FIRST_LOOK_BACK = 64;

  /** A signed event and where it is on the topic. */
  public record Place(Link link, long offset) {
    public static final Place START = new Place(Link.START, -1);
  }

  public AuditTopic(KafkaSettings kafka) {
    this(kafka, Progress.NONE);
  }

  public String name() {
    return Topic.AUDIT.named(kafka.topicPrefix());
  }

  public TopicPartition partition() {
    return new TopicPartition(name(), 0);
  }

  public TopicPartition recordsPartition() {
    return new TopicPartition(Topic.AUDIT_RECORDS.named(kafka.topicPrefix()), 0);
  }

  @Override
  public Extent read(TrustedKeys keys, Reader reader, Consumer<Flaw> flaws) {
    return readAfter(Place.START, readableEnd(), keys, reader, flaws);
  }

  /** Reads what follows a place, up to but not including the offset {@code end}. */
  public Extent readAfter(
      Place from, long end, TrustedKeys keys, Reader reader, Consumer<Flaw> flaws) {
    try (RecordJoin join = join(from, end, keys, reader, flaws)) {
      return readChain(from, end, keys, join, flaws);
    }
  }

  /** Reads the chain's own topic alone, so an erasable event comes without its record. */
  public Extent readChain(
      Place from, long end, TrustedKeys keys, Reader reader, Consumer<Flaw> flaws) {
    TopicChain chain = new TopicChain(from, keys, reader);
    try {
      scan(from.offset() + 1, end, reader, r -> chain.accept(r.offset(), decode(r).orElse(null)));
    } catch (Failure broken) {
      chain.end(flaws);
      throw broken;
    }
    return chain.end(flaws);
  }

  /**
   * Those of the events whose records are on the chain's own topic, where they cannot be erased.
   */
  public Ranges inline(Ranges seqs) {
    Ranges inline = new Ranges();
    readUnchecked(
        Place.START,
        readableEnd(),
        event -> {
          if (event.record() != null && seqs.contains(event.seq())) {
            inline.add(event.seq());
          }
        });
    return inline;
  }

  /** Whether the topic has that event, at that offset or, since a migration, at another. */
  public boolean holds(Place place) {
    if (has(place)) {
      return true;
    }
    Set<Link> found = new HashSet<>();
    readUnchecked(
        Place.START,
        readableEnd(),
        event -> Optional.of(event.link()).filter(place.link()::equals).ifPresent(found::add));
    return !found.isEmpty();
  }

  private RecordJoin join(
      Place from, long end, TrustedKeys keys, Reader reader, Consumer<Flaw> flaws) {
    return new RecordJoin(
        () -> {
          long now = readableEnd();
          return Removals.find(
              each -> readUnchecked(from, now, each),
              each -> readChain(from, now, keys, each, flaw -> {}));
        },
        () ->
            new RecordsTopic(
                new TopicCursor(kafka, recordsPartition(), Progress.NONE),
                from.offset() < 0 ? Long.MAX_VALUE : 2 * (end - from.offset()) + FIRST_LOOK_BACK),
        reader,
        flaws);
  }

  private void readUnchecked(Place from, long end, Reader reader) {
    scan(from.offset() + 1, end, reader, record -> decode(record).ifPresent(reader::event));
  }

  private void scan(long from, long end, Reader reader, TopicCursor.Handler each) {
    using(
        cursor -> {
          cursor.scan(from, end, reader::isDone, each);
          return end;
        });
  }

  /** The offset at which readers stop: the topic's end, or the start of a batch that is open. */
  public long readableEnd() {
    return using(TopicCursor::end);
  }

  /** Whether the topic still has that event at that offset. */
  public boolean has(Place place) {
    return place.offset() < 0
        || using(
            cursor -> {
              Deque<Event> found = new ArrayDeque<>();
              long end = Math.min(place.offset() + 1, cursor.end());
              cursor.scan(place.offset(), end, () -> false, r -> decode(r).ifPresent(found::add));
              return found.stream().anyMatch(event -> event.link().equals(place.link()));
            });
  }

  /** Waits a little for a batch that Kafka has committed, but does not show to readers yet. */
  public void awaitVisible(Place place) {
    long deadline = System.nanoTime() + VISIBLE_WITHIN.toNanos();
    using(
        cursor -> {
          while (cursor.end() <= place.offset() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(VISIBLE_WITHIN.toNanos() / 100);
          }
          return place;
        });
  }

  /** The newest signed event, found without reading the whole log. */
  public Optional<Checkpoint> checkpoint(TrustedKeys keys) {
    return using(
        cursor -> {
          long end = cursor.end();
          for (long window = FIRST_LOOK_BACK; end > 0; end -= window, window *= 2) {
            Deque<Checkpoint> signed = new ArrayDeque<>();
            cursor.scan(
                Math.max(0, end - window),
                end,
                () -> false,
                record ->
                    decode(record).flatMap(event -> signed(event, keys)).ifPresent(signed::add));
            if (!signed.isEmpty()) {
              return signed.stream().max(Comparator.comparingLong(Checkpoint::seq));
            }
          }
          return Optional.empty();
        });
  }

  /** Hands over at least the last {@code back} events and then each new one, until told to stop. */
  public void follow(long back, TrustedKeys keys, Reader reader, Consumer<Flaw> flaws) {
    using(
        cursor -> {
          long end = cursor.end();
          // Each batch ends with a marker, which takes an offset of its own.
          Place from = Place.START;
          for (long window = 2 * back + FIRST_LOOK_BACK;
              from == Place.START && window < end;
              window *= 2) {
            from = firstSigned(cursor, end - window, end - 2 * back, keys);
          }
          try (RecordJoin join = join(from, end, keys, reader, flaws)) {
            Chain chain = new Chain(from.link(), keys, join::event, flaws);
            cursor.follow(from.offset() + 1, reader::isDone, record -> feed(chain, record));
            return chain.head();
          }
        });
  }

  private Place firstSigned(TopicCursor cursor, long from, long end, TrustedKeys keys) {
    Deque<Place> found = new ArrayDeque<>();
    cursor.scan(
        from,
        end,
        () -> !found.isEmpty(),
        record ->
            decode(record)
                .flatMap(event -> signed(event, keys))
                .ifPresent(signed -> found.add(new Place(signed.link(), record.offset()))));
    return found.isEmpty() ? Place.START : found.getFirst();
  }

  private static Optional<Checkpoint> signed(Event event, TrustedKeys keys) {
    return Optional.ofNullable(event.signature())
        .filter(signature -> keys.flaw(event.link(), signature) == null)
        .map(signature -> new Checkpoint(event.seq(), event.hash(), signature));
  }

  private static void feed(Chain chain, ConsumerRecord<byte[], byte[]> record) {
    decode(record)
        .ifPresentOrElse(
            chain::accept,
            () -> chain.reject("the record at offset " + record.offset() + " is not an event"));
  }

  static Optional<Event> decode(ConsumerRecord<byte[], byte[]> record) {
    try {
      return record.value() == null
          ? Optional.empty()
          : Optional.of(Event.of(Codec.auditEvent(record.value())));
    } catch (UnreadableException e) {
      return Optional.empty();
    }
  }

  private <T> T using(Function<TopicCursor, T> work) {
    try (TopicCursor cursor = new TopicCursor(kafka, partition(), progress)) {
      if (!cursor.open()) {
        throw Failure.usage(
            "%s has no topic %s. Check kafka.topic_prefix, or start `countersign serve` first."
                .formatted(kafka, name()));
      }
      return work.apply(cursor);
    } catch (InterruptException stopped) {
      throw stopped;
    } catch (KafkaException e) {
      throw Topics.explain(kafka, e.getCause() instanceof KafkaException cause ? cause : e);
    }
  }
}
