package dev.countersign.audit.log;

import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.platform.settings.KafkaSettings;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Reads stretches of one partition by offset. */
final class TopicCursor implements AutoCloseable {
  private static final Duration STALL = Duration.ofSeconds(30);
  private static final Duration POLL = Duration.ofMillis(200);

  @FunctionalInterface
  interface Handler {
    void take(ConsumerRecord<byte[], byte[]> record);
  }

  private final TopicPartition partition;
  private final AuditLog.Progress progress;
  private final Consumer<byte[], byte[]> consumer;
  private Iterator<ConsumerRecord<byte[], byte[]>> fetched = Collections.emptyIterator();

  TopicCursor(KafkaSettings kafka, TopicPartition partition, AuditLog.Progress progress) {

    this.partition = partition;
    this.progress = progress;
    consumer =
        KafkaClients.consumer(
            kafka, Map.of("auto.offset.reset", "earliest", "fetch.max.wait.ms", 100));
  }

  /** Returns false if there is no such topic. */
  boolean open() {
    if (consumer.partitionsFor(partition.topic()).isEmpty()) {
      return false;
    }
    consumer.assign(List.of(partition));
    return true;
  }

  void seek(long offset) {
    consumer.seek(partition, offset);
    fetched = Collections.emptyIterator();
  }

  /** The next record, which may lie past {@code end}; null once it has read up to there. */
  @Nullable ConsumerRecord<byte[], byte[]> next(long end) {
    long moved = System.nanoTime();
    while (!fetched.hasNext()) {
      long at = consumer.position(partition);
      progress.at(at, end);
      if (at >= end) {
        return null;
      }
      fetched = consumer.poll(POLL).iterator();
      if (consumer.position(partition) != at) {
        moved = System.nanoTime();
      } else if (System.nanoTime() - moved > STALL.toNanos()) {
        throw new TimeoutException("nothing came after offset " + at);
      }
    }
    return fetched.next();
  }

  /** The offset after the last that a reader of committed records can reach now. */
  long end() {
    return consumer.endOffsets(List.of(partition)).getOrDefault(partition, 0L);
  }

  /** Reads from {@code from} up to but not including {@code end}, or until it is {@code done}. */
  void scan(long from, long end, BooleanSupplier done, Handler each) {
    seek(from);
    for (var record = next(end);
        record != null && record.offset() < end && !done.getAsBoolean();
        record = next(end)) {
      each.take(record);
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
