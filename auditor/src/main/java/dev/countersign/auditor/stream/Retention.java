package dev.countersign.auditor.stream;

import dev.countersign.audit.log.AuditTopic;
import dev.countersign.model.Failure;
import dev.countersign.model.Limits;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.platform.kafka.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InterruptException;

/** What the auditor asks the brokers about its topic before it writes. */
final class Retention implements AutoCloseable {
  private static final Map<String, String> FOR_GOOD =
      Map.of("retention.ms", "-1", "retention.bytes", "-1", "cleanup.policy", "delete");

  private final AuditTopic topic;
  private final Admin admin;

  Retention(AuditTopic topic) {
    this.topic = topic;
    admin = KafkaClients.admin(topic.kafka());
  }

  /** Throws a {@link Failure} unless the topic keeps every record for good. */
  void require() {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
    Config config =
        Objects.requireNonNull(await(admin.describeConfigs(List.of(resource)).all()).get(resource));
    List<String> needed = new ArrayList<>();
    FOR_GOOD.forEach(
        (name, value) -> {
          if (!value.equals(config.get(name).value())) {
            needed.add(name + "=" + value);
          }
        });
    if (Long.parseLong(config.get("max.message.bytes").value()) < Limits.KAFKA_RECORD_BYTES) {
      needed.add("max.message.bytes=" + Limits.KAFKA_RECORD_BYTES);
    }
    if (!needed.isEmpty()) {
      throw Failure.usage(
          ("The topic %s could lose or refuse records, so the auditor does not write to it. Run: kafka-configs.sh"
                  + " --bootstrap-server %s --alter --topic %1$s --add-config %s")
              .formatted(
                  topic.name(),
                  topic.kafka().servers(),
                  String.join(",", needed.stream().sorted().toList())));
    }
  }

  /**
   * The topic's true end. A stranger's open transaction would hold a consumer's idea of it back.
   */
  long highWatermark() {
    return await(
            admin
                .listOffsets(Map.of(topic.partition(), OffsetSpec.latest()))
                .partitionResult(topic.partition()))
        .offset();
  }

  private <T> T await(KafkaFuture<T> answer) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw Topics.explain(topic.kafka(), Objects.requireNonNullElse(e.getCause(), e));
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
