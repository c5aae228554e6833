package dev.countersign.platform.kafka;

import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.schemas.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;

/**
 * The topic settings under which Kafka forgets within {@code privacy.erase_within}. Kafka deletes
 * and compacts whole segments, and only now and then, so each limit is a part of that time.
 */
public record ErasureLimits(KafkaSettings kafka, Duration within) {
  /** A segment is closed only by a later record, so the auditor appends one this often. */
  public Duration segmentTime() {
    return within.dividedBy(8);
  }

  /** The greatest value of each setting, in milliseconds. */
  public Map<String, Long> of(Topic topic) {
    long segment = segmentTime().toMillis();
    return switch (topic) {
      case AUDIT -> Map.of();
      case AUDIT_RECORDS -> Map.of("segment.ms", segment, "max.compaction.lag.ms", 2 * segment);
      case PROPOSALS, VERDICTS, APPROVALS, OUTCOMES, DEAD_LETTERS ->
          Map.of("segment.ms", segment, "retention.ms", 5 * segment);
    };
  }

  /** Gives every topic these settings. Throws a {@link Failure} if the cluster refuses. */
  public void apply(Admin admin) {
    Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
    for (Topic topic : Topic.values()) {
      of(topic)
          .forEach(
              (name, value) ->
                  changes
                      .computeIfAbsent(resource(topic), key -> new ArrayList<>())
                      .add(
                          new AlterConfigOp(
                              new ConfigEntry(name, value.toString()), AlterConfigOp.OpType.SET)));
    }
    Topics.await(kafka, admin.incrementalAlterConfigs(changes).all());
  }

  /** For each topic that keeps records for longer, the command that mends it. */
  public List<String> remedies(Admin admin) {
    List<String> commands = new ArrayList<>();
    for (Topic topic : Topic.values()) {
      ConfigResource resource = resource(topic);
      Map<String, Long> needed = new TreeMap<>(of(topic));
      Topics.config(admin, kafka, resource.name())
          .ifPresentOrElse(
              config -> needed.entrySet().removeIf(limit -> holds(config, limit)), needed::clear);
      if (!needed.isEmpty()) {
        commands.add(Topics.alterCommand(kafka, resource.name(), needed));
      }
    }
    return commands;
  }

  private static boolean holds(Config config, Map.Entry<String, Long> limit) {
    ConfigEntry entry = config.get(limit.getKey());
    long value = entry == null || entry.value() == null ? -1 : Long.parseLong(entry.value());
    return value >= 0 && value <= limit.getValue();
  }

  private ConfigResource resource(Topic topic) {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic.named(kafka.topicPrefix()));
  }
}
