package dev.countersign.platform.kafka;

import dev.countersign.model.Failure;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.schemas.Topic;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the broker refuse a proposal that is small only while it is compressed. A consumer cannot: it
 * reserves a record's whole size before its caller sees the record. The setting is not part of
 * {@link Topics#spec}, because an older broker would refuse to create the topic with it.
 */
public record DecompressionLimit(KafkaSettings kafka) {
  public static final String BROKERS = "Kafka 4.2.2, 4.3.2 or later";

  private static final Logger LOG = LoggerFactory.getLogger(DecompressionLimit.class);
  private static final String NAME = TopicConfig.MAX_DECOMPRESSED_MESSAGE_BYTES_CONFIG;

  /** The one topic that agents write to. */
  public String topic() {
    return Topic.PROPOSALS.named(kafka.topicPrefix());
  }

  public Map<String, String> setting() {
    return Map.of(NAME, Integer.toString(kafka.maxRecordBytes()));
  }

  public boolean holdsIn(Config config) {
    ConfigEntry entry = config.get(NAME);
    return entry != null
        && entry.value() != null
        && Long.parseLong(entry.value()) <= kafka.maxRecordBytes();
  }

  public String danger() {
    return "A compressed record on %s may expand past the verifier's heap, and stop it."
        .formatted(topic());
  }

  /**
   * A cluster that will not have it is still used, as one that only trusted agents can reach may
   * be.
   */
  void apply(Admin admin) {
    ConfigEntry limit = new ConfigEntry(NAME, Integer.toString(kafka.maxRecordBytes()));
    try {
      Topics.await(
          kafka,
          admin
              .incrementalAlterConfigs(
                  Map.of(
                      new ConfigResource(ConfigResource.Type.TOPIC, topic()),
                      List.of(new AlterConfigOp(limit, AlterConfigOp.OpType.SET))))
              .all());
    } catch (Failure refused) {
      if (refused.kind() == Failure.Kind.UNREACHABLE) {
        throw refused;
      }
      LOG.warn("{} The limit on that needs {}. {}", danger(), BROKERS, refused.getMessage());
    }
  }
}
