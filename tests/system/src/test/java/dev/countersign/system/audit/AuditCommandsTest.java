package dev.countersign.system.audit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.Event;
import dev.countersign.cli.shell.TimeArgument;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.schemas.Codec;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The tests that damage the log or the records come last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AuditCommandsTest {
  private static Rig rig;
  private static Audited audit;
  private static String first;
  private static String second;
  private static String between;

  @BeforeAll
  static void start() {
    rig =
        Rig.install(
                "CREATE TABLE note (id int PRIMARY KEY, body text); INSERT INTO note VALUES (1, 'old'); GRANT ALL ON note TO $role",
                "agents: {bot: {role: $role, profile: controlled_dml}}")
            .serveAll();
    audit = new Audited(rig);
    Client bot = rig.agent("bot");
    Client ana = rig.reviewer("ana");
    first =
        Rig.commit(bot, ana, "UPDATE note SET body = 'new\u001b[2J\u009b' WHERE id = 1")
            .get("id")
            .asText();
    between = rig.query("SELECT clock_timestamp()");
    second = Rig.commit(bot, ana, "INSERT INTO note VALUES (2, 'second')").get("id").asText();
    audit.awaitPosition();
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @Test
  void anExportVerifiesWithTheKeyAlone() {
    String key = audit.save("audit", "key");
    String checkpoint = audit.save("audit", "checkpoint");
    for (String file :
        List.of(
            audit.save("audit", "export"),
            audit.save("audit", "export", "--redact"),
            audit.save("audit", "export", "--since", between))) {
      assertThat(
              rig.cli(
                      "audit",
                      "verify",
                      "--home",
                      "no-such-home",
                      "--file",
                      file,
                      "--key",
                      key,
                      "--checkpoint",
                      checkpoint)
                  .ok())
          .contains("intact", "agrees with the checkpoint");
    }
    assertThat(rig.cli("audit", "export", "--since", between).ok())
        .contains(second)
        .doesNotContain(first);
    assertThat(rig.cli("audit", "export", "--until", between).ok())
        .contains("old")
        .doesNotContain("second");
    assertThat(rig.cli("audit", "export", "--redact").ok()).doesNotContain("second", "salt");
    assertThat(rig.cli("audit", "export").ok()).doesNotContain("\u001b", "\u009b");
  }

  @Test
  void historyAndTailTellTheStory() {
    String file = audit.save("audit", "export");
    assertThat(rig.cli("audit", "history", first.substring(0, 8), "--file", file).ok())
        .containsSubsequence(
            "proposed by bot",
            "| UPDATE note",
            "awaiting_review",
            "approved by ana",
            "committed, 1 row")
        .contains("update public.note id=\"1\"", "body: \"old\" -> \"new")
        .doesNotContain("\u001b", "\u009b", second);
    assertThat(audit.json(0, "audit", "history", second).get("events")).hasSize(5);
    assertThat(rig.cli("audit", "tail", "-n", "5", "--no-follow").ok().lines())
        .hasSize(5)
        .allMatch(line -> line.contains(second.substring(0, 8)));
  }

  @Test
  void metricsShowTheAuditor() {
    assertThat(rig.agent("bot").get("/metrics").text())
        .contains(
            "countersign_audit_active 1",
            "countersign_audit_lag_seconds ",
            "countersign_audit_events_total ");
    audit.awaitPosition();
  }

  @Test
  void badInputNamesTheNextStep() {
    String export = audit.save("audit", "export");
    Map<List<String>, String> faults =
        Map.of(
            List.of("audit", "verify", "--file", "missing"), "no such file",
            List.of("audit", "verify", "--key", export), "no PEM public key",
            List.of("audit", "verify", "--checkpoint", export), "is not a checkpoint",
            List.of("audit", "verify", "--file", export, "--home", "no-such-home"), "no audit key",
            List.of("audit", "export", "--since", "yesterday"), "is not a time",
            List.of("audit", "history", "what?"), "not a proposal's id");
    faults.forEach(
        (words, message) -> {
          Rig.Output output = rig.cli(words.toArray(String[]::new));
          assertThat(output.status() + output.err()).startsWith("2").contains(message);
        });
  }

  @Test
  void timesAreReadInEveryUsualForm() {
    assertThat(
            List.of(
                "2027-01-31T00:00:00Z",
                "2027-01-31",
                "2027-01-31 00:00",
                "2027-01-31 02:00:00+02",
                "2027-01-31T05:30+0530"))
        .extracting(text -> TimeArgument.parse(text, Clock.systemUTC()))
        .containsOnly(Instant.parse("2027-01-31T00:00:00Z"));
  }

  @Test
  @Order(Order.DEFAULT + 1)
  void aSuperusersEditsAreFoundInBothDirections() {
    rig.execute(
        """
        ALTER TABLE countersign.decision DISABLE TRIGGER append_only;
        UPDATE countersign.decision SET by = 'someone' WHERE proposal_id = '%s';
        DELETE FROM countersign.decision WHERE proposal_id = '%s';
        INSERT INTO countersign.admin_event (record_id, action, actor, detail)
        SELECT min(record_id), 'backdated', 'test', '{}' FROM countersign.proposal
        """
            .formatted(first, second));
    JsonNode found = audit.json(1, "audit", "verify", "--against-database").get("database");
    assertThat(found.get("first").findValuesAsText("reason"))
        .containsExactlyInAnyOrder(
            "the database's row differs",
            "the database lacks this record",
            "this row shares its record_id with a logged one");
  }

  @Test
  @Order(Order.DEFAULT + 2)
  void aStrangersRecordsAreNamedAndDoNotStopTheLog() throws Exception {
    rig.stop();
    List<Event> log = audit.events();
    Event forged =
        Event.after(log.get(log.size() - 1).link(), "outcome", first, "00", "{\"forged\":1}");
    try (Producer<byte[], byte[]> stranger =
        KafkaClients.producer(rig.settings().kafka(), Map.of())) {
      stranger
          .send(new ProducerRecord<>(audit.topic().name(), Codec.encode(forged.toAvro())))
          .get();
      assertThat(audit.json(1, "audit", "verify").at("/flaw/seq").asLong()).isEqualTo(forged.seq());
      stranger.send(new ProducerRecord<>(audit.topic().name(), new byte[] {1})).get();
    }
    rig.serveAll();
    Audited.eventually(
        () ->
            assertThat(rig.cli("audit", "export").out())
                .contains("audit_foreign_records")
                .doesNotContain("\"forged\":1"));
    assertThat(rig.cli("audit", "verify").status()).isOne();
    rig.cli("audit", "verify", "--file", audit.save("audit", "export")).ok();
  }
}
