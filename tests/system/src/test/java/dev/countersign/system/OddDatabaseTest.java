package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.embedded.LocalDatabase;
import dev.countersign.store.Login;
import dev.countersign.testing.TestServers;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A database in LATIN1 that already publishes all its tables. */
class OddDatabaseTest {
  /** Within 63 bytes in LATIN1, but not in UTF-8. */
  private static final String LONG = "größenänderungsüberprüfung_für_übermäßig_große_maßstäbe";

  private static Rig rig;
  private static Client bot;

  private static LocalDatabase encoded(String encoding) {
    LocalDatabase database = TestServers.newDatabase();
    database.close();
    new LocalDatabase(database.host(), database.port(), "postgres", database.adminPassword())
        .execute(
            "CREATE DATABASE %s TEMPLATE template0 ENCODING %s LOCALE 'C'"
                .formatted(database.name(), encoding));
    return database;
  }

  @BeforeAll
  static void start() {
    LocalDatabase database = encoded("LATIN1");
    rig =
        new Rig(
            database,
            TestServers.kafka(),
            """
            CREATE TABLE note (id int PRIMARY KEY, body text);
            CREATE TABLE %1$s_a (%1$s_b int PRIMARY KEY, %1$s_c int);
            CREATE TABLE %1$s_denied (id int);
            INSERT INTO %1$s_a VALUES (1, 2);
            GRANT ALL ON note, %1$s_a TO $role;
            CREATE PUBLICATION everything FOR ALL TABLES;
            """
                .formatted(LONG),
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
  void longNamesAreToldApartAsTheServerDoes() {
    String sql = "SELECT %1$s_c AS c FROM \"%1$s_a\" WHERE %1$s_a.%1$s_b = $1".formatted(LONG);
    assertThat(bot.post("/v1/query", Map.of("sql", sql, "params", List.of(1))).ok().toString())
        .contains("[{\"c\":\"2\"}]");
    assertThat(
            Client.standing(bot.propose("UPDATE %1$s_a SET %1$s_c = 3 WHERE true".formatted(LONG))))
        .isEqualTo("awaiting_review");
    assertThat(Client.standing(bot.propose("DELETE FROM %s_denied WHERE true".formatted(LONG))))
        .isEqualTo("rejected undefined_table");
  }

  @Test
  void aStrayByteInSqlAsciiGetsAVerdictThatNamesIt() {
    String schema =
        """
        CREATE TABLE client (id int PRIMARY KEY, name text, n int);
        INSERT INTO client VALUES (1, convert_from('\\x4af67267', 'SQL_ASCII'), 0), (2, 'Jörg', 0);
        DO $$ BEGIN EXECUTE format('COMMENT ON TABLE client IS %L', (SELECT name FROM client WHERE id = 1)); END $$;
        GRANT ALL ON client TO $role;
        """;
    String policy = "agents: {bot: {role: $role, profile: controlled_dml}}";
    try (Rig own = new Rig(encoded("SQL_ASCII"), TestServers.kafka(), schema, policy)) {
      own.cli("init", "--database", own.database().adminUrl()).ok();
      Client agent = own.serve(Set.of(Login.PROPOSER, Login.VERIFIER)).agent("bot");
      assertThat(agent.post("/v1/query", Map.of("sql", "SELECT name FROM client")).ok().toString())
          .contains("character_not_in_repertoire")
          .doesNotContain("0xf6");
      assertThat(Client.standing(agent.propose("UPDATE client SET n = 1 WHERE id = 1")))
          .isEqualTo("rejected character_not_in_repertoire");
      assertThat(Client.standing(agent.propose("UPDATE client SET n = 1 WHERE id = 2")))
          .isEqualTo("awaiting_review");
    }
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
