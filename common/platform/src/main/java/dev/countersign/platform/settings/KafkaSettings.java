package dev.countersign.platform.settings;

import dev.countersign.model.Setting;
import java.util.List;
import java.util.Map;

/**
 * Where the topics are.
 *
 * @param bootstrapServers none for the embedded broker
 * @param partitions of each topic that Countersign creates, except the audit topic, which has one
 * @param properties passed to every client; they may hold secrets
 */
public record KafkaSettings(
    @Setting(
            pattern = "[^\\s,]+:\\d{1,5}(\\s*,\\s*[^\\s,]+:\\d{1,5})*",
            form = "HOST:PORT, or several with commas")
        List<String> bootstrapServers,
    @Setting(value = "8421", max = 65_535) int embeddedPort,
    @Setting(
            value = "countersign",
            pattern = "[\\w.-]{1,200}",
            form = "letters, digits, dots, dashes and underscores")
        String topicPrefix,
    @Setting("true") boolean createTopics,
    @Setting(value = "4", max = 1000) int partitions,
    @Setting(mayBeEmpty = true) Map<String, String> properties) {

  public boolean embedded() {
    return bootstrapServers.isEmpty();
  }

  public String servers() {
    return embedded() ? "127.0.0.1:" + embeddedPort : String.join(",", bootstrapServers);
  }

  @Override
  public String toString() {
    return "Kafka at " + servers();
  }
}
