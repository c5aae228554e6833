package dev.countersign.system.audit;

import static dev.countersign.system.audit.Audited.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RestoreTest {
  @Test
  void anAnnouncedCommitDoesNotRunAgainAfterARestore() {
    try (Rig rig =
        Rig.install(
            "CREATE TABLE counter (id int PRIMARY KEY, n int); INSERT INTO counter SELECT generate_series(1, 5), 0; GRANT ALL ON counter TO $role",
            "agents: {bot: {role: $role, profile: controlled_dml, rules: [{name: all, when: {tables: [public.counter]}, then: approve}]}}")) {
      Audited audit = new Audited(rig.serveAll());
      Client bot = rig.agent("bot");
      assertThat(Client.standing(add(bot, 1, 60))).isEqualTo("committed");
      rig.cli("freeze").ok();
      JsonNode approved = add(bot, 2, 0);
      eventually(() -> assertThat(Client.standing(bot.reread(approved, ""))).isEqualTo("approved"));
      rig.stop();
      rig.cli("unfreeze").ok();
      LocalDatabase backup = rig.database().copy();

      rig.serveAll();
      assertThat(Client.standing(bot.reread(approved, "?wait=60&until=final")))
          .isEqualTo("committed");
      assertThat(Client.standing(add(bot, 3, 60))).isEqualTo("committed");
      assertThat(Client.standing(add(bot, 4, 60))).isEqualTo("committed");
      audit.awaitEachRecordOnce();
      rig.stop();
      restore(rig, backup);

      // Without an auditor nobody has compared, so the approved proposal waits.
      rig.serve(Set.of(Login.PROPOSER, Login.VERIFIER, Login.EXECUTOR));
      assertThat(Client.standing(bot.reread(approved, "?wait=2&until=final")))
          .isEqualTo("approved");
      assertThat(rig.cli("audit", "reconcile").err()).contains("has not compared");
      rig.serveAll();
      assertThat(rig.query("SELECT diverged FROM countersign_state.control")).isEqualTo("t");
      assertThat(rig.cli("audit", "verify", "--against-database").status()).isOne();
      assertThat(counts(rig)).isEqualTo("1,0,0,0,0");

      // The database has forgotten this key, so a retry is a new proposal, which a rule approves.
      JsonNode retry = add(bot, 4, 0);
      JsonNode unrelated = add(bot, 5, 0);
      eventually(() -> assertThat(Client.standing(bot.reread(retry, ""))).isEqualTo("approved"));

      assertThat(rig.cli("audit", "reconcile", "--dry-run").ok())
          .contains(approved.get("id").asText() + " was committed, with 1 row");
      JsonNode replayed = audit.json(0, "audit", "replay", "--into", rig.database().adminUrl());
      assertThat(replayed.get("present").asInt()).isOne();
      assertThat(counts(rig)).isEqualTo("1,1,1,1,0");
      rig.cli("sync", "--database", rig.database().adminUrl(), "--check").ok();
      assertThat(rig.cli("doctor").out()).doesNotContain("countersign_replay");
      assertThat(audit.json(0, "audit", "reconcile").at("/records/outcome").asInt()).isEqualTo(3);
      assertThat(Client.standing(bot.reread(retry, "?wait=60&until=final")))
          .isEqualTo("failed history_diverged");
      assertThat(Client.standing(bot.reread(unrelated, "?wait=60&until=final")))
          .isEqualTo("committed");

      assertThat(Client.standing(add(bot, 2, 60))).isEqualTo("failed history_diverged");
      assertThat(Client.standing(add(bot, 3, 60))).isEqualTo("failed history_diverged");
      assertThat(Client.standing(bot.propose("UPDATE counter SET n = 5 WHERE id = 1")))
          .isEqualTo("committed");
      rig.serveAll();
      assertThat(rig.cli("audit", "reconcile").ok()).contains("Nothing to reconcile");
      assertThat(counts(rig)).isEqualTo("5,1,1,1,1");
      eventually(
          () -> {
            JsonNode tables =
                audit.json(0, "audit", "verify", "--against-database").get("database");
            assertThat(tables.get("waiting").asInt()).isZero();
            assertThat(tables.get("reconciled").asInt()).isEqualTo(12);
          });
      assertReplayLeavesOutWhatWasReconciled(audit, rig);
    }
  }

  private static void assertReplayLeavesOutWhatWasReconciled(Audited audit, Rig rig) {
    // As if the lost rows had not been put back before reconciling.
    String unreplayed =
        "DROP SCHEMA countersign_replay CASCADE; UPDATE counter SET n = 0 WHERE id > 1;";
    rig.execute(unreplayed);
    assertThat(rig.cli("audit", "replay", "--into", rig.database().adminUrl()).ok())
        .contains("Applied 0 proposals", "Left out 3 proposals");
    // As if they had also expired meanwhile, an outcome that reconciling leaves as it is.
    rig.stop();
    rig.execute(
        unreplayed
            + " ALTER TABLE countersign.outcome DISABLE TRIGGER append_only;"
            + " UPDATE countersign.outcome SET state = 'expired', problem = NULL WHERE state = 'failed'");
    JsonNode replayed = audit.json(0, "audit", "replay", "--into", rig.database().adminUrl());
    assertThat(replayed.get("reconciled").asInt()).isEqualTo(3);
    assertThat(counts(rig)).isEqualTo("5,0,0,0,0");
  }

  private static JsonNode add(Client bot, int id, int wait) {
    return bot.post(
            "/v1/proposals?until=final&wait=" + wait,
            Map.of(
                "sql",
                "UPDATE counter SET n = n + 1 WHERE id = " + id,
                "idempotency_key",
                "add-" + id))
        .ok();
  }

  private static String counts(Rig rig) {
    return rig.query("SELECT string_agg(n::text, ',' ORDER BY id) FROM counter");
  }

  static void restore(Rig rig, LocalDatabase backup) {
    rig.database().close();
    new LocalDatabase(backup.host(), backup.port(), "postgres", backup.adminPassword())
        .execute("ALTER DATABASE " + backup.name() + " RENAME TO " + rig.database().name());
  }
}
