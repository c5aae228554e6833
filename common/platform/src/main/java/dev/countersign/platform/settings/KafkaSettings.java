package dev.countersign.platform.settings;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where the topics are.
 *
 * @param bootstrapServers null for the embedded broker
 * @param partitions of each topic that Countersign creates, except the audit topic, which has one
 * @param properties passed to every client; they may hold secrets
 */
public record KafkaSettings(
    @Nullable String bootstrapServers,
    int embeddedPort,
    String topicPrefix,
    boolean createTopics,
    int partitions,
    Map<String, String> properties) {

  public boolean embedded() {
    return bootstrapServers == null;
  }

  public String servers() {
    return bootstrapServers != null ? bootstrapServers : "127.0.0.1:" + embeddedPort;
  }

  @Override
  public String toString() {
    return "Kafka at " + servers();
  }
}
