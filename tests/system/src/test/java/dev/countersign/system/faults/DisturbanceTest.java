package dev.countersign.system.faults;

import static dev.countersign.system.Client.standing;
import static dev.countersign.system.faults.Ledger.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.embedded.Ports;
import dev.countersign.model.Json;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.platform.work.Retries;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Signatures;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.avro.Notice;
import dev.countersign.schemas.avro.ProposalReceived;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import dev.countersign.system.faults.Ledger.Write;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes wrong around services that keep running: records, triggers, locks and migrations. */
class DisturbanceTest {
  private static final String TRAPS =
      """
      CREATE TABLE trap (id int PRIMARY KEY, victim text);
      GRANT SELECT, INSERT ON trap TO $role;
      CREATE FUNCTION spring() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
      BEGIN
        IF session_user LIKE '%' || NEW.victim THEN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5); END IF;
        RETURN NEW;
      END $$;
      CREATE TRIGGER spring BEFORE INSERT ON trap FOR EACH ROW EXECUTE FUNCTION spring();
      """;

  private static Rig rig;
  private static Client bot;
  private static Client ana;
  private static Producer<byte[], byte[]> stranger;

  @BeforeAll
  static void start() {
    rig = Rig.install(Ledger.SCHEMA + TRAPS, Ledger.POLICY).serveAll();
    bot = rig.agent("bot");
    ana = rig.reviewer("ana");
    stranger = KafkaClients.producer(rig.settings().kafka(), Map.of());
  }

  @AfterAll
  static void stop() {
    stranger.close();
    rig.close();
  }

  @Test
  void forgedRepeatedAndReorderedNoticesChangeNothing() throws Exception {
    Write waiting = Write.byPerson();
    Write declined = Write.byPerson();
    Write done = Write.byRule();
    JsonNode preview = waiting.preview(bot);
    ana.post(Client.path(declined.preview(bot)) + "/decline", Map.of()).ok();
    done.propose(bot, "?wait=60&until=final");
    double deadLetters = Ledger.metric(rig.url(), "countersign_dead_letters_total");

    for (String id :
        List.of(waiting.id(rig), declined.id(rig), done.id(rig), UUID.randomUUID().toString())) {
      for (int revision : List.of(2, 1, 1)) {
        publish(Topic.OUTCOMES, Codec.encode(new Notice(id, revision, "committed", null, null)));
        publish(Topic.APPROVALS, Codec.encode(new Notice(id, revision, "approved", null, null)));
        publish(Topic.VERDICTS, Codec.encode(new Notice(id, revision, "approved", null, null)));
        publish(Topic.PROPOSALS, Codec.encode(new ProposalReceived(id)));
      }
    }
    publish(Topic.APPROVALS, null);
    publish(Topic.APPROVALS, Codec.encode(new Notice("not an id", 1, "approved", null, null)));
    publish(Topic.PROPOSALS, Json.write(Write.byRule().body()).getBytes(UTF_8));
    Ledger.awaitConsumed(rig, Login.VERIFIER, Topic.PROPOSALS);
    Ledger.awaitConsumed(rig, Login.EXECUTOR, Topic.APPROVALS);

    assertThat(standing(bot.reread(preview, "?wait=1&until=final"))).isEqualTo("awaiting_review");
    assertThat(List.of(waiting.count(rig), declined.count(rig))).containsOnly("0");
    assertThat(Ledger.metric(rig.url(), "countersign_dead_letters_total"))
        .isEqualTo(deadLetters + 3);
    ana.approve(preview);
    Ledger.assertOnce(rig, waiting, done);
  }

  @Test
  void aSignedRecordSentAgainIsAnsweredAgainAndRunsOnce() throws Exception {
    Write write = Write.byRule();
    byte[] body = Json.write(write.body()).getBytes(UTF_8);
    publishSigned(body);
    publishSigned(body);
    Ledger.awaitCommitted(rig, List.of(write));
    Ledger.awaitConsumed(rig, Login.VERIFIER, Topic.PROPOSALS);
    int answers =
        soon("an answer")
            .until(() -> Ledger.notices(rig, Topic.OUTCOMES, write).size(), count -> count > 0);

    publishSigned(body);

    soon("another answer").until(() -> Ledger.notices(rig, Topic.OUTCOMES, write).size() > answers);
    Ledger.assertOnce(rig, write);
  }

