package dev.countersign.system.faults;

import static dev.countersign.system.Client.standing;
import static dev.countersign.system.faults.Ledger.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.proposal.WaitingFor;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whatever an agent sends, the application goes on. The agent's statements here would hold their
 * locks for ten minutes, so the application's write can only succeed if they are stopped.
 */
class GivingWayTest {
  private static final String SCHEMA =
      """
      CREATE TABLE slot (id int PRIMARY KEY, n int NOT NULL DEFAULT 0);
      INSERT INTO slot SELECT generate_series(1, 20);
      CREATE TABLE shelf (id int PRIMARY KEY);
      ALTER TABLE shelf OWNER TO $role;
      CREATE TABLE language (id int PRIMARY KEY, name text);
      INSERT INTO language VALUES (1, 'en');
      CREATE TABLE page (language int NOT NULL DEFAULT 1, n int, touched boolean) PARTITION BY RANGE (n);
      CREATE TABLE page_rest PARTITION OF page DEFAULT;
      INSERT INTO page (n) SELECT generate_series(1, 40000);
      ALTER TABLE page ADD FOREIGN KEY (language) REFERENCES language ON DELETE CASCADE;
      CREATE FUNCTION touch_pages() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        FOR i IN 0 .. 3 LOOP
          UPDATE public.page SET touched = true WHERE n % 4 = i;
          RESET ALL;
        END LOOP;
        RETURN NULL;
      EXCEPTION WHEN OTHERS THEN RETURN NULL;
      END $$;
      CREATE TRIGGER touch_pages AFTER UPDATE ON language FOR EACH ROW EXECUTE FUNCTION touch_pages();
      CREATE TABLE stall (service text);
      CREATE FUNCTION stall() RETURNS int LANGUAGE plpgsql AS $$
      BEGIN
        WHILE EXISTS (SELECT FROM stall WHERE session_user LIKE '%' || service OR current_query() ~ service) LOOP
          BEGIN PERFORM pg_sleep(0.05); EXCEPTION WHEN query_canceled THEN END;
        END LOOP;
        RETURN 1;
      END $$;
      GRANT ALL ON ALL TABLES IN SCHEMA public TO $role;
      """;

  private static final String POLICY =
      """
      agents:
        bot:
          role: $role
          profile: admin
          allowed_functions: [public.stall]
          limits: {statement_timeout: 10m, lock_timeout: 10m}
        hasty:
          role: $role
          profile: controlled_dml
          limits: {statement_timeout: 2s, lock_timeout: 1m}
      """;

  private static final String RUNS =
      " FROM pg_stat_activity WHERE datname = current_database() AND usename ~ 'verifier' AND state = 'active' AND query ~ 'countersign_state.run'";

  private static Rig rig;
  private static Client bot;
  private static Client ana;

  @BeforeAll
  static void start() {
    rig = Rig.start(SCHEMA, POLICY);
    bot = rig.agent("bot");
    ana = rig.reviewer("ana");
  }

