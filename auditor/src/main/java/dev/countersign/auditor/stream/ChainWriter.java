package dev.countersign.auditor.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Link;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.AuditTopic.Place;
import dev.countersign.audit.log.LogEvents;
import dev.countersign.audit.log.Ranges;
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
import java.util.function.Function;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Appends to the chain in Kafka transactions, each of which ends with a signature. Readers see
 * nothing of a batch until {@link #commit} returns. After any exception the batch's fate is
 * unknown: close the writer, and let the next one read the topic.
 */
final class ChainWriter implements AutoCloseable {
  /** Bounds what a reader must hold before it meets a signature. */
  private static final int BATCH_CHARS = 4 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(ChainWriter.class);
  private static final int SALT_BYTES = 16;

  /** Before compression, since JSON's escapes can make a row six times longer. */
  private static final int LARGEST_RECORD = 64 << 20;

  private final String topic;
  private final String recordsTopic;
  private final Producer<byte[], byte[]> producer;
  private final SecureRandom random = new SecureRandom();
  private final byte[] salts = new byte[256 * SALT_BYTES];
  private int saltsUsed = salts.length;
  private Place committed = Place.START;
  private boolean inTransaction;
  private @Nullable Event last;
  private long batchChars;

  ChainWriter(AuditTopic audit) {
    topic = audit.name();
    recordsTopic = audit.recordsPartition().topic();
    Map<String, Object> properties = new HashMap<>();
    properties.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, topic);
    properties.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
    properties.put(ProducerConfig.ACKS_CONFIG, "all");
    properties.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, audit.kafka().compression().code());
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

  /**
   * Shuts out every earlier writer, and settles the batch that it left open. Returns the end of the
   * chain's topic.
   */
  long takeOver(AuditTopic audit, LogTopics topics, boolean withRecords) {
    producer.initTransactions();
    long end = topics.highWatermark();
    if (audit.readableEnd() < end || (withRecords && topics.hasOpenRecords())) {
      LOG.warn("Kafka holds a batch of the audit log open: aborting it, to write it again");
      abortForgottenBatch(withRecords);
    }
    return end;
  }

  /**
   * A broker that is killed can keep a batch open that its coordinator has forgotten. Fencing does
   * not end it, and readers would wait behind it for good. An abort by the same producer does.
   */
  private void abortForgottenBatch(boolean withRecords) {
    producer.beginTransaction();
    producer.send(new ProducerRecord<>(topic, 0, null, new byte[0]));
    if (withRecords) {
      sendRecord(0, null);
    }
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

  boolean isBatchFull() {
    return batchChars >= BATCH_CHARS;
  }

  /** Returns the new event. An erasable one leaves its record on the second topic. */
  Event append(RecordEntry entry, boolean erasable) {
    Link before = last == null ? committed.link() : last.link();
    Event event = Event.after(before, entry.type(), entry.proposalId(), salt(), entry.record());
    append(event, erasable);
    return event;
  }

  /** Appends an event as it is, with any signature that it has. */
  void append(Event event, boolean erasable) {
    begin();
    if (last != null) {
      // A failed send also fails the commit.
      send(last);
    }
    String record = event.record();
    batchChars += record == null ? event.hash().length() : record.length();
    last = event;
    if (record != null && erasable && !LogEvents.isPermanent(event)) {
      sendRecord(event.seq(), Codec.encode(event.withSignature(null).toAvro()));
      last = event.redacted();
    }
  }

  /** Has Kafka drop these events' records, if the open batch commits. */
  void erase(Ranges seqs) {
    seqs.stream().forEach(seq -> sendRecord(seq, null));
  }

  /** Kafka compacts only closed segments, and closes one only when a later record arrives. */
  void closeRecordsSegment() {
    begin();
    sendRecord(0, null);
    if (last == null) {
      producer.commitTransaction();
      inTransaction = false;
    }
  }

  /** Signs the last event, unless it has a signature. Returns how many events it made visible. */
  long commit(Function<Link, String> signer) {
    if (last == null) {
      return 0;
    }
    Link head = last.link();
    long events = head.seq() - committed.link().seq();
    Future<RecordMetadata> sent =
        send(last.signature() == null ? last.withSignature(signer.apply(head)) : last);
    producer.commitTransaction();
    try {
      committed = new Place(head, sent.get().offset());
    } catch (ExecutionException e) {
      throw new KafkaException(e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
    inTransaction = false;
    last = null;
    batchChars = 0;
    return events;
  }

  private void begin() {
    if (!inTransaction) {
      producer.beginTransaction();
      inTransaction = true;
    }
  }

  private Future<RecordMetadata> send(Event event) {
    return producer.send(new ProducerRecord<>(topic, 0, null, Codec.encode(event.toAvro())));
  }

  private void sendRecord(long seq, byte @Nullable [] value) {
    producer.send(new ProducerRecord<>(recordsTopic, 0, Long.toString(seq).getBytes(UTF_8), value));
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
