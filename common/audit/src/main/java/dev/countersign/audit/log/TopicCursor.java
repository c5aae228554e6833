package dev.countersign.audit.log;

import dev.countersign.model.Failure;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.platform.settings.KafkaSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Reads stretches of one partition by offset. */
final class TopicCursor implements AutoCloseable {
  private static final Duration STALL = Duration.ofSeconds(30);
  private static final Duration POLL = Duration.ofMillis(200);

  @FunctionalInterface
  interface Handler {
    void take(ConsumerRecord<byte[], byte[]> record);
  }

  private final KafkaSettings kafka;
  private final TopicPartition partition;
  private final Log.Progress progress;
  private final Consumer<byte[], byte[]> consumer;

  TopicCursor(KafkaSettings kafka, TopicPartition partition, Log.Progress progress) {
    this.kafka = kafka;
    this.partition = partition;
    this.progress = progress;
    consumer =
        KafkaClients.consumer(
            kafka, Map.of("auto.offset.reset", "earliest", "fetch.max.wait.ms", 100));
  }

  void open() {
    if (consumer.partitionsFor(partition.topic()).isEmpty()) {
      throw Failure.usage(
          "%s has no topic %s. Check kafka.topic_prefix, or start `countersign serve` first."
              .formatted(kafka, partition.topic()));
    }
    consumer.assign(List.of(partition));
  }

  /** The offset after the last that a reader of committed records can reach now. */
  long end() {
    return consumer.endOffsets(List.of(partition)).getOrDefault(partition, 0L);
  }

  /** Reads from {@code from} up to but not including {@code end}, or until it is {@code done}. */
  void scan(long from, long end, BooleanSupplier done, Handler each) {
    consumer.seek(partition, from);
    long moved = System.nanoTime();
    for (long at = from; at < end; ) {
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
        if (record.offset() >= end || done.getAsBoolean()) {
          return;
        }
        each.take(record);
      }
      long now = consumer.position(partition);
      if (now != at) {
        moved = System.nanoTime();
      } else if (System.nanoTime() - moved > STALL.toNanos()) {
        throw new TimeoutException("nothing came after offset " + at);
      }
      at = now;
      progress.at(at, end);
    }
  }

  /** Waits for new records, through any outage, until it is {@code done}. */
  void follow(long from, BooleanSupplier done, Handler each) {
    consumer.seek(partition, from);
    while (!done.getAsBoolean()) {
      consumer.poll(POLL).forEach(each::take);
    }
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
