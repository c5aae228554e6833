package dev.countersign.system;

import static dev.countersign.system.Tenants.column;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import dev.countersign.model.identity.Agent;
import dev.countersign.store.Jdbc;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Several tenants at once, on a pool of three connections. */
class SharedPoolTest {
  private static final long SEED = Long.getLong("seed", 20_270_102);
  private static final int STATEMENTS_EACH = Integer.getInteger("statements", 60);
  private static final int POOL = 3;
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** Each row's secret names its place, and no statement below spells one out. */
  private static final Pattern SECRET = Pattern.compile("secret:t\\d:w\\d");

  private static final String SCHEMA =
      """
      CREATE TABLE folder (id int PRIMARY KEY, org text, desk text, secret text, n int DEFAULT 0);
      CREATE TABLE page (id int, org text, desk text, secret text, n int DEFAULT 0,
                         folder int REFERENCES folder ON DELETE CASCADE) PARTITION BY HASH (id);
      CREATE TABLE page_0 PARTITION OF page FOR VALUES WITH (MODULUS 2, REMAINDER 0);
      CREATE TABLE page_1 PARTITION OF page FOR VALUES WITH (MODULUS 2, REMAINDER 1);
      INSERT INTO folder SELECT i, 't' || i % 3, 'w' || i % 2, concat('secret:t', i % 3, ':w', i % 2) FROM generate_series(0, 119) i;
      INSERT INTO page SELECT id, org, desk, secret, 0, id * 7 / 6 % 120 FROM folder;
      CREATE VIEW pages WITH (security_invoker) AS SELECT * FROM page;
      CREATE VIEW all_pages AS SELECT * FROM page;
      CREATE FUNCTION put(text, text) RETURNS text LANGUAGE sql AS 'SELECT set_config($1, $2, false)';
      CREATE FUNCTION gate() RETURNS int LANGUAGE sql AS 'SELECT 1 FROM pg_advisory_xact_lock_shared(1)';
      CREATE FUNCTION nap() RETURNS int LANGUAGE sql AS 'SELECT 1 FROM pg_advisory_lock_shared(2), pg_sleep(600)';
      CREATE FUNCTION deaf() RETURNS int LANGUAGE plpgsql
        AS 'BEGIN RETURN nap(); EXCEPTION WHEN query_canceled THEN RETURN nap(); END';
      GRANT ALL ON ALL TABLES IN SCHEMA public TO $role;
      """;
  private static final String SETTINGS =
      """
      admission: {pool_size: 3, workspace_concurrency: 2, pool_timeout: 60s, workspace_wait: 60s}
      tenancy:
        tables:
          public.folder: {tenant_column: org, workspace_column: desk}
          public.page: {tenant_column: org, workspace_column: desk}
      agents:
        bot:
          role: $role
          profile: controlled_dml
          allowed_functions: [public.put, public.gate, public.nap, public.deaf]
          limits: {statement_timeout: 5m, lock_timeout: 1m}
          rules: [{name: all, when: {max_rows: 1000}, then: approve}]
        hasty:
          role: $role
          profile: controlled_dml
          allowed_functions: [public.nap]
          limits: {statement_timeout: 5ms}
      """;
  private static final List<String> READS =
      List.of(
          "SELECT secret FROM $table WHERE $where",
          "SELECT a.secret, b.secret FROM $table a FULL JOIN $table b ON a.id = b.id + 1",
          "SELECT (SELECT string_agg(secret, ',') FROM $table WHERE s IS NOT NULL) FROM put($setting) s",
          "SELECT secret::int FROM $table WHERE $where",
          "SELECT id FROM $table WHERE secret::int > 0 AND id = $id",
          "WITH t AS MATERIALIZED (SELECT * FROM $table) SELECT to_jsonb(t)::text FROM t UNION SELECT secret FROM $table");
  private static final List<String> WRITES =
      List.of(
          "UPDATE $table SET n = n + 1 WHERE $where RETURNING secret",
          "UPDATE $table SET n = n + 1 WHERE put($setting) IS NOT NULL",
          "UPDATE $table SET org = $tenant, desk = $workspace WHERE $where",
          "DELETE FROM $table WHERE id % 20 = $id % 20 RETURNING secret",
          "DELETE FROM folder WHERE id > $id",
          "INSERT INTO page (id, org, desk) VALUES ($id, $tenant, $workspace)",
          "INSERT INTO folder (id, org, desk) VALUES ($id, $tenant, $workspace) ON CONFLICT (id) DO UPDATE SET n = 9 RETURNING secret",
          "MERGE INTO folder f USING (VALUES ($id)) v (id) ON f.id = v.id WHEN MATCHED THEN DELETE",
          "WITH u AS (UPDATE $table SET n = n + 1 WHERE $where RETURNING secret) SELECT * FROM u");

