package dev.countersign.system.faults;

import static dev.countersign.system.faults.Ledger.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.admin.kafka.KafkaPlan;
import dev.countersign.embedded.LocalKafka;
import dev.countersign.embedded.LocalPostgres;
import dev.countersign.model.Secret;
import dev.countersign.platform.settings.Home;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import dev.countersign.system.faults.Ledger.Write;
import dev.countersign.testing.SelfSigned;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Seven processes with compose/'s settings, against passwords, TLS, SASL and ACLs. */
class SeparateProcessesTest {
  private static final String USER = "countersign-";

  private final Map<String, List<ComposeService>> running = new HashMap<>();
  private final List<String> passwords = new ArrayList<>();
  private LocalPostgres postgres;
  private LocalKafka kafka;
  private Rig rig;

  @BeforeEach
  void start() throws Exception {
    postgres = LocalPostgres.throwaway().password(Secret.random().reveal()).start();
    rig =
        new Rig(
            postgres.newDatabase(),
            "unused:9092",
            Files.readString(ComposeService.COMPOSE.resolve("shop.sql")) + Ledger.SCHEMA,
            "");
    Home home = rig.home();
    LocalKafka.Builder broker =
        LocalKafka.throwaway().tls(SelfSigned.in(home.folder()).kafkaProperties()).authorizer();
    for (Login party : Login.values()) {
      Secret password = Secret.random();
      home.saveSecret(party.code() + ".kafka", password);
      broker.user(USER + party.code(), password.reveal());
    }
    kafka = broker.start();
    home.saveSecret("kafka.crt", new Secret(certificate()));
    Files.writeString(
        home.settingsFile(),
        Files.readString(ComposeService.COMPOSE.resolve("countersign.yaml"))
                .replaceFirst("\\$\\{DATABASE_URL.*}", rig.database().url())
                .replaceFirst("\\$\\{KAFKA_SERVERS.*}", kafka.bootstrapServers())
                .replace("${KAFKA_CA}", certificate().replace("\n", "\\n"))
                .replace("${KAFKA_USER}", USER + "operator")
                .replace("${KAFKA_PASSWORD}", home.requireSecret("operator.kafka").reveal())
            + Ledger.POLICY.replace("agents:\n", "").replace("$role", rig.role()));
    rig.cli("init", "--database", rig.database().adminUrl()).ok();
    carryOut(KafkaPlan.of(rig.settings().kafka(), "User:" + USER));
    Gate.install(rig);

    Map<String, String> addresses =
        Map.of("DATABASE_URL", rig.database().url(), "KAFKA_SERVERS", kafka.bootstrapServers());
    for (String name :
        List.of("proposer", "verifier", "reviewer", "executor", "executor", "auditor", "auditor")) {
      running
          .computeIfAbsent(name, key -> new ArrayList<>())
          .add(new ComposeService(name, home.folder().resolve("secrets"), addresses));
      passwords.addAll(
          List.of(
              home.requireSecret(name + ".password").reveal(),
              home.requireSecret(name + ".kafka").reveal()));
    }
    for (ComposeService service : all()) {
      service.awaitReady();
    }
  }

  @AfterEach
  void stop() {
    all().forEach(service -> service.process.destroyForcibly());
    if (kafka != null) {
      kafka.close();
    }
    postgres.close();
  }

