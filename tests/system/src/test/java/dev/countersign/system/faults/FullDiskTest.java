package dev.countersign.system.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A trigger raises the error that PostgreSQL gives when it cannot extend a file. */
class FullDiskTest {
  private static final String FULL =
      """
      CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device'; END $$;
      CREATE TRIGGER no_space BEFORE INSERT ON countersign.verification EXECUTE FUNCTION no_space();
      """;

  @Test
  void theLogAndHealthNameItAndTheProposalGoesOnOnceThereIsRoom() {
    try (Log log = new Log();
        Rig rig =
            Rig.install(
                "CREATE TABLE item (id int PRIMARY KEY); GRANT ALL ON item TO $role;",
                "agents: {bot: {role: $role, profile: controlled_dml}}")) {
      Client bot = rig.serve(Set.of(Login.PROPOSER, Login.VERIFIER)).agent("bot");
      rig.execute(FULL);
      JsonNode proposal =
          bot.post("/v1/proposals", Map.of("sql", "INSERT INTO item VALUES (1)")).ok();

      await().atMost(Duration.ofMinutes(1)).until(() -> bot.get("/health").status() == 503);
      assertThat(bot.get("/health").json().at("/checks/disk_full").asText()).isEqualTo("down");
      await().until(() -> log.entries().toString().contains("No space left on device"));

      await().until(() -> rig.query("SELECT attempts FROM countersign_state.progress").equals("0"));

      rig.execute("DROP FUNCTION no_space CASCADE");
      assertThat(Client.standing(bot.reread(proposal, "?wait=60"))).isEqualTo("awaiting_review");
    }
  }
}
