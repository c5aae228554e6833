package dev.countersign.system.faults;

import static dev.countersign.system.faults.Ledger.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.schemas.Topic;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import dev.countersign.system.faults.Ledger.Write;
import java.io.IOException;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stops each service at each step between its database commit, its notice and its offset. */
class CrashTest {
  /** The record that each service writes. */
  private static final Map<Login, String> RECORD =
      Map.of(
          Login.PROPOSER,
          "proposal",
          Login.VERIFIER,
          "verification",
          Login.REVIEWER,
          "decision",
          Login.EXECUTOR,
          "outcome");

  enum Step {
    IN_COMMIT,
    AFTER_COMMIT,
    IN_PUBLISH,
    AFTER_PUBLISH,
    AFTER_OFFSET
  }

  private static final Map<Login, Instance> RUNNING = new EnumMap<>(Login.class);
  private static final List<CompletableFuture<Void>> DYING = new ArrayList<>();
  private static final List<Write> COMMITTED = new ArrayList<>();
  private static Rig rig;
  private static Client bot;
  private static Client person;

  @BeforeAll
  static void start() throws IOException {
    rig = Rig.install(Ledger.SCHEMA, Ledger.POLICY);
    Gate.install(rig);
    rig.serve(Set.of(Login.AUDITOR));
    bot = rig.agent("bot");
    person = rig.reviewer("ana");
    for (Login service : RECORD.keySet()) {
      replace(service);
    }
  }

  @AfterAll
  static void stop() {
    RUNNING.keySet().forEach(CrashTest::kill);
    DYING.forEach(CompletableFuture::join);
    try {
      Ledger.assertOnce(rig, COMMITTED);
      rig.cli("audit", "verify", "--against-database").ok();
    } finally {
      rig.close();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "PROPOSER, IN_COMMIT",
    "PROPOSER, AFTER_COMMIT",
    "VERIFIER, IN_COMMIT",
    "VERIFIER, AFTER_COMMIT",
    "VERIFIER, IN_PUBLISH",
    "REVIEWER, IN_COMMIT",
    "REVIEWER, AFTER_COMMIT",
    "EXECUTOR, IN_COMMIT",
    "EXECUTOR, AFTER_COMMIT",
    "EXECUTOR, IN_PUBLISH",
    "EXECUTOR, AFTER_PUBLISH",
    "EXECUTOR, AFTER_OFFSET"
  })
  void aKilledServiceLosesAndRepeatsNothing(Login service, Step step) throws Exception {
    Instance victim = RUNNING.get(service);
    Write write = service == Login.REVIEWER ? Write.byPerson() : Write.byRule();
    boolean takesEffect = step != Step.IN_COMMIT && step != Step.AFTER_OFFSET;
    if (step != Step.AFTER_OFFSET) {
      victim.kafka.loseRequests(ApiKeys.OFFSET_COMMIT);
    }
    try (Gate gate = new Gate(rig, RECORD.get(service))) {
      ask(write);
      gate.awaitCommit();
      switch (step) {
        case IN_COMMIT, AFTER_COMMIT -> victim.postgres.hold();
        case IN_PUBLISH -> victim.kafka.loseRequests(ApiKeys.PRODUCE);
        case AFTER_PUBLISH -> victim.kafka.loseAnswers(ApiKeys.PRODUCE);
        case AFTER_OFFSET ->
            Ledger.awaitConsumed(
                rig, service, service == Login.VERIFIER ? Topic.PROPOSALS : Topic.APPROVALS);
      }
      if (!takesEffect) {
        kill(service);
        gate.abortCommit();
      }
    }
    if (takesEffect) {
      soon("the record").until(() -> write.records(rig, RECORD.get(service)) == 1);
      soon("the notice")
          .until(() -> step == Step.AFTER_COMMIT || victim.kafka.hasLost(ApiKeys.PRODUCE));
      kill(service);
    }
    assertThat(write.records(rig, RECORD.get(service))).isEqualTo(takesEffect ? 1 : 0);

    Ledger.skipWaits(rig);
    replace(service);
    if (!takesEffect) {
      askAgain(service, write);
    }

    assertCommittedOnce(write);
    assertThat(agent().post("/v1/proposals", write.body()).ok().get("id").asText())
        .isEqualTo(write.id(rig));
  }

