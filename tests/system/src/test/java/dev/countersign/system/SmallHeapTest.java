package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.cli.Main;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Scope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** All five services in a JVM of their own, which ends at once if it runs out of memory. */
class SmallHeapTest {
  private static final String SCHEMA =
      """
      CREATE TABLE doc (id int PRIMARY KEY, flag int NOT NULL DEFAULT 0, body text);
      INSERT INTO doc SELECT g, 0, repeat(md5(g::text), 470) FROM generate_series(0, 3999) g;
      CREATE TABLE noise AS SELECT g AS id, repeat(chr(1), 60000) AS body FROM generate_series(1, 500) g;
      GRANT ALL ON doc, noise TO $role;
      """;
  private static final String POLICY =
      "agents: {bot: {role: $role, profile: controlled_dml, limits: {statement_timeout: 60s}}}";

  private static Rig rig;
  private static Process server;
  private static Client bot;

  @BeforeAll
  static void start() throws IOException {
    rig = Rig.install(SCHEMA, POLICY);
    Path log = rig.home().folder().resolve("log");
    server =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-Xmn64m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "serve",
                "--home=" + rig.home().folder())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    await()
        .atMost(Duration.ofMinutes(3))
        .until(() -> !server.isAlive() || Files.readString(log).contains("is ready"));
    bot = rig.agent("bot");
  }

  @AfterEach
  void theServerLives() {
    assertThat(server.isAlive()).isTrue();
  }

  @AfterAll
  static void stop() throws InterruptedException {
    server.destroyForcibly().waitFor();
    rig.close();
  }

  private static <T> List<T> atOnce(int count, IntFunction<T> work) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                CompletableFuture.supplyAsync(
                    () -> work.apply(i), task -> new Thread(task).start()))
        .toList()
        .stream()
        .map(CompletableFuture::join)
        .toList();
  }

  /** Each effect takes the same share of this heap as 60 MB does of 512 MB. */
  @Test
  void fourLargeEffectsReachReviewAndCanBeRead() {
    Client reviewer = rig.reviewer("ana");
    IntFunction<String> review =
        i -> {
          JsonNode proposal =
              rig.client(new Agent("bot", null, "t", "w" + i, List.of(), null, Scope.ALL))
                  .propose("UPDATE doc SET flag = 1 WHERE id / 1000 = " + i);
          // They take turns, so the last can outlast one wait.
          JsonNode verified =
              await()
                  .atMost(Duration.ofMinutes(5))
                  .until(
                      () -> reviewer.reread(proposal, "?wait=60"),
                      now -> !Client.standing(now).equals("received"));
          assertThat(reviewer.changes(verified)).as(Client.standing(verified)).hasSize(1000);
          return Client.standing(verified);
        };
    assertThat(atOnce(4, review)).containsOnly("awaiting_review");
  }

  @Test
  void aBurstOfLargeRequestsIsServedOrToldToWait() {
    Map<String, Object> body =
        Map.of(
            "sql",
            "UPDATE doc SET body = $1 WHERE id = -1",
            "params",
            List.of("x".repeat(4_190_000)));
    List<Client.Answer> answers = atOnce(32, i -> bot.post("/v1/proposals?wait=60", body));
    assertThat(answers).extracting(Client.Answer::status).containsOnly(202, 429);
    assertThat(answers)
        .filteredOn(answer -> answer.status() == 429)
        .allMatch(answer -> answer.headers().firstValue("Retry-After").isPresent());
    await().until(() -> bot.post("/v1/proposals?wait=60", body).status() == 202);
  }

  @Test
  void valuesThatGrowSixfoldGetAVerdict() {
    assertThat(Client.standing(bot.propose("DELETE FROM noise WHERE true")))
        .isEqualTo("rejected row_limit_exceeded");
    assertThat(atOnce(8, i -> bot.post("/v1/query", Map.of("sql", "TABLE noise")).ok()))
        .allMatch(answer -> answer.get("truncated").asBoolean());
  }

  @Test
  void mcpIsUnderTheSameBounds() {
    BiFunction<String, Map<String, Object>, Client.Answer> call =
        (tool, arguments) ->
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
                    Map.of("name", tool, "arguments", arguments)));
    List<String> large = List.of("x".repeat(4_190_000));
    List<Client.Answer> answers =
        atOnce(
            32,
            i ->
                call.apply(
                    "propose",
                    Map.of(
                        "sql",
                        "UPDATE doc SET body = $1 WHERE id = -1",
                        "params",
                        large,
                        "idempotency_key",
                        "k" + i)));
    assertThat(answers).extracting(Client.Answer::status).containsOnly(200, 429);
    assertThat(answers)
        .allMatch(
            answer ->
                answer.status() == 200 || answer.headers().firstValue("Retry-After").isPresent());
    assertThat(atOnce(8, i -> call.apply("select", Map.of("sql", "TABLE noise")).ok()))
        .allMatch(answer -> answer.at("/result/structuredContent/truncated").asBoolean());
    assertThat(
            call.apply(
                    "select",
                    Map.of("sql", "SELECT $1", "params", Collections.nCopies(1_000_000, Map.of())))
                .status())
        .isEqualTo(413);
  }

  @Test
  void aBodyOfTinyValuesIsRefused() {
    Map<String, Object> body =
        Map.of(
            "sql", "SELECT $1::json", "params", List.of(Collections.nCopies(1_000_000, Map.of())));
    assertThat(bot.post("/v1/check", body).refusal()).isEqualTo("413 too_large");
  }
}
