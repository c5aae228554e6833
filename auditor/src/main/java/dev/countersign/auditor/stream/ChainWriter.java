package dev.countersign.auditor.stream;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Link;
import dev.countersign.audit.chain.SigningKey;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.AuditTopic.Place;
import dev.countersign.audit.records.RecordEntry;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.schemas.Codec;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Appends to the chain in Kafka transactions, each of which ends with a signature. Readers see
 * nothing of a batch until {@link #commit} returns. After any exception the batch's fate is
 * unknown: close the writer, and let the next one read the topic.
 */
final class ChainWriter implements AutoCloseable {
  private static final int SALT_BYTES = 16;

  /** JSON's escapes can make a row six times longer; compression takes that back for the broker. */
  private static final int LARGEST_RECORD = 64 << 20;

  private final String topic;
  private final Producer<byte[], byte[]> producer;
  private final SecureRandom random = new SecureRandom();
  private final byte[] salts = new byte[256 * SALT_BYTES];
  private int saltsUsed = salts.length;
  private Place committed = Place.START;
  private @Nullable Event last;
  private long batchChars;

  ChainWriter(AuditTopic audit) {
    topic = audit.name();
    Map<String, Object> properties = new HashMap<>();
    properties.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, topic);
    properties.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
    properties.put(ProducerConfig.ACKS_CONFIG, "all");
    properties.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "zstd");
    properties.put(ProducerConfig.COMPRESSION_ZSTD_LEVEL_CONFIG, 1);
    properties.put(ProducerConfig.BATCH_SIZE_CONFIG, 512 << 10);
    // A commit sends at once, so lingering only keeps a batch in one request.
    properties.put(ProducerConfig.LINGER_MS_CONFIG, 1000);
    properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, LARGEST_RECORD);
    properties.put(ProducerConfig.BUFFER_MEMORY_CONFIG, LARGEST_RECORD);
    properties.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 20_000);
    properties.put(ProducerConfig.RETRY_BACKOFF_MS_CONFIG, 20);
    producer = KafkaClients.producer(audit.kafka(), properties);
  }

  /** Shuts out every earlier writer, and settles the batch that it left open. */
  void fence() {
    producer.initTransactions();
  }

  /**
   * A broker that is killed can keep a batch open that its coordinator has forgotten. Fencing does
   * not end it, and readers would wait behind it for good. An abort by the same producer does.
   */
  void abortForgottenBatch() {
    producer.beginTransaction();
    producer.send(new ProducerRecord<>(topic, 0, null, new byte[0]));
    producer.flush();
    producer.abortTransaction();
  }

  void resumeAt(Place head) {
    committed = head;
  }

  Place committed() {
    return committed;
  }

  boolean hasBatch() {
    return last != null;
  }

  /** The size of the open batch's records. */
  long batchChars() {
    return batchChars;
  }

  void append(RecordEntry entry) {
    Link before;
    if (last == null) {
      producer.beginTransaction();
      before = committed.link();
    } else {
      // A failed send also fails the commit.
      send(last);
      before = last.link();
    }
    String record = entry.record();
    batchChars += record.length();
    last = Event.after(before, entry.type(), entry.proposalId(), salt(), record);
  }

  /** Returns how many events it made visible. */
  long commit(SigningKey key) {
    if (last == null) {
      return 0;
    }
    Link head = last.link();
    long events = head.seq() - committed.link().seq();
    Future<RecordMetadata> sent = send(last.withSignature(key.sign(head)));
    producer.commitTransaction();
    try {
      committed = new Place(head, sent.get().offset());
    } catch (ExecutionException e) {
      throw new KafkaException(e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
    last = null;
    batchChars = 0;
    return events;
  }

  private Future<RecordMetadata> send(Event event) {
    return producer.send(new ProducerRecord<>(topic, 0, null, Codec.encode(event.toAvro())));
  }

  private String salt() {
    if (saltsUsed == salts.length) {
      random.nextBytes(salts);
      saltsUsed = 0;
    }
    saltsUsed += SALT_BYTES;
    return HexFormat.of().formatHex(salts, saltsUsed - SALT_BYTES, saltsUsed);
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(1));
  }
}
