package dev.countersign.platform.kafka;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.platform.Health;
import dev.countersign.platform.Loop;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.UnreadableException;
import dev.countersign.store.Login;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One member of a service's consumer group. An offset is committed only after the handler has
 * returned for its record; a batch whose handler throws is read again.
 */
public final class Inbox implements AutoCloseable {
  /** How long the broker holds a fetch that finds nothing. A record ends the wait at once. */
  public static final int FETCH_WAIT_MILLIS = 4000;

  private static final Logger LOG = LoggerFactory.getLogger(Inbox.class);
  private static final Duration BUSY_POLL = Duration.ofMillis(250);
  private static final Duration IDLE_POLL = Duration.ofSeconds(10);
  private static final int RECORDS_A_POLL = 4;
  private static final int BATCH_RECORDS = 500;
  private static final int BATCH_BYTES = 4 << 20;
  private static final long COMMIT_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** After a kill the group waits out the old member's session; the sweep works meanwhile. */
  private static final Duration JOIN_WAIT = Duration.ofSeconds(3);

  /** On return, every record of the batch is in the database or among the dead letters. */
  @FunctionalInterface
  public interface Handler {
    void handle(List<ConsumerRecord<byte[], byte[]>> records)
        throws SQLException, InterruptedException;
  }

  private final KafkaSettings kafka;
  private final String group;
  private final List<String> topics;
  private final Handler handler;
  private final Loop loop;
  private final CountDownLatch joined = new CountDownLatch(1);
  private final Map<TopicPartition, OffsetAndMetadata> handled = new HashMap<>();
  private long committedAt = System.nanoTime();
  private @Nullable Consumer<byte[], byte[]> consumer;

  public Inbox(
      KafkaSettings kafka, Login login, List<Topic> topics, Health health, Handler handler) {
    this.kafka = kafka;
    this.group = group(kafka, login);
    this.topics = topics.stream().map(topic -> topic.named(kafka.topicPrefix())).toList();
    this.handler = handler;
    this.loop = new Loop(login.code() + "-inbox", Duration.ZERO, health, this::poll);
  }

  public static String group(KafkaSettings kafka, Login service) {
    return kafka.topicPrefix() + "." + service.code();
  }

  /** The id that a record names. */
  public static UUID proposalId(String text) throws UnreadableException {
    try {
      return UUID.fromString(text);
    } catch (IllegalArgumentException e) {
      throw new UnreadableException("its proposal_id is not a UUID");
    }
  }

  /** Why a record that cannot be decoded goes to the dead letters. */
  public static Problem unreadable(UnreadableException cause) {
    return Problem.of(
        Reason.INVALID_REQUEST,
        "The record cannot be read: " + cause.getMessage() + ".",
        "Use Avro's single-object encoding, with this topic's schema.");
  }

  public void start() {
    consumer =
        KafkaClients.consumer(
            kafka,
            Map.of(
                "group.id",
                group,
                "auto.offset.reset",
                "earliest",
                "max.poll.records",
                RECORDS_A_POLL,
                "fetch.max.wait.ms",
                FETCH_WAIT_MILLIS,
                "fetch.max.bytes",
                BATCH_BYTES));
    consumer.subscribe(
        topics,
        new ConsumerRebalanceListener() {
          @Override
          public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            joined.countDown();
          }

          @Override
          public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            handled.keySet().removeAll(partitions);
          }
        });
    loop.start();
    try {
      if (!joined.await(JOIN_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
        LOG.debug("{} is still joining", group);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void poll() throws SQLException, InterruptedException {
    Consumer<byte[], byte[]> member = Objects.requireNonNull(consumer);
    List<ConsumerRecord<byte[], byte[]>> batch = new ArrayList<>();
    Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
    try {
      gather(member, batch, next);
      if (!batch.isEmpty()) {
        handler.handle(batch);
      }
    } catch (SQLException | RuntimeException e) {
      rewind(member, batch);
      throw e;
    }
    next.keySet().retainAll(member.assignment());
    handled.putAll(next);
    if (!handled.isEmpty() && System.nanoTime() - committedAt > COMMIT_EVERY_NANOS) {
      commit(member);
    }
  }

  private void commit(Consumer<byte[], byte[]> member) {
    try {
      member.commitAsync(
          Map.copyOf(handled),
          (offsets, failure) -> {
            if (failure != null) {
              LOG.debug("{} may read some records again: {}", group, failure.getMessage());
            }
          });
      handled.clear();
      committedAt = System.nanoTime();
    } catch (WakeupException stopping) {
      LOG.debug("{} commits its offsets as it closes", group);
    }
  }

  /** Takes a few records at a time, since their size shows only once they are decompressed. */
  private void gather(
      Consumer<byte[], byte[]> member,
      List<ConsumerRecord<byte[], byte[]>> batch,
      Map<TopicPartition, OffsetAndMetadata> next) {
    Duration wait = handled.isEmpty() ? IDLE_POLL : BUSY_POLL;
    long bytes = 0;
    ConsumerRecords<byte[], byte[]> records;
    do {
      records = KafkaClients.poll(member, batch.isEmpty() ? wait : Duration.ZERO);
      for (ConsumerRecord<byte[], byte[]> record : records) {
        batch.add(record);
        bytes += record.serializedKeySize() + record.serializedValueSize();
      }
      next.putAll(records.nextOffsets());
    } while (records.count() == RECORDS_A_POLL
        && batch.size() < BATCH_RECORDS
        && bytes < BATCH_BYTES);
  }

  /** Goes back to each partition's first record in the batch. */
  private static void rewind(
      Consumer<byte[], byte[]> member, List<ConsumerRecord<byte[], byte[]>> batch) {
    Set<TopicPartition> left = new HashSet<>(member.assignment());
    for (ConsumerRecord<byte[], byte[]> record : batch) {
      TopicPartition partition = new TopicPartition(record.topic(), record.partition());
      if (left.remove(partition)) {
        member.seek(partition, record.offset());
      }
    }
  }

  @Override
  public void close() {
    loop.stop();
    if (consumer != null) {
      consumer.wakeup();
      loop.close();
      try {
        consumer.commitSync(handled, Duration.ofSeconds(1));
      } catch (KafkaException e) {
        LOG.debug("{} will read some records again: {}", group, e.getMessage());
      }
      consumer.close(CloseOptions.timeout(Duration.ofSeconds(1)));
    }
  }
}