  @Test
  void theyShareTheWorkOutliveEachOtherAndDrain() throws Exception {
    Client bot = rig.agent("bot");
    Client proposer = bot.at(running.get("proposer").get(0).url());
    for (ComposeService service : all()) {
      soon(service.name + "'s health")
          .until(() -> Ledger.status(service.url(), "/health").status() == 200);
    }
    List<Write> writes = new ArrayList<>();
    try (Load load = new Load(proposer)) {
      Map.of("proposer", "received", "verifier", "approved", "executor", "committed")
          .forEach(
              (name, state) ->
                  soon("work for each " + name)
                      .pollInterval(Duration.ofMillis(300))
                      .until(
                          () ->
                              running.get(name).stream().allMatch(each -> each.moved(state) >= 3)));
      List<ComposeService> active =
          soon("one active auditor")
              .until(
                  () ->
                      running.get("auditor").stream()
                          .filter(ComposeService::isActiveAuditor)
                          .toList(),
                  found -> !found.isEmpty());
      assertThat(active).hasSize(1);

      for (ComposeService victim : List.of(active.get(0), running.get("executor").get(0))) {
        victim.process.destroyForcibly().waitFor();
      }
      load.awaitMore(5);
      Ledger.skipWaits(rig);
      writes.addAll(load.finish());
    }
    Write reviewed = Write.byPerson();
    Ledger.approve(
            rig.reviewer("ana").at(running.get("reviewer").get(0).url()),
            reviewed.preview(proposer))
        .ok();
    writes.add(reviewed);
    assertThat(
            Client.standing(
                rig.agent("support-bot")
                    .at(proposer.url())
                    .propose("INSERT INTO refund (order_id, amount) VALUES (1, 5)")))
        .isEqualTo("committed");
    Ledger.assertOnce(rig, writes);
    rig.cli("audit", "verify", "--against-database").ok();
    assertThat(rig.cli("doctor").ok()).contains("0 faults and 0 warnings");

    drain(proposer);
    assertThat(running.get("executor").get(1).log())
        .contains("proposal " + reviewed.id(rig) + " is committed");
    for (ComposeService service : all()) {
      assertThat(service.log())
          .as(service.name)
          .doesNotContain(passwords)
          .doesNotContain(bot.token(), "private-cell", "AuthorizationException");
    }
  }

  /** SIGTERM arrives while the executor is inside COMMIT. */
  private void drain(Client answers) throws Exception {
    List<ComposeService> alive =
        all().stream().filter(service -> service.process.isAlive()).toList();
    ComposeService executor = running.get("executor").get(1);
    Write last = Write.byRule();
    try (Gate gate = new Gate(rig, "outcome")) {
      last.propose(answers, "");
      gate.awaitCommit();
      alive.forEach(service -> service.process.destroy());
      for (ComposeService service : alive) {
        if (service != executor) {
          soon(service.name + "'s exit").until(() -> !service.process.isAlive());
        }
      }
    }
    for (ComposeService service : alive) {
      assertThat(service.process.waitFor()).as(service.log()).isZero();
    }
    assertThat(last.count(rig)).isEqualTo("1");
    assertThat(executor.log()).contains(last.id(rig) + " is committed");
  }

  private List<ComposeService> all() {
    return running.values().stream().flatMap(List::stream).toList();
  }

  private static Map<String, String> everySetting(KafkaPlan.PlannedTopic topic) {
    Map<String, String> settings = new HashMap<>(topic.config());
    settings.putAll(topic.optionalConfig());
    return settings;
  }

  private void carryOut(KafkaPlan plan) throws Exception {
    try (Admin admin = Admin.create(new HashMap<String, Object>(kafka.clientProperties()))) {
      admin
          .createTopics(
              plan.topics().stream()
                  .map(
                      topic ->
                          new NewTopic(topic.name(), topic.partitions(), (short) 1)
                              .configs(everySetting(topic)))
                  .toList())
          .all()
          .get();
      admin
          .createAcls(
              plan.acls().stream()
                  .map(
                      acl ->
                          new AclBinding(
                              new ResourcePattern(
                                  acl.resourceType(), acl.name(), PatternType.LITERAL),
                              new AccessControlEntry(
                                  acl.principal(), "*", acl.operation(), AclPermissionType.ALLOW)))
                  .toList())
          .all()
          .get();
    }
  }

  private String certificate() throws Exception {
    Map<String, String> trust = kafka.clientProperties();
    KeyStore store =
        KeyStore.getInstance(
            Path.of(trust.get("ssl.truststore.location")).toFile(),
            trust.get("ssl.truststore.password").toCharArray());
    return "-----BEGIN CERTIFICATE-----\n"
        + Base64.getEncoder()
            .encodeToString(store.getCertificate(store.aliases().nextElement()).getEncoded())
        + "\n-----END CERTIFICATE-----";
  }
}
