package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.embedded.LocalDatabase;
import dev.countersign.store.Login;
import dev.countersign.testing.TestServers;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A database in LATIN1 that already publishes all its tables. */
class OddDatabaseTest {
  private static Rig rig;
  private static Client bot;

  @BeforeAll
  static void start() {
    LocalDatabase database = TestServers.newDatabase();
    database.close();
    new LocalDatabase(database.host(), database.port(), "postgres", database.adminPassword())
        .execute(
            "CREATE DATABASE "
                + database.name()
                + " TEMPLATE template0 ENCODING LATIN1 LOCALE 'C'");
    rig =
        new Rig(
            database,
            TestServers.kafka(),
            """
            CREATE TABLE note (id int PRIMARY KEY, body text);
            GRANT ALL ON note TO $role;
            CREATE PUBLICATION everything FOR ALL TABLES;
            """,
            """
            agents:
              bot:
                role: $role
                profile: controlled_dml
                rules:
                  - {name: notes, when: {tables: [public.note]}, then: approve, budget: {rows: 5, per: 1h}}
            """);
    rig.cli("init", "--database", database.adminUrl(), "--accept-publication", "everything").ok();
    rig.serve(Set.of(Login.PROPOSER, Login.VERIFIER, Login.EXECUTOR));
    bot = rig.agent("bot");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @Test
  void aBudgetedWriteCommits() {
    assertThat(Client.standing(bot.propose("INSERT INTO note VALUES (1, 'café')")))
        .isEqualTo("committed");
    assertThat(rig.query("SELECT new ->> 'body' FROM countersign.row_change")).isEqualTo("café");
  }

  @Test
  void aRefusalCanBeStored() {
    assertThat(Client.standing(bot.propose("SELECT * INTO copy FROM note")))
        .isEqualTo("rejected select_into");
  }

  @Test
  void aCharacterBeyondTheEncodingIsTheCallersFault() {
    Map<String, String> body = Map.of("sql", "INSERT INTO note VALUES (2, '€')");
    assertThat(bot.post("/v1/proposals", body).refusal()).isEqualTo("400 invalid_request");
    assertThat(bot.post("/v1/check", body).refusal()).isEqualTo("400 invalid_request");
  }

  @Test
  void doctorWarnsOfThePublication() {
    assertThat(rig.cli("doctor").out()).contains("everything is FOR ALL TABLES");
  }
}