  @AfterEach
  void letGo() {
    rig.execute("DELETE FROM stall");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE page SET touched = true WHERE touched IS NULL",
        "DELETE FROM language WHERE id = 1",
        "UPDATE language SET name = 'de' WHERE id = 1"
      })
  void aWriteFarPastTheLimitStopsWhileItRuns(String sql) {
    assertThat(standing(bot.propose(sql))).isEqualTo("rejected row_limit_exceeded");
    assertThat(Long.parseLong(rig.query("SELECT count(*) FROM page WHERE xmax::text <> '0'")))
        .isBetween(1L, 30_000L);
    rig.execute("DELETE FROM page; INSERT INTO page (n) SELECT generate_series(1, 40000)");
  }

  @Test
  void initReplacesATriggerThatDoesNotCount() {
    String name =
        rig.query(
            "SELECT tgname FROM pg_trigger WHERE tgrelid = 'page'::regclass AND NOT tgisinternal");
    rig.execute(
        "CREATE OR REPLACE TRIGGER "
            + name
            + " AFTER INSERT OR UPDATE OR DELETE ON page FOR EACH ROW"
            + " WHEN (session_user LIKE 'countersign%') EXECUTE FUNCTION countersign.capture()");

    rig.cli("init", "--database", rig.database().adminUrl()).ok();

    assertThat(
            rig.query(
                "SELECT tgenabled, pg_get_triggerdef(oid) LIKE '%count_write%' FROM pg_trigger"
                    + " WHERE tgrelid = 'page_rest'::regclass AND NOT tgisinternal"))
        .isEqualTo("A|t");
  }

  @Test
  void aDryRunACommitAndAnUndoGiveWayAndThenGoOn() {
    stall("verifier");
    JsonNode proposal = submit(bot, "UPDATE slot SET n = n + 1 WHERE id = 1", "SELECT stall()");
    interrupt(proposal, "UPDATE slot SET n = n WHERE id = 1");
    JsonNode preview = bot.reread(proposal, "?wait=60");

    stall("executor");
    Ledger.approve(ana, preview).ok();
    interrupt(proposal, "UPDATE slot SET n = n WHERE id = 1");
    assertThat(standing(bot.reread(proposal, "?wait=60&until=final"))).isEqualTo("committed");
    assertThat(rig.query("SELECT n FROM slot WHERE id = 1")).isEqualTo("1");

    rig.execute(
        """
        CREATE FUNCTION stall_row() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM stall(); RETURN NULL; END $$;
        CREATE TRIGGER stall AFTER UPDATE ON slot FOR EACH ROW WHEN (NEW.id = 1) EXECUTE FUNCTION stall_row();
        """);
    stall("verifier");
    JsonNode undo = bot.post(Client.path(proposal) + "/undo", Map.of()).ok();
    interrupt(undo, "UPDATE slot SET n = n WHERE id = 1");
    assertThat(standing(ana.approve(bot.reread(undo, "?wait=60")))).isEqualTo("committed");
    assertThat(rig.query("SELECT n FROM slot WHERE id = 1")).isEqualTo("0");
  }

  @Test
  void aReadGivesWayToAMigration() {
    stall("proposer");
    CompletableFuture<JsonNode> answer =
        CompletableFuture.supplyAsync(
            () ->
                bot.post("/v1/query", Map.of("sql", "SELECT stall() FROM slot WHERE id = 2")).ok());
    awaitRun("PgSleep");
    asApplication("LOCK TABLE slot");
    assertThat(answer.join().get("reason").asText()).isEqualTo("lock_timeout");
  }

  /** To PostgreSQL, a held connection is a process in a long pause, or a broken network. */
  @Test
  void aServiceThatStandsStillGivesWayAllTheSame() throws IOException {
    stall("proposer");
    try (Instance paused = new Instance(rig, Login.PROPOSER, null)) {
      CompletableFuture<JsonNode> answer =
          CompletableFuture.supplyAsync(
              () ->
                  bot.at(paused.url())
                      .post("/v1/query", Map.of("sql", "SELECT stall() FROM slot WHERE id = 2"))
                      .ok());
      awaitRun("PgSleep");
      paused.postgres.hold();
      asApplication("LOCK TABLE slot");
      paused.postgres.release();
      assertThat(answer.join().get("reason").asText()).isEqualTo("lock_timeout");
    }
  }

  /** Or a statement that met one run after another would wait out a grace for each. */
  @Test
  void aTransactionThatHasWaitedOnceIsServedAtOnce() throws SQLException {
    stall("verifier");
    JsonNode keepsTheWatchOn = submit(bot, "UPDATE slot SET n = 1 WHERE id = 10", "SELECT stall()");
    awaitRun("PgSleep");
    try (Connection application = inTransaction("SET lock_timeout = '20s'")) {
      assertThat(endsWithinItsGrace(application, 0)).isFalse();
      AtomicInteger lock = new AtomicInteger();
      soon("a blocker that got no grace")
          .until(() -> endsWithinItsGrace(application, lock.incrementAndGet()));
    }
    letGo();
    assertThat(standing(bot.reread(keepsTheWatchOn, "?wait=60"))).isEqualTo("awaiting_review");
  }

  private static boolean endsWithinItsGrace(Connection application, int lock) throws SQLException {
    String take = "pg_advisory_xact_lock(" + lock + ")";
    return rig.as(
        Login.VERIFIER,
        blocker -> {
          blocker.setAutoCommit(false);
          String ended =
              Jdbc.first(
                      blocker,
                      "SELECT format('pid = %s AND at < %L', pg_backend_pid(), now() + interval '200 ms'), "
                          + take,
                      row -> row.getString(1))
                  .orElseThrow();
          Jdbc.script(application, "SELECT " + take);
          return !rig.query("SELECT pid FROM countersign_state.gave_way WHERE " + ended).isEmpty();
        });
  }

  @Test
  void aRunDoesNotOutliveItsWatch() {
    stall("verifier");
    JsonNode proposal = submit(bot, "UPDATE slot SET n = 1 WHERE id = 11", "SELECT stall()");
    awaitRun("PgSleep");
    String first = rig.query("SELECT pid" + RUNS);

    rig.query(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query ~ '^CALL'");

    soon("the run's end").until(() -> !rig.query("SELECT pid" + RUNS).equals(first));
    letGo();
    assertThat(standing(bot.reread(proposal, "?wait=60"))).isEqualTo("awaiting_review");
  }

  @Test
  void anUndoWhoseRehearsalWasInterruptedIsRehearsedAgain() {
    stall("run_doomed");
    JsonNode proposal = submit(bot, "UPDATE slot SET n = 1 WHERE id = 12", "SELECT stall()");
    awaitRun("PgSleep");

    rig.query("SELECT pg_terminate_backend(pid, 5000)" + RUNS);

    letGo();
    assertThat(ana.reread(proposal, "?wait=60").at("/reversible/verdict").asText())
        .isEqualTo("exact");
  }

  @Test
  void aSchemaChangeThatQueuesForItsTableLetsReadersPass() throws SQLException {
    JsonNode proposal;
    try (Connection report = inTransaction("SELECT FROM shelf")) {
      proposal = submit(bot, "ALTER TABLE shelf ADD COLUMN label text");
      awaitRun("relation");
      asApplication("SELECT FROM shelf");
      report.commit();
    }
    assertThat(standing(ana.approve(bot.reread(proposal, "?wait=60")))).isEqualTo("committed");
  }

  /**
   * The run has already made its one check for a deadlock, so PostgreSQL would pick the
   * application.
   */
  @Test
  void theApplicationIsNotTheVictimOfADeadlock() throws SQLException {
    JsonNode proposal;
    try (Connection application = inTransaction("UPDATE slot SET n = 1 WHERE id = 4")) {
      proposal =
          submit(bot, "UPDATE slot SET n = 7 WHERE id = 3", "UPDATE slot SET n = 7 WHERE id = 4");
      awaitRun("transactionid");
      soon("the run's own check for a deadlock")
          .until(
              () ->
                  !rig.query("SELECT pid FROM pg_locks WHERE waitstart < now() - interval '1.1 s'")
                      .isEmpty());
      Jdbc.script(application, "UPDATE slot SET n = 1 WHERE id = 3");
      application.commit();
    }
    assertThat(standing(bot.reread(proposal, "?wait=60"))).isEqualTo("awaiting_review");
  }

  @Test
  void aLockIsWaitedOutUntilLockWaitHasPassed() throws SQLException {
    Client hasty = rig.agent("hasty");
    JsonNode patient;
    try (Connection application = inTransaction("UPDATE slot SET n = n WHERE id IN (5, 6)")) {
      patient = submit(hasty, "UPDATE slot SET n = 9 WHERE id = 5");
      JsonNode late = submit(hasty, "UPDATE slot SET n = 9 WHERE id = 6");
      awaitWaitingForLock(patient);
      assertThat(rig.cli(hasty, "show", patient.get("id").asText()).ok())
          .contains(WaitingFor.LOCK.explanation());
      soon("a minute's wait")
          .until(
              () ->
                  !rig.query(
                          "UPDATE countersign_state.progress SET lock_wait_ms = 60000"
                              + " WHERE proposal_id = ?::uuid AND leased_by IS NULL RETURNING 1",
                          late.get("id").asText())
                      .isEmpty());
      assertThat(standing(hasty.reread(late, "?wait=60"))).isEqualTo("rejected lock_timeout");
      application.commit();
    }
    JsonNode preview = hasty.reread(patient, "?wait=60");
    assertThat(standing(preview)).isEqualTo("awaiting_review");
    assertThat(preview.has("waiting_for")).isFalse();
  }

  @Test
  void aSlowRunKeepsItsLeaseFromASecondVerifier() throws IOException {
    stall("verifier");
    try (Instance second = new Instance(rig, Login.VERIFIER, null)) {
      JsonNode proposal = submit(bot, "UPDATE slot SET n = 1 WHERE id = 7", "SELECT stall()");
      awaitRun("PgSleep");
      String lease =
          "SELECT attempts, leased_by FROM countersign_state.progress WHERE state = 'received'";
      String held = rig.query(lease);
      String end =
          "SELECT next_attempt_at FROM countersign_state.progress WHERE state = 'received'";
      for (int renewal = 0; renewal < 2; renewal++) {
        String before = rig.query(end);
        soon("a renewal").until(() -> !rig.query(end).equals(before));
      }
      assertThat(rig.query(lease)).isEqualTo(held);
      letGo();
      assertThat(standing(bot.reread(proposal, "?wait=60"))).isEqualTo("awaiting_review");
      assertThat(Ledger.status(second.url(), "/health").status()).isEqualTo(200);
    }
  }

  /** Or the one that kills its process would use up the attempts of those beside it. */
  @Test
  void interruptedProposalsAreTriedAgainOneAtATime() {
    String attempts =
        "SELECT sum(attempts) FROM countersign_state.progress WHERE state = 'received'";
    stall("verifier");
    List<JsonNode> proposals =
        Stream.of(8, 9)
            .map(id -> submit(bot, "UPDATE slot SET n = 1 WHERE id = " + id, "SELECT stall()"))
            .toList();
    soon("both runs").until(() -> rig.query("SELECT count(*)" + RUNS), "2"::equals);

    rig.query("SELECT pg_terminate_backend(pid)" + RUNS);

    soon("one more attempt").until(() -> rig.query(attempts), "3"::equals);
    await()
        .during(Duration.ofMillis(1500))
        .atMost(Duration.ofSeconds(30))
        .until(() -> rig.query(attempts), "3"::equals);
    assertThat(proposals)
        .allMatch(each -> bot.reread(each, "").path("waiting_for").asText().equals("retry"));
    letGo();
    assertThat(proposals)
        .allMatch(each -> standing(bot.reread(each, "?wait=60")).equals("awaiting_review"));
  }

  private static JsonNode submit(Client agent, String... statements) {
    return agent
        .post(
            "/v1/proposals",
            Map.of("statements", Stream.of(statements).map(sql -> Map.of("sql", sql)).toList()))
        .ok();
  }

  private static void stall(String service) {
    rig.execute("INSERT INTO stall VALUES ('" + service + "')");
  }

  /** Runs the application's write against the stalled run, and then ends the stall. */
  private void interrupt(JsonNode proposal, String write) {
    awaitRun("PgSleep");
    asApplication(write);
    awaitWaitingForLock(proposal);
    letGo();
  }

  private static void awaitWaitingForLock(JsonNode proposal) {
    soon("waiting_for")
        .until(() -> ana.reread(proposal, "").path("waiting_for").asText(), "lock"::equals);
  }

  private static void awaitRun(String waitEvent) {
    soon("a run in " + waitEvent).until(() -> rig.sessionsIn(waitEvent) > 0);
  }

  private static void asApplication(String sql) {
    rig.execute("BEGIN; SET LOCAL lock_timeout = '20s'; " + sql + "; COMMIT");
  }

  private static Connection inTransaction(String sql) throws SQLException {
    Connection connection = rig.database().connect();
    connection.setAutoCommit(false);
    Jdbc.script(connection, sql);
    return connection;
  }
}
