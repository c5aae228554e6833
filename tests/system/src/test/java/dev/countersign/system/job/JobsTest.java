package dev.countersign.system.job;

import static dev.countersign.system.Client.standing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.embedded.LocalPostgres;
import dev.countersign.model.job.JobProgress.SlowedBy;
import dev.countersign.store.records.Strain;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

class JobsTest {
  private static final String SCHEMA =
      """
      CREATE TABLE reading (site text, day date, n int NOT NULL DEFAULT 0, PRIMARY KEY (site, day)) PARTITION BY RANGE (day);
      CREATE TABLE reading_old PARTITION OF reading FOR VALUES FROM (MINVALUE) TO ('2020-06-01');
      CREATE TABLE reading_new PARTITION OF reading DEFAULT;
      INSERT INTO reading SELECT site, date '2020-01-01' + g
      FROM unnest(ARRAY['north', 'o''clock', 'Süd, "ost"']) site, generate_series(1, 500) g;
      DO $$ DECLARE name text; BEGIN
        FOREACH name IN ARRAY '{slow, parent, bounded, sparse, guarded, kept, shown, copied}'::text[] LOOP
          EXECUTE format('CREATE TABLE %I (id int PRIMARY KEY, n int NOT NULL DEFAULT 0);'
                         'INSERT INTO %1$I SELECT generate_series(1, 1000)', name);
        END LOOP;
      END $$;
      INSERT INTO sparse SELECT generate_series(1001, 30000);
      CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.003); RETURN NEW; END';
      CREATE TRIGGER dawdle BEFORE UPDATE ON slow FOR EACH ROW EXECUTE FUNCTION dawdle();
      CREATE TABLE child (parent int PRIMARY KEY REFERENCES parent ON DELETE CASCADE);
      CREATE TABLE keyless (n int);
      CREATE VIEW seen AS TABLE kept;
      GRANT ALL ON ALL TABLES IN SCHEMA public TO $role
      """;
  private static final String POLICY =
      """
      agents:
        small: {role: $role, profile: controlled_dml}
        bot:
          role: $role
          profile: controlled_dml
          jobs: {max_rows: 100000}
          limits: {max_rows: 200}
          rules:
            - {name: few, when: {tables: [public.guarded, public.kept], max_rows: 200}, then: approve}
            - {name: keep, when: {touches: [public.kept], operations: [delete]}, then: deny}
            - {name: many, when: {touches: [public.guarded], min_rows: 900}, then: review, approvals: 2}
      """;

  private static Rig rig;
  private static Client bot;
  private static Client reviewer;

