package dev.countersign.platform.settings;

import com.fasterxml.jackson.annotation.JacksonInject;
import dev.countersign.model.Coded;
import dev.countersign.model.Limits;
import dev.countersign.model.Setting;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where the topics are.
 *
 * @param bootstrapServers none for the embedded broker
 * @param embeddedPort where agents reach the embedded broker, with no sign-in. If it is not set and
 *     8421 is taken at the first start, a free port is chosen and kept.
 * @param partitions of each topic that Countersign creates, except the audit topic, which has one
 * @param replicationFactor of each topic that Countersign creates. If it is not set, three, or as
 *     many as the cluster has brokers.
 * @param maxRecordBytes the largest record that the cluster takes. A lower one lowers the limits on
 *     rows and statements
 * @param compression of the audit log's records
 * @param properties passed to every client; they may hold secrets
 * @param signIn not a setting: the home folder's sign-in for the embedded broker, once it has one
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
    @Setting(max = 100) @Nullable Integer replicationFactor,
    @Setting(value = "16777216", min = 1_000_000, max = Limits.KAFKA_RECORD_BYTES)
        int maxRecordBytes,
    @Setting("zstd") Compression compression,
    @Setting(mayBeEmpty = true) Map<String, String> properties,
    @JacksonInject @Nullable BrokerSignIn signIn) {

  /** The codes are Kafka's own. */
  public enum Compression implements Coded {
    NONE,
    GZIP,
    SNAPPY,
    LZ4,
    ZSTD
  }

  public KafkaSettings {
    signIn = bootstrapServers.isEmpty() ? signIn : null;
  }

  public boolean embedded() {
    return bootstrapServers.isEmpty();
  }

  /** Where Countersign's own clients connect. */
  public String servers() {
    if (signIn != null) {
      return signIn.address();
    }
    return embedded() ? "127.0.0.1:" + embeddedPort : String.join(",", bootstrapServers);
  }

  @Override
  public String toString() {
    return "Kafka at " + servers();
  }
}
