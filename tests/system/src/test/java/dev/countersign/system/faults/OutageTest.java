package dev.countersign.system.faults;

import static dev.countersign.system.faults.Ledger.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.embedded.LocalKafka;
import dev.countersign.embedded.LocalPostgres;
import dev.countersign.model.proposal.State;
import dev.countersign.schemas.Topic;
import dev.countersign.store.Login;
import dev.countersign.store.records.Backlog;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import dev.countersign.system.faults.Ledger.Write;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Takes PostgreSQL and Kafka away from all five services, and from a start. */
class OutageTest {
  /** With {@code -Doutage.seconds=65}, an outage outlasts every client's own timeout. */
  private static final Duration OUTAGE = Duration.ofSeconds(Long.getLong("outage.seconds", 1));

  private static LocalPostgres postgres;
  private static LocalKafka kafka;
  private static Rig rig;
  private static Client bot;

  @BeforeAll
  static void start() {
    postgres = LocalPostgres.throwaway().start();
    kafka = LocalKafka.throwaway().start();
    rig = new Rig(postgres.newDatabase(), kafka.bootstrapServers(), Ledger.SCHEMA, Ledger.POLICY);
    rig.cli("init", "--database", rig.database().adminUrl()).ok();
    bot = rig.serveAll().agent("bot");
  }

  @AfterAll
  static void stop() {
    rig.stop();
    kafka.close();
    postgres.close();
  }

  @Test
  void postgresCrashesUnderLoad() {
    survive("postgresql", "kafka", postgres::crash, postgres::start);
  }

  @Test
  void kafkaStopsUnderLoad() {
    survive("kafka", "postgresql", kafka::stop, kafka::start);
  }

  private static void survive(String part, String other, Runnable stop, Runnable start) {
    List<Write> writes;
    try (Load load = new Load(bot);
        Log log = new Log()) {
      load.awaitMore(10);
      stop.run();
      awaitCheck(part, "down");
      assertThat(Ledger.status(rig.url(), "/health").status()).isEqualTo(503);
      awaitCheck(other, "ok");
      assertThat(Ledger.status(rig.url(), "/metrics").text())
          .contains("countersign_up{part=\"" + part + "\"} 0");
      Client.Answer refused = bot.post("/v1/proposals", Write.byRule().body());
      assertThat(refused.refusal()).isEqualTo("503 unavailable");
      assertThat(refused.text())
          .as("refused without trying the server")
          .contains("cannot reach " + part);
      assertThat(refused.headers().firstValue("Retry-After")).isPresent();
      await()
          .during(OUTAGE)
          .atMost(OUTAGE.plusSeconds(10))
          .until(() -> Ledger.status(rig.url(), "/health").status() == 503);

      start.run();
      load.awaitMore(10);
      writes = load.finish();
      assertThat(log.entries())
          .filteredOn(entry -> entry.contains(" " + part + " is down"))
          .hasSize(1);
      assertThat(log.entries())
          .noneMatch(entry -> entry.contains(" ERROR ") || entry.contains("\tat "))
          .filteredOn(entry -> entry.contains(" WARN "))
          .hasSizeLessThan(5);
    }
    Ledger.assertOnce(rig, writes);
    soon("health").until(() -> Ledger.status(rig.url(), "/health").status() == 200);
  }

  /** One story, since each restart of the servers takes seconds. */
  @Test
  void aRestartOfEverythingLosesNoNoticeAndWaitsForWhatIsMissing() throws SQLException {
    Write unannounced = Write.byPerson();
    JsonNode preview = unannounced.preview(bot);
    kafka.stop();
    Ledger.approve(rig.reviewer("ana"), preview).ok();
    Ledger.awaitCommitted(rig, List.of(unannounced));
    rig.stop();
    Ledger.skipWaits(rig);
    postgres.stop();

    startWithoutAnAuditorWhileTheServersAreDown();

    assertThat(
            soon("the notice")
                .until(
                    () -> Ledger.notices(rig, Topic.OUTCOMES, unannounced),
                    seen -> !seen.isEmpty()))
        .containsOnly("committed");
    Ledger.assertOnce(rig, unannounced, waitForAnAuditorWithoutSpendingAttempts());
  }

  private static void startWithoutAnAuditorWhileTheServersAreDown() {
    CompletableFuture<Rig> starting =
        CompletableFuture.supplyAsync(
            () -> rig.serve(Set.of(Login.PROPOSER, Login.VERIFIER, Login.EXECUTOR)),
            work -> new Thread(work).start());
    awaitCheck("postgresql", "down");
    assertThat(bot.post("/v1/proposals", Write.byRule().body()).refusal())
        .isEqualTo("503 unavailable");
    postgres.start();
    awaitCheck("kafka", "down");
    awaitCheck("postgresql", "ok");
    kafka.start();
    starting.join();
  }

  private static Write waitForAnAuditorWithoutSpendingAttempts() throws SQLException {
    Write write = Write.byRule();
    write.propose(bot, "");
    soon("the approval").until(() -> write.records(rig, "decision") == 1);

    List<Backlog.Entry> swept =
        rig.as(
            Login.EXECUTOR,
            connection -> Backlog.stalled(connection, State.APPROVED, Duration.ZERO));
    String waitingFor = bot.get("/v1/proposals/" + write.id(rig)).ok().path("waiting_for").asText();
    String doctor = rig.cli("doctor").out();
    rig.serveAll();

    assertThat(swept).isEmpty();
    assertThat(waitingFor).isEqualTo("auditor");
    assertThat(doctor).contains("Nothing commits until an auditor");
    return write;
  }

  private static void awaitCheck(String part, String state) {
    soon(part + " " + state)
        .ignoreException(UncheckedIOException.class)
        .until(
            () -> Ledger.status(rig.url(), "/health").json().at("/checks/" + part).asText(),
            state::equals);
  }
}