  @ParameterizedTest
  @CsvSource({
    "PROPOSER, false", "PROPOSER, true", "VERIFIER, false", "VERIFIER, true",
    "REVIEWER, false", "REVIEWER, true", "EXECUTOR, false", "EXECUTOR, true"
  })
  void aConnectionLostDuringCommitMeansUnknown(Login service, boolean takesEffect)
      throws Exception {
    Proxy connection = RUNNING.get(service).postgres;
    Write write = service == Login.REVIEWER ? Write.byPerson() : Write.byRule();
    CompletableFuture<Client.Answer> answer;
    try (Gate gate = new Gate(rig, RECORD.get(service))) {
      answer = ask(write);
      gate.awaitCommit();
      connection.hold();
      if (!takesEffect) {
        gate.abortCommit();
      }
    }
    soon("the record")
        .until(() -> write.records(rig, RECORD.get(service)) == (takesEffect ? 1 : 0));
    connection.cut();

    if (service == Login.PROPOSER || service == Login.REVIEWER) {
      assertThat(answer.get().refusal()).isEqualTo("503 unavailable");
      assertThat(answer.get().text()).contains("may or may not");
    }
    Ledger.skipWaits(rig);
    if (!takesEffect) {
      askAgain(service, write);
    }
    assertCommittedOnce(write);
    assertThat(
            soon("the outcome's notice")
                .until(() -> Ledger.notices(rig, Topic.OUTCOMES, write), seen -> !seen.isEmpty()))
        .containsOnly("committed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPausedExecutorThatWakesAfterAnotherTookOverWritesNothing(boolean inItsTransaction)
      throws Exception {
    kill(Login.EXECUTOR);
    Instance paused = replace(Login.EXECUTOR);
    Write write = Write.byPerson();
    JsonNode preview = write.preview(rig.agent("patient").at(agent().url()));
    if (inItsTransaction) {
      try (Connection user = Ledger.lockRow(rig, write)) {
        Ledger.approve(reviewer(), preview).ok();
        Ledger.awaitLockWait(rig, Login.EXECUTOR);
        paused.postgres.hold();
        user.rollback();
      }
    } else {
      paused.postgres.holdAt("countersign_state.run(");
      Ledger.approve(reviewer(), preview).ok();
      soon("the pause").until(paused.postgres::isHeld);
    }
    paused.kafka.hold();

    try (Instance other = new Instance(rig, Login.EXECUTOR, "executor")) {
      if (inItsTransaction) {
        assertThat(write.records(rig, "outcome")).isZero();
        // What idle_in_transaction_session_timeout does after 30 seconds.
        soon("the paused transaction")
            .until(
                () ->
                    rig.query(
                            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction' AND usename LIKE '%executor'")
                        .equals("t"));
      }
      Ledger.skipWaits(rig);
      Ledger.awaitCommitted(rig, List.of(write));
      paused.postgres.release();
      soon("the paused step's end")
          .until(
              () ->
                  Ledger.metric(paused.url(), "countersign_step_seconds_count{step=\"executor\"}")
                      > 0);
      assertThat(Ledger.metric(paused.url(), "countersign_transitions_total{state=\"committed\"}"))
          .isZero();
      assertThat(Ledger.metric(other.url(), "countersign_transitions_total{state=\"committed\"}"))
          .isOne();
    }
    kill(Login.EXECUTOR);
    replace(Login.EXECUTOR);
    assertCommittedOnce(write);
  }

  @Test
  void aServerThatFallsSilentDoesNotKeepACallerWaiting() throws Exception {
    Instance proposer = RUNNING.get(Login.PROPOSER);
    Write write = Write.byRule();
    CompletableFuture<Client.Answer> answer;
    try (Gate gate = new Gate(rig, "proposal")) {
      answer = ask(write);
      gate.awaitCommit();
      proposer.postgres.hold();
    }

    // The socket's own timeout is longer than the client's.
    assertThat(answer.get().refusal()).isEqualTo("503 unavailable");
    assertThat(Ledger.status(proposer.url(), "/health").json().at("/checks/postgresql").asText())
        .isEqualTo("down");
    proposer.postgres.release();
    assertThat(write.propose(agent(), "").get("id").asText()).isEqualTo(write.id(rig));
    assertCommittedOnce(write);
  }

  /** The audit log is checked for all of them at the end. */
  private static void assertCommittedOnce(Write write) {
    Ledger.awaitCommitted(rig, List.of(write));
    COMMITTED.add(write);
  }

  /** Makes the one request after which the services owe the write. */
  private static CompletableFuture<Client.Answer> ask(Write write) {
    Client agent = agent();
    Client reviewer = reviewer();
    return CompletableFuture.supplyAsync(
        () ->
            write.table().equals("account")
                ? Ledger.approve(reviewer, write.preview(agent))
                : agent.post("/v1/proposals", write.body()),
        work -> new Thread(work).start());
  }

  /** A caller whose request was never recorded must repeat it. The other services need no help. */
  private static void askAgain(Login service, Write write) {
    if (service == Login.PROPOSER || service == Login.REVIEWER) {
      soon("the repeated request")
          .until(() -> ask(write).get(), answer -> answer.status() != 503)
          .ok();
    }
  }

  private static Client agent() {
    return bot.at(RUNNING.get(Login.PROPOSER).url());
  }

  private static Client reviewer() {
    return person.at(RUNNING.get(Login.REVIEWER).url());
  }

  private static void kill(Login service) {
    DYING.add(RUNNING.get(service).kill());
  }

  private static Instance replace(Login service) throws IOException {
    RUNNING.put(service, new Instance(rig, service, service.code()));
    return RUNNING.get(service);
  }
}
