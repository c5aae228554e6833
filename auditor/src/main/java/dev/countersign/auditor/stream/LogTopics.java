package dev.countersign.auditor.stream;

import dev.countersign.audit.log.AuditTopic;
import dev.countersign.model.Failure;
import dev.countersign.platform.kafka.ErasureLimits;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.platform.kafka.Topics;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.schemas.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The settings of the log's two topics, which the auditor checks before it writes. */
final class LogTopics implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LogTopics.class);

  private final AuditTopic topic;
  private final KafkaSettings kafka;
  private final Admin admin;

  LogTopics(AuditTopic topic) {
    this.topic = topic;
    kafka = topic.kafka();
    admin = KafkaClients.admin(kafka);
  }

  /** Throws a {@link Failure} unless the topic loses and refuses no record. */
  void require(Topic which) {
    NewTopic wanted = Topics.spec(which, kafka);
    Config config =
        Topics.config(admin, kafka, wanted.name())
            .orElseThrow(
                () ->
                    Failure.usage(
                        "The auditor needs the topic %s, and cannot see it. Create the topics and ACLs that `countersign kafka plan` prints."
                            .formatted(wanted.name())));
    Map<String, String> needed = new TreeMap<>(wanted.configs());
    needed.entrySet().removeIf(setting -> holds(config, setting.getKey(), setting.getValue()));
    if (!needed.isEmpty()) {
      throw Failure.usage(
          "The topic %s could lose or refuse records, so the auditor does not write to it. Run: %s"
              .formatted(wanted.name(), Topics.alterCommand(kafka, wanted.name(), needed)));
    }
  }

  /** Makes the topics forget in time, if Countersign manages them. */
  void limit(ErasureLimits limits) {
    try {
      if (kafka.createTopics()) {
        limits.apply(admin);
      }
    } catch (Failure refused) {
      if (refused.kind() == Failure.Kind.UNREACHABLE) {
        throw refused;
      }
      LOG.warn(
          "The topics may keep erased data for longer than privacy.erase_within. `countersign kafka plan` prints their settings. {}",
          refused.getMessage());
    }
  }

  /** Whether the log has ever had an erasable record. */
  boolean hasRecords() {
    TopicPartition records = topic.recordsPartition();
    return Topics.config(admin, kafka, records.topic()).isPresent()
        && end(records, IsolationLevel.READ_UNCOMMITTED) > 0;
  }

  /** Whether a transaction is open on the records' topic. */
  boolean hasOpenRecords() {
    return end(topic.recordsPartition(), IsolationLevel.READ_COMMITTED)
        < end(topic.recordsPartition(), IsolationLevel.READ_UNCOMMITTED);
  }

  /**
   * The chain's true end. A stranger's open transaction would hold a consumer's idea of it back.
   */
  long highWatermark() {
    return end(topic.partition(), IsolationLevel.READ_UNCOMMITTED);
  }

  /** Sets one of the chain topic's own settings, or unsets it. Returns the value that it had. */
  @Nullable String set(String name, @Nullable String value) {
    ConfigEntry old = Topics.config(admin, kafka, topic.name()).orElseThrow().get(name);
    AlterConfigOp change =
        new AlterConfigOp(
            new ConfigEntry(name, value),
            value == null ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET);
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
    Topics.await(kafka, admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all());
    return old.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG ? old.value() : null;
  }

  void deleteBefore(long offset) {
    Topics.await(
        kafka,
        admin.deleteRecords(Map.of(topic.partition(), RecordsToDelete.beforeOffset(offset))).all());
  }

  private long end(TopicPartition partition, IsolationLevel level) {
    return Topics.await(
            kafka,
            admin
                .listOffsets(Map.of(partition, OffsetSpec.latest()), new ListOffsetsOptions(level))
                .partitionResult(partition))
        .offset();
  }

  private static boolean holds(Config config, String name, String wanted) {
    String actual = config.get(name).value();
    return name.equals("max.message.bytes")
        ? Long.parseLong(actual) >= Long.parseLong(wanted)
        : wanted.equals(actual);
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