  @Test
  void aRecordThatCannotBeStoredDoesNotStopItsPartition() throws Exception {
    rig.execute(
        "ALTER TABLE countersign.proposal ADD CONSTRAINT picky CHECK (idempotency_key <> 'unstorable')");
    double deadLetters = Ledger.metric(rig.url(), "countersign_dead_letters_total");
    Write next = Write.byRule();

    publishSigned(
        Json.write(Map.of("sql", Write.byRule().sql(), "idempotency_key", "unstorable"))
            .getBytes(UTF_8));
    publishSigned(Json.write(next.body()).getBytes(UTF_8));

    Ledger.assertOnce(rig, next);
    assertThat(Ledger.metric(rig.url(), "countersign_dead_letters_total"))
        .isEqualTo(deadLetters + 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"verifier", "executor"})
  void aProposalThatKillsItsSessionFailsAndHoldsNobodyUp(String victim) {
    JsonNode poison =
        bot.post("/v1/proposals", Map.of("sql", "INSERT INTO trap VALUES (1, '" + victim + "')"))
            .ok();
    String id = poison.get("id").asText();
    if (victim.equals("executor")) {
      Ledger.approve(ana, bot.reread(poison, "?wait=60")).ok();
    }
    Write neighbour = Write.byRule();
    neighbour.propose(bot, "");
    Ledger.assertOnce(rig, neighbour);

    // Attempts come seconds apart, so once one has been counted the rest are skipped.
    soon("a counted attempt")
        .until(
            () ->
                !rig.query(
                        "UPDATE countersign_state.progress SET attempts = ? WHERE proposal_id = ?::uuid AND attempts > 0 AND leased_by IS NULL RETURNING 1",
                        Retries.MOST_ATTEMPTS,
                        id)
                    .isEmpty());

    assertThat(standing(bot.reread(poison, "?wait=60&until=final")))
        .isEqualTo("failed too_many_attempts");
    assertThat(rig.query("SELECT count(*) FROM trap")).isEqualTo("0");
    assertThat(
            soon("the audit topic")
                .until(() -> Ledger.logged(rig), seen -> seen.containsKey(id + " outcome")))
        .containsEntry(id + " outcome", 1L)
        .doesNotContainKey(id + " row_change");
  }

  @Test
  void aBuildThatMeetsANewerSchemaStopsWorkingAndSpoilsNothing() {
    Write write = Write.byPerson();
    rig.cli("freeze").ok();
    Ledger.approve(ana, write.preview(bot)).ok();
    try (Log log = new Log()) {
      rig.execute("UPDATE countersign_state.control SET schema_version = schema_version + 1");
      soon("the refusal").until(() -> Ledger.status(rig.url(), "/health").status() == 503);
      assertThat(bot.post("/v1/proposals", Write.byRule().body()).refusal())
          .isEqualTo("503 unavailable");
      soon("the reason")
          .until(() -> log.entries().toString().contains("Install a newer Countersign"));
      String admin = rig.database().adminUrl();
      for (String[] command :
          List.of(
              new String[] {"serve", "executor", "--port", Integer.toString(Ports.free())},
              new String[] {"init", "--database", admin},
              new String[] {"unfreeze"})) {
        Rig.Output refused = rig.cli(command);
        assertThat(refused.status()).as(refused.err()).isEqualTo(2);
        assertThat(refused.err()).contains("Install a newer Countersign");
      }
    } finally {
      rig.execute("UPDATE countersign_state.control SET schema_version = schema_version - 1");
      rig.cli("unfreeze").ok();
    }
    Ledger.assertOnce(rig, write);
    soon("health").until(() -> Ledger.status(rig.url(), "/health").status() == 200);
  }