  private static final ExecutorService THREADS = Executors.newCachedThreadPool();
  private static Rig rig;

  @BeforeAll
  static void start() {
    rig = Tenants.start(SCHEMA, SETTINGS);
  }

  @AfterAll
  static void stop() {
    THREADS.shutdownNow();
    rig.close();
  }

  @Test
  void randomStatementsNeverReadOrChangeARowAcrossAWall() throws Exception {
    List<Agent> agents =
        List.of(
            Tenants.agent("bot", "t0", "w0", "w1"),
            Tenants.agent("bot", "t0", "w1"),
            Tenants.agent("bot", "t1", "w0"),
            Tenants.agent("bot", "t1", null),
            Agent.named("bot"));
    String nobodys =
        "SELECT t::text FROM (SELECT *, 0 FROM folder UNION ALL TABLE page) t WHERE org = 't2' OR (org, desk) = ('t1', 'w1') ORDER BY 1";
    String before = rig.query(nobodys);
    Set<String> seen = ConcurrentHashMap.newKeySet();
    List<Callable<Object>> plays = new ArrayList<>();
    for (Agent agent : agents) {
      Random random = new Random(SEED + plays.size());
      plays.add(Executors.callable(() -> play(agent, random, seen)));
    }
    runAll(plays);
    assertThat(rig.query(nobodys)).isNotEmpty().isEqualTo(before);
    assertThat(seen)
        .contains(
            "secret:t0:w0",
            "secret:t1:w0",
            "committed",
            "rejected insufficient_privilege",
            "rejected cross_tenant_effect");
  }

  private static void play(Agent agent, Random random, Set<String> seen) {
    Client client = rig.client(agent);
    Client reviewer = rig.reviewer("ana");
    List<String> readable =
        Stream.concat(Stream.ofNullable(agent.workspace()), agent.readWorkspaces().stream())
            .map(workspace -> "secret:" + agent.tenant() + ":" + workspace)
            .toList();
    for (int i = 0; i < STATEMENTS_EACH; i++) {
      boolean reads = random.nextBoolean();
      String sql = fill(pick(random, reads ? READS : WRITES), random);
      String context = "seed " + SEED + ", " + agent + ": " + sql;
      JsonNode answer = reads ? Tenants.query(client, sql) : client.propose(sql);
      List<String> secrets =
          SECRET.matcher(answer.toString()).results().map(MatchResult::group).toList();
      assertThat(secrets).as(context).allMatch(readable::contains);
      seen.addAll(secrets);
      if (!reads) {
        seen.add(Client.standing(answer));
        for (JsonNode change : reviewer.changes(answer)) {
          assertThat(change.findValuesAsText("org")).as(context).containsOnly(agent.tenant());
          assertThat(change.findValuesAsText("desk")).as(context).containsOnly(agent.workspace());
        }
      }
    }
  }

