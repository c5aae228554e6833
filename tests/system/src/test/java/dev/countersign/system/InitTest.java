package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.embedded.Folders;
import dev.countersign.model.Json;
import dev.countersign.store.Login;
import dev.countersign.store.records.Callers;
import dev.countersign.testing.TestServers;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What init does with a database that has publications, or an installation, of its own. */
class InitTest {
  private static final String SCHEMA =
      "CREATE TABLE item (id int PRIMARY KEY); GRANT ALL ON item TO $role;";
  private static final String POLICY = "agents: {bot: {role: $role, profile: controlled_dml}}";
  private static final Set<Login> SERVICES = Set.of(Login.PROPOSER, Login.VERIFIER);

  private static Rig.Output init(Rig rig, String... options) {
    return rig.cli(
        Stream.concat(
                Stream.of("init", "--database", rig.database().adminUrl()), Stream.of(options))
            .toArray(String[]::new));
  }

  @Test
  void aFirstInstallStopsAtEachPublicationOfAllTables() {
    String publications =
        "CREATE PUBLICATION everything FOR ALL TABLES; CREATE PUBLICATION lake FOR ALL TABLES;";
    try (Rig rig =
        new Rig(TestServers.newDatabase(), TestServers.kafka(), SCHEMA + publications, POLICY)) {
      for (Rig.Output refused :
          List.of(init(rig), init(rig, "--print-sql"), init(rig, "--accept-publication", "lake"))) {
        assertThat(refused.status()).isOne();
        assertThat(refused.err()).contains("--accept-publication everything");
      }
      assertThat(rig.query("SELECT count(*) FROM pg_namespace WHERE nspname ~ 'countersign'"))
          .isEqualTo("0");
      assertThat(rig.home().secretsFolder()).doesNotExist();

      init(rig, "--accept-publication=lake", "--accept-publication=everything").ok();
      init(rig).ok();
    }
  }

  @Test
  void signingKeysAreStoredEncryptedAndThoseInTheClearAreMigrated() throws SQLException {
    try (Rig rig = Rig.install(SCHEMA, POLICY)) {
      JsonNode token =
          Json.read(rig.cli("token", "create", "--agent", "bot", "--json").ok(), JsonNode.class);
      String key = token.get("signing_key").asText();
      String stored = "SELECT signing_key FROM countersign_state.credential_secret";
      assertThat(rig.query(stored)).doesNotContain(key);

      rig.execute("UPDATE countersign_state.credential_secret SET signing_key = '" + key + "'");
      assertThat(init(rig, "--print-sql").ok()).doesNotContain(key);
      init(rig).ok();

      assertThat(rig.query(stored)).doesNotContain(key);
      List<Callers.Signer> signers =
          rig.as(
              Login.VERIFIER,
              connection ->
                  Callers.signers(
                      connection, rig.home().signingKeyCipher(), token.get("key_id").asText()));
      assertThat(signers).extracting(signer -> signer.signingKey().reveal()).containsExactly(key);
    }
  }

  @Test
  void anotherHomesInstallationIsRestoredOrClonedOnlyOnRequest() {
    try (Rig rig = Rig.install(SCHEMA, POLICY).serve(SERVICES)) {
      Client bot = rig.agent("bot");
      String open =
          "/v1/proposals/" + bot.propose("INSERT INTO item VALUES (1)").get("id").asText();
      rig.stop();
      Folders.delete(rig.home().secretsFolder());

      assertThat(init(rig).err()).contains("--restore", "--clone");
      assertThat(init(rig, "--print-sql").status()).isOne();
      assertThat(rig.home().secretsFolder()).doesNotExist();

      Rig.Output restored = init(rig, "--restore");
      restored.ok();
      assertThat(restored.err())
          .contains("token rotate " + rig.query("SELECT key_id FROM countersign_state.credential"));
      rig.serve(SERVICES);
      assertThat(bot.get(open).json().get("state").asText()).isEqualTo("awaiting_review");
      rig.stop();

      String auditKey = rig.cli("audit", "key").ok();
      init(rig, "--clone").ok();
      assertThat(rig.cli("audit", "key").ok()).doesNotContain(auditKey.strip());
      rig.serve(SERVICES);
      assertThat(bot.get(open).status()).isEqualTo(401);
      assertThat(rig.agent("bot").get(open).json().get("state").asText()).isEqualTo("withdrawn");
      rig.stop();

      rig.execute("UPDATE countersign_state.control SET audit_key = 'of production'");
      assertThat(init(rig).err()).contains("--clone");
      assertThat(rig.cli("doctor").out()).contains("fault (installation)");
      assertThatThrownBy(() -> rig.serve(SERVICES)).hasMessageContaining("--clone");
    }
  }
}