  @Test
  void theLogNamesTheProposalAndQuotesNoValueOrSecret() {
    rig.execute(
        """
        CREATE FUNCTION blurt() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'cannot keep %', NEW.new; END $$;
        CREATE TRIGGER blurt BEFORE INSERT ON countersign.row_change FOR EACH ROW EXECUTE FUNCTION blurt();
        """);
    Write write = Write.byRule();
    try (Log log = new Log()) {
      String id = write.propose(bot, "").get("id").asText();
      soon("the error")
          .until(
              () ->
                  log.entries().stream()
                      .anyMatch(
                          entry ->
                              entry.contains(id + " failed") && entry.contains("SQLSTATE P0001")));
      rig.execute("DROP FUNCTION blurt CASCADE");
      soon("the outcome").until(() -> log.entries().toString().contains(id + " is committed"));
      String rejected =
          bot.propose("UPDATE counter SET n = note::int WHERE note = 'private-cell' AND id = 1")
              .get("id")
              .asText();
      soon("the rejection")
          .until(
              () ->
                  log.entries()
                      .toString()
                      .contains(rejected + " is rejected: invalid_text_representation"));

      assertThat(log.entries().toString()).doesNotContain("private-cell", bot.token());
    }
    Ledger.assertOnce(rig, write);
  }

  @Test
  void everyMetricThatAnAlertOrTheManualNamesIsServed() throws IOException {
    Write.byRule().propose(bot, "?wait=60&until=final");
    String alerts = Files.readString(Path.of("../../compose/alerts.yml"));
    String manual = Files.readString(Path.of("../../docs/monitoring.md"));
    String served = Ledger.status(rig.url(), "/metrics").text();

    assertThat(
            Pattern.compile("countersign_\\w+")
                .matcher(alerts + manual)
                .results()
                .map(name -> name.group())
                .distinct())
        .hasSizeGreaterThan(10)
        .allSatisfy(name -> assertThat(served).containsPattern("(?m)^" + name + "(_bucket)?[ {]"));
    assertThat(
            Pattern.compile("(state|reason|part)=\"\\w+\"")
                .matcher(alerts)
                .results()
                .map(label -> label.group()))
        .isNotEmpty()
        .allSatisfy(label -> assertThat(served).contains(label));
    String operations = Files.readString(Path.of("../../docs/operations.md"));
    assertThat(
            Pattern.compile("alert: (\\w+)").matcher(alerts).results().map(alert -> alert.group(1)))
        .isNotEmpty()
        .allSatisfy(alert -> assertThat(operations).contains(alert));
  }

  @Test
  void theGaugesFollowReviewsFreezesAndTheSlot() {
    String waiting = "countersign_open_proposals{state=\"awaiting_review\"}";
    double before = Ledger.metric(rig.url(), waiting);
    JsonNode preview = Write.byPerson().preview(bot);
    rig.query(
        "UPDATE countersign_state.progress SET touched_at = now() - interval '1 hour' WHERE proposal_id = ?::uuid RETURNING 1",
        preview.get("id").asText());
    rig.cli("freeze").ok();
    double frozen = Ledger.metric(rig.url(), "countersign_frozen");
    rig.cli("unfreeze").ok();

    assertThat(List.of(frozen, Ledger.metric(rig.url(), "countersign_frozen")))
        .containsExactly(1.0, 0.0);
    assertThat(Ledger.metric(rig.url(), waiting)).isEqualTo(before + 1);
    assertThat(
            Ledger.metric(rig.url(), "countersign_oldest_open_seconds{state=\"awaiting_review\"}"))
        .isBetween(3600.0, 7200.0);
    soon("the slot").until(() -> Ledger.metric(rig.url(), "countersign_slot_active") == 1);
    assertThat(Ledger.metric(rig.url(), "countersign_slot_retained_bytes")).isPositive();
  }

  private static void publish(Topic topic, byte[] value) throws Exception {
    stranger
        .send(new ProducerRecord<>(topic.named(rig.settings().kafka().topicPrefix()), value))
        .get();
  }

  private static void publishSigned(byte[] value) throws Exception {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(
            Topic.PROPOSALS.named(rig.settings().kafka().topicPrefix()), 0, null, value);
    record
        .headers()
        .add(Signatures.KEY_HEADER, bot.credential().keyId().getBytes(UTF_8))
        .add(
            Signatures.SIGNATURE_HEADER,
            Signatures.sign(bot.credential().signingKey().reveal(), value).getBytes(UTF_8));
    stranger.send(record).get();
  }
}
