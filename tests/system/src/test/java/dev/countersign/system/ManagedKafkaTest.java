package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A cluster that takes only small records, and no zstd. */
class ManagedKafkaTest {
  @Test
  void whatCouldNotBeLoggedIsRefusedAndTheRestIsLogged() throws IOException {
    try (Rig rig =
        Rig.install(
            """
            CREATE TABLE doc (id int PRIMARY KEY, n int, body text);
            INSERT INTO doc VALUES (1, 0, repeat('x', 240000)), (2, 0, repeat('x', 260000));
            GRANT ALL ON doc TO $role;
            """,
            "agents: {bot: {role: $role, profile: controlled_dml}}")) {
      Path file = rig.home().settingsFile();
      Files.writeString(
          file,
          Files.readString(file)
              .replace("kafka: {", "kafka: {max_record_bytes: 1000000, compression: none, "));
      Client bot = rig.serveAll().agent("bot");

      assertThat(Client.standing(bot.propose("DELETE FROM doc WHERE id = 2")))
          .isEqualTo("rejected row_too_large");
      Map<String, Object> large =
          Map.of("sql", "DELETE FROM doc WHERE body = $1", "params", List.of("x".repeat(600_000)));
      assertThat(bot.post("/v1/proposals", large).refusal()).isEqualTo("413 too_large");
      Rig.commit(bot, rig.reviewer("ana"), "UPDATE doc SET n = 1 WHERE id = 1");
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> rig.cli("audit", "export").ok().contains("\"row_change\""));
    }
  }
}
