package dev.countersign.system.upgrade;

import static dev.countersign.system.Client.standing;
import static dev.countersign.system.upgrade.ReleasedInstallation.file;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.cli.host.LocalStack;
import dev.countersign.cli.host.ServiceHost;
import dev.countersign.model.Json;
import dev.countersign.model.Secret;
import dev.countersign.platform.settings.SettingsFile;
import dev.countersign.schemas.Signatures;
import dev.countersign.store.records.Credentials;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Opens what commit 816b673 stored. The fixtures' README says what they hold. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class UpgradeTest {
  private static ReleasedInstallation released;
  private static JsonNode answers;
  private static Client agent;
  private static Client reviewer;
  private static ServiceHost host;

  @BeforeAll
  static void upgrade(@TempDir Path folder) throws Exception {
    released = new ReleasedInstallation(folder);
    answers = ReleasedInstallation.json("answers.json");
    JsonNode tokens = ReleasedInstallation.json("tokens.json");
    agent = client(tokens.get("agent"));
    reviewer = client(tokens.get("reviewer"));
    // The open proposals have long expired, by PostgreSQL's clock and by the services'.
    released.database.execute("UPDATE countersign_state.progress SET expires_at = now() + '1 day'");
    Instant then = Instant.parse(stored("frozen").get("created_at").asText());
    cli("init", "--database", released.database.adminUrl());
    serve(Clock.offset(Clock.systemUTC(), Duration.between(Instant.now(), then)));
  }

  @AfterAll
  static void stop() {
    if (host != null) {
      host.close();
    }
    released.close();
  }

  @Test
  @Order(1)
  void proposalsReadAsTheyDid() {
    assertThat(answers).hasSize(8);
    for (JsonNode answer : answers) {
      JsonNode proposal = answer.get("proposal");
      assertKept(proposal, reviewer.reread(proposal, ""));
      assertKept(
          answer.get("changes"),
          reviewer.get(Client.path(proposal) + "/changes").ok().get("items"));
    }
    assertThat(reviewer.get("/v1/blame?table=member&key.id=4").ok().at("/items/0/id"))
        .isEqualTo(stored("deleted").get("id"));
  }

  @Test
  @Order(2)
  void anIdempotencyKeyStillRunsOnce() {
    JsonNode again =
        agent
            .post(
                "/v1/proposals",
                Map.of(
                    "sql",
                    "UPDATE tally SET n = n + 1 WHERE id = 1",
                    "idempotency_key",
                    "first-count"))
            .ok();

    assertThat(again.get("id")).isEqualTo(stored("by_rule").get("id"));
  }

  @Test
  @Order(3)
  void openProposalsCommitUnderTheirDigests() {
    cli("unfreeze");
    Client second =
        client(Json.read(cli("token", "create", "--reviewer", "second", "--json"), JsonNode.class));

    assertThat(
            List.of(
                reviewer.reread(stored("frozen"), "?wait=60&until=final"),
                reviewer.approve(stored("waiting")),
                second.approve(stored("half_approved")),
                second.approve(stored("open_undo"))))
        .allSatisfy(
            done ->
                assertThat(standing(done) + " " + done.get("revision"))
                    .as("%s", done)
                    .isEqualTo("committed 1"));
    assertThat(released.database.rows("SELECT title FROM loan ORDER BY id"))
        .containsExactly("World atlas", "Herbal");
    assertThat(released.database.query("SELECT sum(amount), (SELECT n FROM tally) FROM fine"))
        .isEqualTo("10.50|0");
  }

  @Test
  @Order(4)
  void aCommitCanBeUndone() {
    host.close();
    serve(Clock.systemUTC());

    JsonNode undo = agent.post(Client.path(stored("deleted")) + "/undo?wait=60", Map.of()).ok();

    assertThat(standing(reviewer.approve(undo))).isEqualTo("committed");
    assertThat(
            released.database.query(
                "SELECT email, title FROM member m JOIN loan ON member_id = m.id WHERE m.id = 4"))
        .isEqualTo("m4@example.com|Almanac");
  }

  @Test
  @Order(5)
  void theSigningKeyAndThePolicyStillWork() {
    String body =
        "{\"sql\": \"UPDATE tally SET n = 7 WHERE id = 1\", \"idempotency_key\": \"signed\"}";
    String signature =
        Signatures.sign(
            agent.credential().signingKey().reveal(), body.getBytes(StandardCharsets.UTF_8));

    released.publish(
        "proposals",
        body,
        Map.of(
            Signatures.KEY_HEADER,
            agent.credential().keyId(),
            Signatures.SIGNATURE_HEADER,
            signature));

    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> released.database.query("SELECT n FROM tally"), "7"::equals);
  }

  @Test
  @Order(6)
  void theLogGoesOnFromItsCheckpoint() throws IOException {
    String export = Files.readString(file("export.jsonl"));
    String checkpoint = file("checkpoint.json").toString();
    String key = file("audit-key.txt").toString();

    cli(
        "audit",
        "verify",
        "--file",
        file("export.jsonl").toString(),
        "--checkpoint",
        checkpoint,
        "--key",
        key);
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              cli(
                  "audit",
                  "verify",
                  "--against-database",
                  "--checkpoint",
                  checkpoint,
                  "--key",
                  key);
              assertThat(cli("audit", "export")).startsWith(export).contains("\"signed\"");
            });
  }

  /** A later release may add fields, but changes none. */
  private static void assertKept(JsonNode before, JsonNode now) {
    if (before.isObject()) {
      before.properties().forEach(field -> assertKept(field.getValue(), now.path(field.getKey())));
    } else if (before.isArray()) {
      assertThat(now).hasSameSizeAs(before);
      for (int i = 0; i < before.size(); i++) {
        assertKept(before.get(i), now.get(i));
      }
    } else {
      assertThat(now.toString()).isEqualTo(before.toString());
    }
  }

  private static JsonNode stored(String name) {
    return answers.get(name).get("proposal");
  }

  private static Client client(JsonNode token) {
    return Client.of(
        released.url,
        new Credentials.Issued(
            token.get("key_id").asText(),
            new Secret(token.get("token").asText()),
            token.hasNonNull("signing_key")
                ? new Secret(token.get("signing_key").asText())
                : null));
  }

  private static void serve(Clock clock) {
    host =
        ServiceHost.start(SettingsFile.load(released.home), released.home, LocalStack.ALL, clock);
  }

  private static String cli(String... words) {
    return Rig.run(released.home.environment(), words).ok();
  }
}
