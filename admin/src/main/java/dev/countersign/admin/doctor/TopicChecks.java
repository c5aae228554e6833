package dev.countersign.admin.doctor;

import dev.countersign.admin.Finding;
import dev.countersign.admin.kafka.EmbeddedBroker;
import dev.countersign.model.Failure;
import dev.countersign.platform.kafka.DecompressionLimit;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.platform.kafka.Topics;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.schemas.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Holds the cluster's topics against those that Countersign would create. */
final class TopicChecks {
  private static final int PATIENCE_SECONDS = 5;

  private final KafkaSettings kafka;
  private final Admin admin;
  private final List<Finding> found = new ArrayList<>();

  private TopicChecks(KafkaSettings kafka, Admin admin) {
    this.kafka = kafka;
    this.admin = admin;
  }

  static List<Finding> run(KafkaSettings kafka) throws InterruptedException {
    if (kafka.embedded() && !EmbeddedBroker.isRunning(kafka)) {
      return List.of();
    }
    Admin admin = null;
    try {
      admin = KafkaClients.admin(kafka);
      return new TopicChecks(kafka, admin).everyTopic();
    } catch (ExecutionException e) {
      return unusable(Topics.explain(kafka, Objects.requireNonNullElse(e.getCause(), e)));
    } catch (Failure e) {
      return unusable(e);
    } finally {
      if (admin != null) {
        admin.close(Duration.ZERO);
      }
    }
  }

  private static List<Finding> unusable(Failure why) {
    return List.of(
        Finding.fault("kafka", "The topics could not be examined.")
            .advise(String.valueOf(why.getMessage()).replaceFirst("\\.$", "")));
  }

  private List<Finding> everyTopic() throws ExecutionException, InterruptedException {
    int brokers =
        admin
            .describeCluster(new DescribeClusterOptions().timeoutMs(PATIENCE_SECONDS * 1000))
            .nodes()
            .get()
            .size();
    for (Topic topic : Topic.values()) {
      NewTopic wanted = Topics.spec(topic, kafka);
      try {
        settings(topic, wanted);
        if (topic == Topic.AUDIT || topic == Topic.AUDIT_RECORDS) {
          layout(
              admin
                  .describeTopics(List.of(wanted.name()))
                  .allTopicNames()
                  .get()
                  .values()
                  .iterator()
                  .next(),
              brokers);
        }
      } catch (ExecutionException e) {
        if (e.getCause() instanceof TopicAuthorizationException) {
          found.add(
              Finding.warning(
                      "topic", "This Kafka user may not see the settings of " + wanted.name() + ".")
                  .mend(
                      "Run doctor as the operator's principal, with the ACLs of",
                      "countersign kafka plan"));
        } else if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
          throw e;
        } else if (kafka.createTopics()) {
          tryCreating(wanted);
        } else if (topic != Topic.AUDIT_RECORDS) {
          found.add(
              Finding.fault(
                      "topic",
                      "The topic "
                          + wanted.name()
                          + " does not exist, and kafka.create_topics is false.")
                  .mend(
                      "Run",
                      tool("kafka-topics.sh")
                          + " --create --topic "
                          + wanted.name()
                          + " --partitions "
                          + wanted.numPartitions()
                          + Topics.replicationOption(kafka)
                          + new TreeMap<>(wanted.configs())
                              .entrySet().stream()
                                  .map(setting -> " --config " + setting)
                                  .collect(Collectors.joining())));
        }
      }
    }
    return found;
  }

  /** Asks whether the broker would create the topic, without its doing so. */
  private void tryCreating(NewTopic wanted) throws InterruptedException {
    try {
      admin
          .createTopics(
              Topics.replicated(admin, kafka, List.of(wanted)),
              new CreateTopicsOptions().validateOnly(true))
          .all()
          .get();
    } catch (ExecutionException e) {
      Throwable refusal = Objects.requireNonNullElse(e.getCause(), e);
      found.add(
          Finding.fault(
                  "topic",
                  "The broker refuses to create " + wanted.name() + ": " + refusal.getMessage())
              .advise(
                  "Set kafka.max_record_bytes, kafka.replication_factor and kafka.partitions to what it allows,"
                      + " or have its administrator create the topics that `countersign kafka plan` prints"));
    }
  }

  private void layout(TopicDescription audit, int brokers) {
    if (audit.partitions().size() != 1) {
      found.add(
          Finding.fault(
                  "topic",
                  audit.name()
                      + " has "
                      + audit.partitions().size()
                      + " partitions, and the audit log needs one to keep its order.")
              .mend(
                  "If it is still empty, delete it and create it as this prints",
                  "countersign kafka plan"));
    }
    if (brokers > 1 && audit.partitions().get(0).replicas().size() == 1) {
      found.add(
          Finding.warning(
                  "topic",
                  audit.name() + " has one replica, so the audit log is lost with one broker.")
              .advise("Add replicas with kafka-reassign-partitions.sh"));
    }
  }

  private void settings(Topic topic, NewTopic wanted)
      throws ExecutionException, InterruptedException {
    Config actual =
        admin
            .describeConfigs(List.of(new ConfigResource(ConfigResource.Type.TOPIC, wanted.name())))
            .all()
            .get()
            .values()
            .iterator()
            .next();
    DecompressionLimit limit = new DecompressionLimit(kafka);
    if (wanted.name().equals(limit.topic()) && !limit.holdsIn(actual)) {
      found.add(
          Finding.warning("topic", limit.danger())
              .mend(
                  "With " + DecompressionLimit.BROKERS + ", run",
                  Topics.alterCommand(kafka, limit.topic(), limit.setting())));
    }
    Map<String, String> needed = new TreeMap<>(wanted.configs());
    if (topic == Topic.AUDIT || topic == Topic.AUDIT_RECORDS) {
      needed.put("unclean.leader.election.enable", "false");
    }
    needed.forEach(
        (name, value) -> {
          ConfigEntry entry = actual.get(name);
          boolean isSize = name.equals("max.message.bytes");
          if (entry != null
              && entry.value() != null
              && (isSize
                  ? Long.parseLong(entry.value()) < Long.parseLong(value)
                  : !entry.value().equals(value))) {
            found.add(
                Finding.fault(
                        "topic",
                        wanted.name()
                            + " has "
                            + name
                            + "="
                            + entry.value()
                            + ", so Kafka may "
                            + (isSize
                                ? "refuse a record within kafka.max_record_bytes. If it allows no more, lower that."
                                : "lose records."))
                    .mend("Run", Topics.alterCommand(kafka, wanted.name(), Map.of(name, value))));
          }
        });
  }

  private String tool(String name) {
    return name + " --bootstrap-server " + kafka.servers();
  }
}
