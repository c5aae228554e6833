package dev.countersign.admin.kafka;

import static dev.countersign.schemas.Topic.APPROVALS;
import static dev.countersign.schemas.Topic.AUDIT;
import static dev.countersign.schemas.Topic.AUDIT_RECORDS;
import static dev.countersign.schemas.Topic.DEAD_LETTERS;
import static dev.countersign.schemas.Topic.OUTCOMES;
import static dev.countersign.schemas.Topic.PROPOSALS;
import static dev.countersign.schemas.Topic.VERDICTS;

import dev.countersign.platform.kafka.DecompressionLimit;
import dev.countersign.platform.kafka.ErasureLimits;
import dev.countersign.platform.kafka.Inbox;
import dev.countersign.platform.kafka.Topics;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.schemas.Topic;
import dev.countersign.store.Login;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * What Countersign needs of a shared Kafka cluster. Nobody may create, alter or delete anything.
 */
public record KafkaPlan(
    List<PlannedTopic> topics, List<String> groups, List<String> transactionalIds, List<Acl> acls) {

  /** A topic to create. An older broker may not know the settings in {@code optionalConfig}. */
  public record PlannedTopic(
      String name,
      int partitions,
      SortedMap<String, String> config,
      Map<String, String> optionalConfig) {}

  /** One thing that one principal is allowed, on a resource with exactly that name. */
  public record Acl(
      String principal, ResourceType resourceType, String name, AclOperation operation) {}

  /** What a party reads and writes; {@code inGroup} is whether it reads as a consumer group. */
  private record Needs(String party, boolean inGroup, List<Topic> reads, List<Topic> writes) {}

  private static final String AGENT = "agent";
  private static final List<Topic> ANSWERS = List.of(VERDICTS, OUTCOMES);
  private static final List<Needs> NEEDS =
      List.of(
          new Needs("proposer", false, ANSWERS, List.of(PROPOSALS, OUTCOMES)),
          new Needs(
              "verifier",
              true,
              List.of(PROPOSALS),
              List.of(VERDICTS, APPROVALS, OUTCOMES, DEAD_LETTERS)),
          new Needs(
              "reviewer",
              true,
              ANSWERS,
              List.of(PROPOSALS, VERDICTS, APPROVALS, OUTCOMES, DEAD_LETTERS)),
          new Needs(
              "executor", true, List.of(APPROVALS), List.of(PROPOSALS, OUTCOMES, DEAD_LETTERS)),
          new Needs("auditor", false, List.of(AUDIT, AUDIT_RECORDS), List.of(AUDIT, AUDIT_RECORDS)),
          new Needs("operator", false, List.of(AUDIT, AUDIT_RECORDS, DEAD_LETTERS), List.of()),
          new Needs(AGENT, false, ANSWERS, List.of(PROPOSALS)));

  /** What an agent may do, granted to a principal of any name. */
  public static List<AclBinding> agentRights(KafkaSettings kafka, String principal) {
    return of(kafka, "").acls().stream()
        .filter(acl -> acl.principal().equals(AGENT))
        .map(
            acl ->
                new AclBinding(
                    new ResourcePattern(acl.resourceType(), acl.name(), PatternType.LITERAL),
                    new AccessControlEntry(
                        principal, "*", acl.operation(), AclPermissionType.ALLOW)))
        .toList();
  }

  /** The same plan, with topics that forget within {@code privacy.erase_within}. */
  public KafkaPlan within(ErasureLimits limits) {
    List<PlannedTopic> limited = new ArrayList<>();
    for (Topic topic : Topic.values()) {
      PlannedTopic planned = topics.get(topic.ordinal());
      SortedMap<String, String> config = new TreeMap<>(planned.config());
      limits.of(topic).forEach((name, value) -> config.put(name, value.toString()));
      limited.add(
          new PlannedTopic(planned.name(), planned.partitions(), config, planned.optionalConfig()));
    }
    return new KafkaPlan(limited, groups, transactionalIds, acls);
  }

  /** Each principal is the prefix followed by a service's name, "operator" or "agent". */
  public static KafkaPlan of(KafkaSettings kafka, String principalPrefix) {
    String prefix = kafka.topicPrefix();
    List<String> groups = new ArrayList<>();
    List<Acl> acls = new ArrayList<>();
    for (Needs needs : NEEDS) {
      String principal = principalPrefix + needs.party();
      for (Topic topic : needs.reads()) {
        acls.add(new Acl(principal, ResourceType.TOPIC, topic.named(prefix), AclOperation.READ));
      }
      for (Topic topic : needs.writes()) {
        acls.add(new Acl(principal, ResourceType.TOPIC, topic.named(prefix), AclOperation.WRITE));
      }
      if (needs.inGroup()) {
        String group =
            Inbox.group(kafka, dev.countersign.model.Coded.of(Login.class, needs.party()));
        groups.add(group);
        acls.add(new Acl(principal, ResourceType.GROUP, group, AclOperation.READ));
      }
    }
    String audit = AUDIT.named(prefix);
    String auditor = principalPrefix + Login.AUDITOR.code();
    acls.add(new Acl(auditor, ResourceType.TRANSACTIONAL_ID, audit, AclOperation.WRITE));
    acls.add(new Acl(auditor, ResourceType.TOPIC, audit, AclOperation.DESCRIBE_CONFIGS));
    acls.add(
        new Acl(
            auditor,
            ResourceType.TOPIC,
            AUDIT_RECORDS.named(prefix),
            AclOperation.DESCRIBE_CONFIGS));
    DecompressionLimit limit = new DecompressionLimit(kafka);
    List<PlannedTopic> topics =
        Arrays.stream(Topic.values())
            .map(topic -> Topics.spec(topic, kafka))
            .map(
                spec ->
                    new PlannedTopic(
                        spec.name(),
                        spec.numPartitions(),
                        new TreeMap<>(spec.configs()),
                        spec.name().equals(limit.topic()) ? limit.setting() : Map.of()))
            .toList();
    String operator = principalPrefix + Login.OPERATOR.code();
    for (PlannedTopic topic : topics) {
      acls.add(new Acl(operator, ResourceType.TOPIC, topic.name(), AclOperation.DESCRIBE_CONFIGS));
    }
    return new KafkaPlan(topics, groups, List.of(audit), acls);
  }
}
