package dev.countersign.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.countersign.schemas.avro.Notice;
import dev.countersign.schemas.avro.ProposalRequest;
import dev.countersign.schemas.avro.ProposedStatement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Proposes over Kafka, for agents that do not use HTTP. It is safe to share between threads.
 *
 * <p>Notices name no agent, so answers are matched by idempotency key alone: use keys that no other
 * agent would choose, such as UUIDs.
 */
public final class CountersignClient implements AutoCloseable {
  /** How long to go on waiting. */
  public enum Until {
    /** Until the proposal awaits a person or is final. */
    REVIEW,
    FINAL
  }

  private static final int MAX_RECORD_BYTES = 5 << 20;
  private static final Set<String> IN_PROGRESS = Set.of("received", "approved");

  private final Map<String, Object> kafka;
  private final String topicPrefix;
  private final String keyId;
  private final String signingKey;
  private final KafkaProducer<byte[], byte[]> producer;

  /**
   * Connects as the agent that {@code token create} printed the key for.
   *
   * @param kafka client properties: {@code bootstrap.servers}, and any for TLS or SASL
   */
  public CountersignClient(
      Map<String, ?> kafka, String topicPrefix, String keyId, String signingKey) {
    this.kafka = Map.copyOf(kafka);
    this.topicPrefix = topicPrefix;
    this.keyId = keyId;
    this.signingKey = signingKey;
    Map<String, Object> properties = new HashMap<>(kafka);
    properties.putIfAbsent(ProducerConfig.LINGER_MS_CONFIG, 0);
    properties.putIfAbsent(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, MAX_RECORD_BYTES);
    producer =
        new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** A proposal of one statement; {@code params} is a JSON array. */
  public static ProposalRequest request(String idempotencyKey, String sql, String params) {
    return new ProposalRequest(
        List.of(new ProposedStatement(sql, null, params, null)), null, idempotencyKey);
  }

  /** Returns once Kafka has the record. After an exception it is safe to publish it again. */
  public void publish(ProposalRequest request) throws InterruptedException {
    byte[] value = Codec.encode(request);
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(
            Topic.PROPOSALS.named(topicPrefix), request.getIdempotencyKey().getBytes(UTF_8), value);
    record
        .headers()
        .add(Signatures.KEY_HEADER, keyId.getBytes(UTF_8))
        .add(Signatures.SIGNATURE_HEADER, Signatures.sign(signingKey, value).getBytes(UTF_8));
    try {
      producer.send(record).get();
    } catch (ExecutionException e) {
      throw new KafkaException("Kafka did not take the proposal", e.getCause());
    }
  }

  /**
   * Publishes and waits for the answer. Empty means that none came in time, not that the proposal
   * failed: call again with the same request, or ask over HTTP.
   */
  public Optional<Notice> propose(ProposalRequest request, Until until, Duration patience)
      throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    try (KafkaConsumer<byte[], byte[]> answers = listen()) {
      publish(request);
      for (long left = patience.toNanos(); left > 0; left = deadline - System.nanoTime()) {
        for (ConsumerRecord<byte[], byte[]> record : answers.poll(Duration.ofNanos(left))) {
          Optional<Notice> answer = read(record).filter(notice -> ends(notice, request, until));
          if (answer.isPresent()) {
            return answer;
          }
        }
      }
      return Optional.empty();
    }
  }

  private KafkaConsumer<byte[], byte[]> listen() {
    Map<String, Object> properties = new HashMap<>(kafka);
    properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    properties.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100);
    KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    try {
      List<TopicPartition> partitions =
          Stream.of(Topic.VERDICTS, Topic.OUTCOMES)
              .flatMap(topic -> consumer.partitionsFor(topic.named(topicPrefix)).stream())
              .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
              .toList();
      if (partitions.isEmpty()) {
        throw new KafkaException("Kafka has no Countersign topics under the prefix " + topicPrefix);
      }
      consumer.assign(partitions);
      consumer.endOffsets(partitions).forEach(consumer::seek);
      return consumer;
    } catch (RuntimeException e) {
      consumer.close();
      throw e;
    }
  }

  private static Optional<Notice> read(ConsumerRecord<byte[], byte[]> record) {
    try {
      return Optional.of(Codec.notice(record.value()));
    } catch (UnreadableException notAnAnswer) {
      return Optional.empty();
    }
  }

  private static boolean ends(Notice notice, ProposalRequest request, Until until) {
    return request.getIdempotencyKey().equals(notice.getIdempotencyKey())
        && !IN_PROGRESS.contains(notice.getState())
        && (until == Until.REVIEW || !notice.getState().equals("awaiting_review"));
  }

  @Override
  public void close() {
    producer.close();
  }
}
