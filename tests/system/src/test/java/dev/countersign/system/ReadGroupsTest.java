package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Reads that wait for their workspace's one connection, and so run as groups. */
class ReadGroupsTest {
  private static final ExecutorService THREADS = Executors.newCachedThreadPool();
  private static Rig rig;

  @BeforeAll
  static void start() {
    rig =
        Rig.start(
            """
            CREATE TABLE note (id int PRIMARY KEY, body text);
            INSERT INTO note SELECT i, repeat('x', 100) FROM generate_series(1, 1000) i;
            CREATE FUNCTION nap(float8) RETURNS int LANGUAGE sql AS 'SELECT 1 FROM pg_sleep($1)';
            CREATE FUNCTION put(text) RETURNS text LANGUAGE sql AS $$SELECT set_config('app.mark', $1, false)$$;
            CREATE FUNCTION mark() RETURNS text LANGUAGE sql AS $$SELECT coalesce(current_setting('app.mark', true), '')$$;
            CREATE FUNCTION me() RETURNS text LANGUAGE sql AS $$SELECT current_setting('app.me')$$;
            GRANT SELECT ON note TO $role;
            """,
            """
            admission: {pool_size: 2, workspace_concurrency: 1, pool_timeout: 60s, workspace_wait: 60s}
            agents:
              bot:
                role: $role
                profile: statement_check
                allowed_functions: [public.nap, public.put, public.mark, public.me]
                session_settings: {app.me: bot}
              other:
                role: $role
                profile: statement_check
                allowed_functions: [public.me]
                session_settings: {app.me: other}
            """);
  }

  @AfterAll
  static void stop() {
    THREADS.shutdownNow();
    rig.close();
  }

  @Test
  void readsThatShareATransactionEachGetTheirOwnRowAndRecord() {
    Client bot = rig.agent("bot");
    List<String> reads =
        IntStream.rangeClosed(1, 12)
            .mapToObj(id -> "SELECT id, now() AS began FROM note WHERE id = " + id)
            .toList();
    String records =
        "SELECT count(*) FROM countersign.statement_check WHERE normalized_query LIKE '%began%'";

    await()
        .atMost(Duration.ofSeconds(60))
        .until(
            () -> {
              int before = Integer.parseInt(rig.query(records));
              List<JsonNode> answers = behindASlowRead(Collections.nCopies(12, bot), reads);
              assertThat(answers.stream().map(answer -> answer.at("/rows/0/id").asInt()))
                  .containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12);
              assertThat(Integer.parseInt(rig.query(records))).isEqualTo(before + 12);
              return answers.stream().map(answer -> answer.at("/rows/0/began")).distinct().count()
                  < reads.size();
            });
  }

  @Test
  void aReadThatFailsOrIsSlowOrLargeIsAnsweredAsIfAlone() {
    Client bot = rig.agent("bot");
    List<JsonNode> answers =
        behindASlowRead(
            Collections.nCopies(5, bot),
            List.of(
                "SELECT id FROM note WHERE id = 1",
                "SELECT 1 / (id - 2) FROM note WHERE id = 2",
                "SELECT nap(0.4) AS id",
                "SELECT * FROM note",
                "SELECT id FROM note WHERE id = 5"));

    assertThat(answers.get(0).at("/rows/0/id").asInt()).isEqualTo(1);
    assertThat(answers.get(1).path("sqlstate").asText()).isEqualTo("22012");
    assertThat(answers.get(2).at("/rows/0/id").asInt()).isEqualTo(1);
    assertThat(answers.get(3).get("rows")).hasSize(1000);
    assertThat(answers.get(3).get("truncated").asBoolean()).isFalse();
    assertThat(answers.get(4).at("/rows/0/id").asInt()).isEqualTo(5);
  }

  @Test
  void noReadSeesAnothersSettingsOrIdentity() {
    Client bot = rig.agent("bot");
    Client other = rig.agent("other");
    List<Client> clients = new ArrayList<>();
    List<String> reads = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      clients.addAll(List.of(bot, bot, other));
      reads.addAll(
          List.of("SELECT put('!') AS v", "SELECT me() || mark() AS v", "SELECT me() AS v"));
      expected.addAll(List.of("!", "bot", "other"));
    }

    assertThat(behindASlowRead(clients, reads).stream().map(each -> each.at("/rows/0/v").asText()))
        .containsExactlyElementsOf(expected);
  }

  private static List<JsonNode> behindASlowRead(List<Client> clients, List<String> reads) {
    CompletableFuture<JsonNode> slow = send(clients.get(0), "SELECT nap(1.5)");
    await().until(() -> slow.isDone() || rig.sessionsIn("PgSleep") > 0);
    List<CompletableFuture<JsonNode>> answers =
        IntStream.range(0, reads.size()).mapToObj(i -> send(clients.get(i), reads.get(i))).toList();
    assertThat(slow.join().path("ok").asBoolean()).as(slow.join().toString()).isTrue();
    return answers.stream().map(CompletableFuture::join).toList();
  }

  private static CompletableFuture<JsonNode> send(Client agent, String sql) {
    return CompletableFuture.supplyAsync(() -> Tenants.query(agent, sql), THREADS);
  }
}
