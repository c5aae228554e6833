package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Scope;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** An agent's SQL means what it would mean in psql as the agent's role. */
class SessionSettingsTest {
  private static final String SCHEMA =
      """
      CREATE TABLE diary (id int PRIMARY KEY, owner text, due date, sent timestamptz, span interval, note text);
      INSERT INTO diary VALUES (1, 'ana'), (2, 'ben');
      ALTER TABLE diary ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own ON diary USING (owner = current_setting('request.jwt.claim.sub', true));
      GRANT ALL ON diary TO $role;
      ALTER ROLE $role SET IntervalStyle = sql_standard;
      ALTER ROLE $role SET default_text_search_config = german;
      DO $$ BEGIN
        EXECUTE format('ALTER DATABASE %I SET DateStyle = German', current_database());
        EXECUTE format('ALTER DATABASE %I SET TimeZone = %L', current_database(), 'Asia/Tokyo');
      END $$;
      """;
  private static final String AGENTS =
      """
      agents:
        bot: {role: $role, profile: controlled_dml, session_settings: {request.jwt.claim.sub: "{on_behalf_of}"}}
      """;

  private static Rig rig;
  private static Client bot;
  private static Client reviewer;

  @BeforeAll
  static void start() {
    rig = Rig.start(SCHEMA, AGENTS);
    bot = rig.client(new Agent("bot", null, null, null, List.of(), "ana", Scope.ALL));
    reviewer = rig.reviewer("dba");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  private static JsonNode query(Client agent, String sql) {
    return agent.post("/v1/query", Map.of("sql", sql)).json();
  }

  @Test
  void theDatabasesSettingsAreFollowedAndAnswersKeepTheirForms() {
    JsonNode done =
        Rig.commit(
            bot,
            reviewer,
            "UPDATE diary SET due = '05/06/2027', sent = '2027-01-01 09:00', span = '-1 2:00:00',"
                + " note = date '2027-06-05' || ' ' || to_tsvector('Kinder')::text WHERE id = 1 RETURNING *");

    JsonNode recorded = reviewer.changes(done).get(0).get("new");
    assertThat(recorded).isEqualTo(done.at("/statements/0/returning/0"));
    assertThat(recorded)
        .extracting(JsonNode::asText)
        .endsWith(
            "2027-06-05", "2027-01-01 00:00:00+00", "-1 days -02:00:00", "05.06.2027 'kind':1");

    rig.execute("ALTER DATABASE " + rig.database().name() + " RESET ALL");
    await()
        .untilAsserted(
            () ->
                assertThat(
                        query(bot, "SELECT timestamptz '05/06/2027 12:00' AS t")
                            .at("/rows/0/t")
                            .asText())
                    .isEqualTo("2027-05-06 12:00:00+00"));
  }

  @Test
  void rowSecuritySeesThePersonWhomTheAgentActsFor() {
    assertThat(query(bot, "SELECT id FROM diary").get("rows").toString())
        .isEqualTo("[{\"id\":\"1\"}]");
    assertThat(
            query(bot, "SELECT set_config('request.jwt.claim.sub', 'ben', true)")
                .path("reason")
                .asText())
        .isEqualTo("forbidden_function");
    assertThat(query(rig.agent("bot"), "SELECT id FROM diary").path("reason").asText())
        .isEqualTo("forbidden");
  }
}