  @BeforeAll
  static void start() {
    rig = Rig.install(SCHEMA, POLICY).serveAll();
    bot = rig.agent("bot");
    reviewer = rig.reviewer("first");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @Test
  void eachRowOfACompositeKeyChangesOnceAndIsUndoneAndLogged() {
    JsonNode job =
        send(
            "UPDATE reading r SET n = r.n + 1 WHERE day > '2000-01-01' OR n < 0",
            Map.of("max_rows", 2000, "every_row", "new.n == old.n + 1"));
    assertThat(job.get("estimated_rows").asInt()).isEqualTo(1500);
    assertThat(reviewer.changes(job))
        .extracting(change -> change.at("/key/site").asText())
        .contains("north", "o'clock", "Süd, \"ost\"");
    rig.execute("INSERT INTO reading VALUES ('zzz', '2020-01-01')");

    assertThat(settled(approve(reviewer, job)).get("rows").asInt()).isEqualTo(1500);

    assertThat(rig.query("SELECT n, count(*) FROM reading GROUP BY n ORDER BY n"))
        .isEqualTo("0|1\n1|1500");
    assertThat(reviewer.get("/v1/proposals?limit=1").ok().at("/items/0/id"))
        .isEqualTo(job.get("id"));
    JsonNode undo = settled(act(reviewer, job, "undo").ok());
    assertThat(standing(settled(approve(reviewer, undo)))).isEqualTo("completed");
    assertThat(rig.query("SELECT max(n) FROM reading")).isEqualTo("0");
    assertThat(standing(settled(act(reviewer, job, "undo").ok()))).isEqualTo("failed no_effect");
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              assertThat(
                      rig.cli("audit", "export")
                          .ok()
                          .lines()
                          .filter(
                              line ->
                                  line.contains("\"row_change\"")
                                      && line.contains("public.reading")))
                  .hasSize(3000);
              rig.cli("audit", "verify", "--against-database").ok();
            });
  }

  @Test
  void aPauseAFreezeAndACancelHoldOnceTheyAnswer() throws InterruptedException {
    JsonNode job =
        approve(reviewer, send("UPDATE slow SET n = n + 1 WHERE true", Map.of("max_rows", 1000)));
    await().atMost(Duration.ofMinutes(1)).until(() -> done() > 0);

    assertThat(standing(act(reviewer, job, "pause").ok())).isEqualTo("paused");
    int paused = done();
    assertThat(act(bot, job, "resume").refusal()).isEqualTo("403 forbidden");
    rig.cli("freeze").ok();
    assertThat(act(reviewer, job, "resume").ok().get("waiting_for").asText()).isEqualTo("unfreeze");
    Thread.sleep(1500);
    assertThat(done()).isEqualTo(paused);
    rig.cli("unfreeze").ok();
    await().atMost(Duration.ofMinutes(1)).until(() -> done() > paused);
    JsonNode cancelled = act(bot, job, "cancel").ok();

    Thread.sleep(500);
    assertThat(standing(cancelled)).isEqualTo("cancelled");
    assertThat(cancelled.get("rows").asInt()).isEqualTo(done()).isLessThan(1000);
    assertThat(rig.query("SELECT max(n) FROM slow")).isEqualTo("1");
  }

  @Test
  void aBatchOutsideTheShapeWaitsForAPerson() {
    JsonNode job = send("DELETE FROM parent WHERE true", Map.of("max_rows", 2000));
    rig.execute("INSERT INTO child VALUES (750)");

    JsonNode batch = held(approve(reviewer, job));
    assertThat(batch.at("/review/why").asText()).contains("deletes from public.child");
    reviewer.post(Client.path(batch) + "/decline", Map.of()).ok();
    assertThat(rig.query("TABLE child")).isEqualTo("750");
    reviewer.approve(held(act(reviewer, job, "resume").ok()));

    JsonNode ended = settled(job);
    assertThat(standing(ended) + " " + ended.get("rows")).isEqualTo("completed 1001");
  }

  @Test
  void aBatchPastTheBoundsIsHeldAndFallsWithItsJob() {
    JsonNode tooMany = send("UPDATE bounded SET n = 1 WHERE true", Map.of("max_rows", 450));
    JsonNode batch = held(approve(reviewer, tooMany));
    act(reviewer, tooMany, "cancel").ok();

    assertThat(standing(reviewer.reread(batch, ""))).isEqualTo("withdrawn");
    assertThat(Integer.parseInt(rig.query("SELECT sum(n) FROM bounded"))).isBetween(1, 450);

    JsonNode odd =
        send(
            "UPDATE bounded SET n = id WHERE true",
            Map.of("max_rows", 1000, "every_row", "new.n != 777"));
    assertThat(held(approve(reviewer, odd)).at("/review/why").asText()).contains("every_row");
    assertThat(rig.query("SELECT n FROM bounded WHERE id = 777")).isEqualTo("0");
  }

  @Test
  void samplesFindTheFewRowsThatMatchAndALockOnlyDelaysTheJob() throws SQLException {
    JsonNode job = send("UPDATE sparse SET n = n + 1 WHERE id % 5000 = 0", Map.of("max_rows", 6));
    try (Connection application = rig.database().connect()) {
      application.setAutoCommit(false);
      application.createStatement().execute("SELECT FROM sparse WHERE id = 30000 FOR UPDATE");
      approve(reviewer, job);
      awaitSlowedBy(job, "lock_waits");
    }

    assertThat(standing(settled(job))).isEqualTo("completed");
    assertThat(rig.query("SELECT sum(n), max(n) FROM sparse")).isEqualTo("6|1");
  }

  @Test
  void aReplicaThatIsBehindSlowsTheJob() throws SQLException, InterruptedException {
    JsonNode job = send("UPDATE copied SET n = n + 1 WHERE true", Map.of("max_rows", 1000));
    try (Connection replica =
        DriverManager.getConnection(
            rig.database().jdbcUrl()
                + "?replication=true&preferQueryMode=simple&assumeMinServerVersion=15",
            LocalPostgres.SUPERUSER,
            rig.database().adminPassword())) {
      PGReplicationStream wal =
          replica
              .unwrap(PGConnection.class)
              .getReplicationAPI()
              .replicationStream()
              .physical()
              .withStartPosition(
                  LogSequenceNumber.valueOf(rig.query("SELECT pg_current_wal_flush_lsn()")))
              .start();
      rig.execute("INSERT INTO keyless VALUES (1)");
      wal.read();
      Thread.sleep(5500);
      wal.setAppliedLSN(wal.getLastReceiveLSN());
      wal.forceUpdateStatus();
      approve(reviewer, job);
      awaitSlowedBy(job, "replica_lag");
    }

    assertThat(standing(settled(job))).isEqualTo("completed");
  }

  @Test
  void anAuditLogThatIsFarBehindIsAStrain() throws SQLException {
    Rig.commit(bot, reviewer, "INSERT INTO keyless VALUES (2)");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> rig.query("SELECT count(*) FROM countersign_state.audit_position"), "1"::equals);
    try (Connection connection = rig.database().connect()) {
      connection.setAutoCommit(false);
      assertThat(Strain.read(connection)).isNotEqualTo(Optional.of(SlowedBy.AUDIT_LAG));
      connection
          .createStatement()
          .execute("UPDATE countersign_state.audit_position SET logged = '{[-300000,-200000)}'");
      assertThat(Strain.read(connection)).contains(SlowedBy.AUDIT_LAG);
    }
  }

  @Test
  void aRuleOnSizeCountsTheWholeJobAndNoRuleApprovesOne() {
    JsonNode job = send("UPDATE guarded SET n = 1 WHERE true", Map.of("max_rows", 1000));

    assertThat(reviewer.post(path(job) + "/approve", Map.of("digest", "0".repeat(64))).refusal())
        .isEqualTo("409 stale_digest");
    assertThat(standing(approve(reviewer, job))).isEqualTo("awaiting_review");
    assertThat(standing(settled(approve(rig.reviewer("second"), job)))).isEqualTo("completed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      INSERT INTO kept VALUES (0)                                         | forbidden_statement | neither an UPDATE
      UPDATE keyless SET n = 1 WHERE true                                 | forbidden_statement | primary key
      UPDATE seen SET n = 1 WHERE true                                    | forbidden_statement | primary key
      UPDATE kept SET n = 1 WHERE true RETURNING id                       | forbidden_statement | RETURNING
      WITH d AS (DELETE FROM keyless WHERE true) DELETE FROM kept WHERE true | forbidden_statement | second write
      UPDATE kept SET id = id + 5000 WHERE true                           | forbidden_statement | change the primary key
      UPDATE kept SET n = 1 WHERE n = 9                                   | no_effect           | no row
      DELETE FROM kept WHERE true                                         | rule_denied         | keep
      """)
  void whatCannotBeAJobIsRefusedWithTheReason(String sql, String reason, String words) {
    JsonNode job = send(sql, Map.of("max_rows", 1000));

    assertThat(standing(job)).isEqualTo("failed " + reason);
    assertThat(job.at("/problem/message").asText()).contains(words);
  }

  @Test
  void onlyAnAgentThatMayRunJobsIsPointedToThem() {
    String sql = "UPDATE sparse SET n = 5 WHERE id < 1500";
    Client small = rig.agent("small");

    assertThat(bot.propose(sql).at("/problem/hint").asText()).contains("/v1/jobs");
    assertThat(small.propose(sql).at("/problem/hint").asText()).isNotEmpty().doesNotContain("job");
    assertThat(
            small.post("/v1/jobs", Map.of("sql", sql, "bounds", Map.of("max_rows", 1))).refusal())
        .isEqualTo("403 forbidden");
    assertThat(
            bot.post("/v1/jobs", Map.of("sql", sql, "bounds", Map.of("max_rows", 100_001)))
                .refusal())
        .isEqualTo("403 forbidden");
    assertThat(bot.post("/v1/jobs", Map.of("sql", sql)).refusal()).isEqualTo("400 invalid_request");
    assertThat(
            bot.post(
                    "/v1/jobs",
                    Map.of("sql", sql, "bounds", Map.of("max_rows", 1, "every_row", "new.n ==")))
                .refusal())
        .isEqualTo("400 invalid_request");
  }

  @Test
  void aJobGoesByMcpAndByCommand() {
    String sql = "UPDATE shown SET n = 1 WHERE true";
    JsonNode job =
        bot.post(
                "/mcp",
                Map.of(
                    "jsonrpc",
                    "2.0",
                    "id",
                    1,
                    "method",
                    "tools/call",
                    "params",
                    Map.of(
                        "name",
                        "start_job",
                        "arguments",
                        Map.of(
                            "sql",
                            sql,
                            "bounds",
                            Map.of("max_rows", 1000),
                            "idempotency_key",
                            "once"))))
            .ok()
            .at("/result/structuredContent");
    String id = job.get("id").asText();

    assertThat(rig.cli(bot, "job", "start", sql, "--max-rows=1000", "--idempotency-key=once").ok())
        .contains("awaiting_review " + id);
    Rig.Output watched =
        rig.cli(reviewer, "job", "approve", id, "--digest", job.get("digest").asText(), "--watch");
    assertThat(watched.ok()).contains("completed", "100%, 1,000 rows changed");
    assertThat(watched.err()).contains("-] ");
  }

  private static int done() {
    return Integer.parseInt(rig.query("SELECT sum(n) FROM slow"));
  }

  private static String path(JsonNode job) {
    return "/v1/jobs/" + job.get("id").asText();
  }

  private static JsonNode send(String sql, Map<String, ?> bounds) {
    return bot.post("/v1/jobs?wait=60", Map.of("sql", sql, "bounds", bounds)).ok();
  }

  private static JsonNode approve(Client person, JsonNode job) {
    assertThat(standing(job)).as("%s", job).isEqualTo("awaiting_review");
    return person.post(path(job) + "/approve", Map.of("digest", job.get("digest"))).ok();
  }

  private static Client.Answer act(Client caller, JsonNode job, String verb) {
    return caller.post(path(job) + "/" + verb, Map.of());
  }

  private static void awaitSlowedBy(JsonNode job, String strain) {
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> reviewer.get(path(job)).ok().path("slowed_by").asText(), strain::equals);
  }

  private static JsonNode settled(JsonNode job) {
    return reviewer.get(path(job) + "?wait=60").ok();
  }

  private static JsonNode held(JsonNode job) {
    JsonNode paused = settled(job);
    assertThat(standing(paused)).as("%s", paused).isEqualTo("paused");
    return reviewer.get("/v1/proposals/" + paused.get("held_by").asText() + "?wait=60").ok();
  }
}
