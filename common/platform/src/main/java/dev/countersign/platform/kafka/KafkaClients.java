package dev.countersign.platform.kafka;

import dev.countersign.model.Failure;
import dev.countersign.platform.settings.KafkaSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Builds Kafka clients. The operator's {@code kafka.properties} override Countersign's tuning, but
 * not the settings that a caller requires, on which promises rest.
 */
public final class KafkaClients {
  private static final Map<String, Object> EVERY_CLIENT =
      Map.of("enable.metrics.push", false, "metric.reporters", "", "reconnect.backoff.max.ms", 500);

  private KafkaClients() {}

  public static Admin admin(KafkaSettings kafka) {
    return build(
        kafka,
        () ->
            Admin.create(
                configure(
                    kafka,
                    Map.of("request.timeout.ms", 5000, "default.api.timeout.ms", 10_000),
                    Map.of())));
  }

  public static Producer<byte[], byte[]> producer(
      KafkaSettings kafka, Map<String, Object> required) {
    Map<String, Object> tuning = Map.of("linger.ms", 0, "max.request.size", kafka.maxRecordBytes());
    return build(
        kafka,
        () ->
            new KafkaProducer<>(
                configure(kafka, tuning, required),
                new ByteArraySerializer(),
                new ByteArraySerializer()));
  }

  /** It reads only committed records, and commits no offset by itself. */
  public static Consumer<byte[], byte[]> consumer(
      KafkaSettings kafka, Map<String, Object> required) {
    Map<String, Object> tuning =
        Map.of(
            "session.timeout.ms",
            6000,
            "heartbeat.interval.ms",
            2000,
            "default.api.timeout.ms",
            10_000);
    Map<String, Object> all = new HashMap<>(required);
    all.putAll(
        Map.of(
            "isolation.level",
            "read_committed",
            "enable.auto.commit",
            false,
            "allow.auto.create.topics",
            false));
    return build(
        kafka,
        () ->
            new KafkaConsumer<>(
                configure(kafka, tuning, all),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer()));
  }

  /** Polls, and returns nothing if another thread calls {@code wakeup} to stop the consumer. */
  public static ConsumerRecords<byte[], byte[]> poll(
      Consumer<byte[], byte[]> consumer, Duration wait) {
    try {
      return consumer.poll(wait);
    } catch (WakeupException stopping) {
      return ConsumerRecords.empty();
    }
  }

  private static Map<String, Object> configure(
      KafkaSettings kafka, Map<String, Object> tuning, Map<String, Object> required) {
    Map<String, Object> config = new HashMap<>(EVERY_CLIENT);
    config.putAll(tuning);
    config.putAll(kafka.properties());
    if (kafka.signIn() != null) {
      config.putAll(kafka.signIn().clientProperties());
    }
    config.putAll(required);
    config.put("bootstrap.servers", kafka.servers());
    return config;
  }

  private static <T> T build(KafkaSettings kafka, Supplier<T> client) {
    try {
      return client.get();
    } catch (KafkaException e) {
      Throwable root = e;
      while (root.getCause() != null) {
        root = root.getCause();
      }
      String message =
          "Cannot set up a client for "
              + kafka
              + ": "
              + root.getMessage()
              + ". Check kafka.bootstrap_servers and kafka.properties.";
      throw message.contains("No resolvable bootstrap")
          ? Failure.unreachable(message, e)
          : Failure.usage(message);
    }
  }
}
