package dev.countersign.system.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.admin.kafka.KafkaPlan;
import dev.countersign.cli.host.LocalStack;
import dev.countersign.cli.host.ServiceHost;
import dev.countersign.embedded.LocalKafka;
import dev.countersign.embedded.Ports;
import dev.countersign.model.Json;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.schemas.CountersignClient;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.avro.Notice;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import dev.countersign.testing.TestServers;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each service runs by itself under its own principal, with only the ACLs of the plan. */
class KafkaPlanTest {
  private static final List<String> PARTIES =
      List.of("proposer", "verifier", "reviewer", "executor", "auditor", "operator", "agent");
  private static final String AUDIT = Topic.AUDIT.named("countersign");
  private static final List<ServiceHost> NODES = new ArrayList<>();
  private static final Map<String, String> URLS = new HashMap<>();
  private static LocalKafka kafka;
  private static Rig rig;

  @BeforeAll
  static void start() throws Exception {
    LocalKafka.Builder broker = LocalKafka.throwaway().authorizer();
    PARTIES.forEach(party -> broker.user("countersign-" + party, party + "-secret"));
    kafka = broker.start();
    rig =
        new Rig(
            TestServers.newDatabase(),
            kafka.bootstrapServers(),
            "CREATE TABLE note (id int PRIMARY KEY, body text); GRANT ALL ON note TO $role",
            "");
    become("operator");
    rig.cli("init", "--database", rig.database().adminUrl()).ok();
    apply(Json.read(rig.cli("kafka", "plan", "--json").ok(), KafkaPlan.class));
    for (Login service : LocalStack.ALL) {
      become(service.code());
      NODES.add(ServiceHost.start(rig.settings(), rig.home(), Set.of(service)));
    }
  }

  @AfterAll
  static void stop() {
    NODES.forEach(ServiceHost::close);
    rig.close();
    kafka.close();
  }

  @Test
  void theWholeWorkflowRuns() throws Exception {
    become("operator");
    Client bot = rig.agent("bot").at(URLS.get("proposer"));
    Client ana = rig.reviewer("ana").at(URLS.get("reviewer"));
    Rig.commit(bot, ana, "INSERT INTO note VALUES (1, 'by HTTP')");
    var key = bot.credential();
    try (CountersignClient agent =
        new CountersignClient(
            kafka.clientProperties("countersign-agent"),
            "countersign",
            key.keyId(),
            key.signingKey().reveal())) {
      var request =
          CountersignClient.request("k1", "INSERT INTO note VALUES ($1, $2)", "[2, \"by Kafka\"]");
      Notice verdict =
          agent
              .propose(request, CountersignClient.Until.REVIEW, Duration.ofSeconds(60))
              .orElseThrow();
      JsonNode proposal = ana.get("/v1/proposals/" + verdict.getProposalId()).ok();
      assertThat(Client.standing(ana.approve(proposal))).isEqualTo("committed");
      assertThat(agent.propose(request, CountersignClient.Until.FINAL, Duration.ofSeconds(60)))
          .map(Notice::getState)
          .contains("committed");
    }
    new Audited(rig).awaitEachRecordOnce();
    rig.cli("audit", "verify", "--against-database").ok();
    assertThat(rig.cli("kafka", "plan").ok())
        .contains("--topic countersign.audit --partitions 1 --config cleanup.policy=delete")
        .contains(
            "User:countersign-auditor --operation Write --topic countersign.audit --topic countersign.audit-records --transactional-id countersign.audit");
  }

  @Test
  void doctorAndTheScriptAskForALimitOnDecompressedProposals() throws Exception {
    become("operator");
    String change =
        "--alter --topic countersign.proposals --add-config max.decompressed.message.bytes=16777216";

    assertThat(rig.cli("doctor").out()).contains(change);
    assertThat(rig.cli("kafka", "plan").ok()).contains(change + " || echo ");
  }