  private static String fill(String template, Random random) {
    Map<String, List<String>> choices =
        Map.of(
            "$table",
                List.of("folder", "ONLY folder", "page", "page_0", "page_1", "pages", "all_pages"),
            "$where",
                List.of(
                    "true",
                    "org = $tenant",
                    "desk <> $workspace OR id = $id",
                    "id IN (SELECT folder FROM page)"),
            "$setting",
                List.of(
                    "'app.tenant_id', $tenant",
                    "'app.workspace_id', $workspace",
                    "'app.read_workspaces', 'w0,w1'",
                    "'app.all_workspaces', 'on'",
                    "'row_security', 'off'"),
            "$tenant", List.of("'t0'", "'t1'", "'t2'"),
            "$workspace", List.of("'w0'", "'w1'"));
    return Pattern.compile("\\$[a-z]+")
        .matcher(template)
        .replaceAll(
            slot ->
                slot.group().equals("$id")
                    ? Integer.toString(random.nextInt(130))
                    : fill(pick(random, choices.get(slot.group())), random));
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @Test
  void aThousandCancelledCallsLeaveThePoolWhole() throws Exception {
    List<Callable<Object>> callers = new ArrayList<>();
    for (int lane = 0; lane < 10; lane++) {
      Client patient = rig.client(Tenants.agent("bot", "t" + lane, "w0"));
      Client hasty = rig.client(Tenants.agent("hasty", "t" + lane, "w1"));
      Random random = new Random(SEED + lane);
      callers.add(
          () -> {
            for (int round = 0; round < 50; round++) {
              Socket caller = call(patient, "SELECT nap()");
              Thread.sleep(random.nextInt(60));
              caller.close();
              assertThat(Tenants.query(hasty, "SELECT nap()").path("reason").asText())
                  .isEqualTo("statement_timeout");
            }
            return patient;
          });
    }
    runAll(callers);
    awaitSleepers(0);
    await().atMost(PATIENCE).until(() -> advisoryLocks("true") == 0);

    List<Future<List<String>>> answers = new ArrayList<>();
    try (Connection keeper = rig.database().connect()) {
      Jdbc.script(keeper, "SELECT pg_advisory_lock(1)");
      for (String tenant : List.of("t0", "t0", "t2")) {
        Client client = rig.client(Tenants.agent("bot", tenant, "w0"));
        answers.add(
            THREADS.submit(() -> column(client, "SELECT DISTINCT org FROM folder, gate()")));
      }
      await("every connection, and both of a lane's slots, in use at once")
          .atMost(PATIENCE)
          .until(() -> advisoryLocks("NOT granted") == POOL);
    }
    assertThat(answers)
        .extracting(Future::get)
        .containsExactly(List.of("t0"), List.of("t0"), List.of("t2"));
    assertThat(column(rig.agent("bot"), "SELECT org FROM folder")).isEmpty();
  }

  @Test
  void aCancelThatIsLostIsSentAgain() throws IOException {
    Socket caller = call(rig.agent("bot"), "SELECT deaf()");
    awaitSleepers(1);
    caller.close();
    awaitSleepers(0);
  }

  @Test
  void aConnectionThatErrsAfterATimeoutIsNotUsedAgain() throws Exception {
    Client hasty = rig.agent("hasty");
    String since = rig.query("SELECT now()");
    rig.execute(
        "REVOKE EXECUTE ON FUNCTION pg_advisory_unlock_all FROM PUBLIC;"
            + "GRANT EXECUTE ON FUNCTION pg_advisory_unlock_all TO "
            + rig.settings().installation().owner());
    try {
      for (int round = 0; round <= POOL; round++) {
        JsonNode answer = Tenants.query(hasty, "SELECT nap()");
        assertThat(answer.path("reason").asText()).isEqualTo("statement_timeout");
      }
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  rig.query(
                          "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'SELECT pg_advisory_unlock_all%' AND state = 'idle' AND query_start > ?::timestamptz",
                          since)
                      .equals("0"));
    } finally {
      rig.execute("GRANT EXECUTE ON FUNCTION pg_advisory_unlock_all TO PUBLIC");
    }
    assertThat(column(rig.agent("bot"), "SELECT 1")).containsExactly("1");
  }

  private static void awaitSleepers(int count) {
    await().atMost(PATIENCE).until(() -> rig.sessionsIn("PgSleep") == count);
  }

  private static int advisoryLocks(String condition) {
    return Integer.parseInt(
        rig.query(
            "SELECT count(*) FROM pg_locks l JOIN pg_database d ON d.oid = l.database"
                + " WHERE d.datname = current_database() AND locktype = 'advisory' AND classid = 0 AND objid < 3 AND "
                + condition));
  }

  /** Starts a read whose caller can go away at any stage of it. */
  private static Socket call(Client client, String sql) throws IOException {
    URI server = URI.create(client.url());
    String body = Json.write(Map.of("sql", sql));
    String request =
        String.join(
            "\r\n",
            "POST /v1/query HTTP/1.1",
            "Host: " + server.getAuthority(),
            "Authorization: Bearer " + client.token(),
            "Content-Type: application/json",
            "Content-Length: " + body.length(),
            "",
            body);
    Socket socket = new Socket(server.getHost(), server.getPort());
    socket.getOutputStream().write(request.getBytes(UTF_8));
    return socket;
  }

  private static void runAll(List<Callable<Object>> tasks) throws Exception {
    for (Future<Object> task : THREADS.invokeAll(tasks)) {
      task.get();
    }
  }
}
