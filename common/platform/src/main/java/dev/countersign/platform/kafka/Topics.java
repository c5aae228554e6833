package dev.countersign.platform.kafka;

import dev.countersign.model.Failure;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.schemas.Topic;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** The topics that Countersign needs. */
public final class Topics {
  private static final int REPLICAS = 3;

  private Topics() {}

  /** A topic as Countersign would create it. Its replication factor is -1 if none is set. */
  public static NewTopic spec(Topic topic, KafkaSettings kafka) {
    Map<String, String> config =
        new HashMap<>(Map.of("max.message.bytes", Integer.toString(kafka.maxRecordBytes())));
    if (topic == Topic.AUDIT) {
      config.putAll(
          Map.of("retention.ms", "-1", "retention.bytes", "-1", "cleanup.policy", "delete"));
    } else if (topic == Topic.AUDIT_RECORDS) {
      config.put("cleanup.policy", "compact");
    }
    int partitions =
        switch (topic) {
          case AUDIT, AUDIT_RECORDS, DEAD_LETTERS -> 1;
          case PROPOSALS, VERDICTS, APPROVALS, OUTCOMES -> kafka.partitions();
        };
    return new NewTopic(
            topic.named(kafka.topicPrefix()),
            Optional.of(partitions),
            Optional.ofNullable(kafka.replicationFactor()).map(Integer::shortValue))
        .configs(config);
  }

  /**
   * Creates the topics that are missing, if the settings allow it. One that this client may not see
   * is passed over. Only an erasable log needs its records' topic, so the auditor asks for that.
   */
  public static void ensure(Admin admin, KafkaSettings kafka) {
    List<NewTopic> all =
        Arrays.stream(Topic.values())
            .filter(topic -> topic != Topic.AUDIT_RECORDS || kafka.createTopics())
            .map(topic -> spec(topic, kafka))
            .toList();
    var described =
        admin.describeTopics(all.stream().map(NewTopic::name).toList()).topicNameValues();
    List<NewTopic> missing =
        all.stream()
            .filter(
                topic -> {
                  Throwable failure = failureOf(described.get(topic.name()));
                  if (failure != null
                      && !(failure instanceof UnknownTopicOrPartitionException
                          || failure instanceof TopicAuthorizationException)) {
                    throw explain(kafka, failure);
                  }
                  return failure instanceof UnknownTopicOrPartitionException;
                })
            .toList();
    if (!missing.isEmpty() && !kafka.createTopics()) {
      throw Failure.usage(
          "The topic "
              + missing.get(0).name()
              + " does not exist, and kafka.create_topics is false."
              + " Create the topics that `countersign kafka plan` prints.");
    }
    for (KafkaFuture<Void> created :
        admin.createTopics(replicated(admin, kafka, missing)).values().values()) {
      Throwable failure = failureOf(created);
      if (failure != null && !(failure instanceof TopicExistsException)) {
        throw explain(kafka, failure);
      }
    }
    if (kafka.createTopics()) {
      new DecompressionLimit(kafka).apply(admin);
    }
  }

  /**
   * Kafka's own default is one replica however many brokers there are, which is too few for a log.
   */
  public static List<NewTopic> replicated(Admin admin, KafkaSettings kafka, List<NewTopic> topics) {
    if (kafka.replicationFactor() != null || topics.isEmpty()) {
      return topics;
    }
    short replicas =
        (short) Math.min(await(kafka, admin.describeCluster().nodes()).size(), REPLICAS);
    return topics.stream()
        .map(
            topic ->
                new NewTopic(topic.name(), topic.numPartitions(), replicas)
                    .configs(topic.configs()))
        .toList();
  }

  /** A topic's settings; empty if there is no such topic, or this client may not see them. */
  public static Optional<Config> config(Admin admin, KafkaSettings kafka, String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    KafkaFuture<Map<ConfigResource, Config>> answer =
        admin.describeConfigs(List.of(resource)).all();
    Throwable failure = failureOf(answer);
    return failure instanceof UnknownTopicOrPartitionException
            || failure instanceof TopicAuthorizationException
        ? Optional.empty()
        : Optional.ofNullable(await(kafka, answer).get(resource));
  }

  /** What follows {@code --partitions N} in a command that creates a topic. */
  public static String replicationOption(KafkaSettings kafka) {
    return kafka.replicationFactor() == null
        ? ""
        : " --replication-factor " + kafka.replicationFactor();
  }

  /** The command with which an operator gives a topic these settings. */
  public static String alterCommand(KafkaSettings kafka, String topic, Map<String, ?> settings) {
    return "kafka-configs.sh --bootstrap-server %s --alter --topic %s --add-config %s"
        .formatted(
            kafka.servers(),
            topic,
            settings.entrySet().stream().map(Object::toString).collect(Collectors.joining(",")));
  }

  /** Waits for an admin client's answer. Throws a {@link Failure} that explains a refusal. */
  public static <T extends @Nullable Object> T await(KafkaSettings kafka, KafkaFuture<T> answer) {
    Throwable failure = failureOf(answer);
    if (failure != null) {
      throw explain(kafka, failure);
    }
    return answer.toCompletionStage().toCompletableFuture().join();
  }

  public static boolean answers(Admin admin, int seconds) {
    return failureOf(
            admin
                .describeCluster(new DescribeClusterOptions().timeoutMs(seconds * 1000))
                .clusterId())
        == null;
  }

  /** Words a client's failure for the operator. */
  public static Failure explain(KafkaSettings kafka, Throwable failure) {
    if (failure instanceof RetriableException || failure instanceof InterruptedException) {
      return Failure.unreachable(
          "Cannot reach "
              + kafka
              + ". Check that it is running"
              + (kafka.embedded()
                  ? " (`countersign serve` starts it)."
                  : ", and kafka.bootstrap_servers and kafka.properties."),
          failure);
    }
    return Failure.usage(
        kafka
            + " refused: "
            + failure.getMessage()
            + " "
            + (failure instanceof AuthenticationException
                ? "Check the credentials in kafka.properties."
                : "Compare its topics and ACLs with `countersign kafka plan`, and its limits with"
                    + " kafka.max_record_bytes, kafka.replication_factor and kafka.compression."));
  }

  private static @Nullable Throwable failureOf(@Nullable KafkaFuture<?> future) {
    try {
      Objects.requireNonNull(future).get();
      return null;
    } catch (ExecutionException e) {
      return e.getCause();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return e;
    }
  }
}