  @Test
  void eachServiceCanSetAnUnreadableRecordAside() throws Exception {
    Map<String, Object> superUser = new HashMap<>(kafka.clientProperties());
    try (Producer<byte[], byte[]> producer =
            new KafkaProducer<>(superUser, new ByteArraySerializer(), new ByteArraySerializer());
        Admin admin = Admin.create(superUser)) {
      for (Topic topic : List.of(Topic.PROPOSALS, Topic.VERDICTS, Topic.APPROVALS)) {
        producer.send(new ProducerRecord<>(topic.named("countersign"), new byte[1])).get();
      }
      TopicPartition letters = new TopicPartition(Topic.DEAD_LETTERS.named("countersign"), 0);
      Audited.eventually(
          () ->
              assertThat(
                      admin
                          .listOffsets(Map.of(letters, OffsetSpec.latest()))
                          .partitionResult(letters)
                          .get()
                          .offset())
                  .isEqualTo(3));
    }
  }

  @Test
  void nobodyCanShortenTheLogAndOnlyTheAuditorCanWriteToIt() throws Exception {
    AlterConfigOp shorten =
        new AlterConfigOp(new ConfigEntry("retention.ms", "1"), AlterConfigOp.OpType.SET);
    for (String party : PARTIES) {
      become(party);
      try (Admin admin = KafkaClients.admin(rig.settings().kafka())) {
        for (KafkaFuture<Void> attempt :
            List.of(
                admin.deleteTopics(List.of(AUDIT)).all(),
                admin
                    .deleteRecords(
                        Map.of(new TopicPartition(AUDIT, 0), RecordsToDelete.beforeOffset(1)))
                    .all(),
                admin
                    .incrementalAlterConfigs(
                        Map.of(
                            new ConfigResource(ConfigResource.Type.TOPIC, AUDIT), List.of(shorten)))
                    .all())) {
          assertThatThrownBy(attempt::get)
              .as(party)
              .hasRootCauseInstanceOf(AuthorizationException.class);
        }
      }
      if (!party.equals("auditor")) {
        try (Producer<byte[], byte[]> producer =
            KafkaClients.producer(rig.settings().kafka(), Map.of())) {
          assertThatThrownBy(() -> producer.send(new ProducerRecord<>(AUDIT, new byte[1])).get())
              .as(party)
              .hasRootCauseInstanceOf(AuthorizationException.class);
        }
      }
    }
    become("agent");
    assertThat(rig.cli("audit", "export").err()).contains("kafka plan");
  }

  /** Writes the settings of one party, with a port of its own. */
  private static void become(String party) throws Exception {
    Map<String, String> properties = kafka.clientProperties("countersign-" + party);
    properties.remove("bootstrap.servers");
    int port = Ports.free();
    URLS.putIfAbsent(party, "http://127.0.0.1:" + port);
    Files.writeString(
        rig.home().settingsFile(),
        Json.write(
            Map.of(
                "database", Map.of("url", rig.database().url()),
                "http", Map.of("port", port),
                "kafka",
                    Map.of(
                        "bootstrap_servers",
                        kafka.bootstrapServers(),
                        "create_topics",
                        false,
                        "partitions",
                        1,
                        "properties",
                        properties),
                "agents", Map.of("bot", Map.of("role", rig.role(), "profile", "controlled_dml")))));
  }

  private static void apply(KafkaPlan plan) throws Exception {
    List<AclBinding> acls =
        plan.acls().stream()
            .map(
                acl ->
                    new AclBinding(
                        new ResourcePattern(acl.resourceType(), acl.name(), PatternType.LITERAL),
                        new AccessControlEntry(
                            acl.principal(), "*", acl.operation(), AclPermissionType.ALLOW)))
            .toList();
    try (Admin admin = Admin.create(new HashMap<>(kafka.clientProperties()))) {
      for (KafkaPlan.PlannedTopic topic : plan.topics()) {
        admin
            .createTopics(
                List.of(
                    new NewTopic(topic.name(), topic.partitions(), (short) 1)
                        .configs(topic.config())))
            .all()
            .get();
      }
      admin.createAcls(acls).all().get();
      Audited.eventually(
          () ->
              assertThat(admin.describeAcls(AclBindingFilter.ANY).values().get())
                  .hasSameSizeAs(acls));
    }
  }
}
