package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The catalog, checks, reads and schema changes, through HTTP. */
class AgentDoorTest {
  private static final String SCHEMA =
      """
      CREATE TYPE ripeness AS ENUM ('green', 'ripe');
      CREATE TABLE supplier (id int PRIMARY KEY, terms text);
      CREATE TABLE grower (id serial PRIMARY KEY, name text NOT NULL, iban text UNIQUE);
      CREATE FUNCTION margin() RETURNS int LANGUAGE sql AS 'SELECT 1';
      REVOKE ALL ON FUNCTION margin FROM PUBLIC;
      CREATE TABLE crate (id int PRIMARY KEY, grower_id int REFERENCES grower ON DELETE CASCADE,
        supplier_id int REFERENCES supplier, state ripeness DEFAULT 'green', markup int DEFAULT margin());
      CREATE TABLE ledger (id int);
      CREATE VIEW deals AS SELECT id FROM supplier WHERE id = 1;
      CREATE FUNCTION doze(float8) RETURNS int LANGUAGE sql AS 'SELECT 1 FROM pg_sleep($1)';
      CREATE FUNCTION scribble() RETURNS int LANGUAGE sql AS 'DELETE FROM crate; SELECT 1';
      COMMENT ON TABLE crate IS 'One crate';
      COMMENT ON COLUMN grower.iban IS 'A bank account';
      INSERT INTO grower (name) VALUES ('Orchard');
      INSERT INTO crate (id, grower_id) SELECT g, 1 FROM generate_series(1, 3000) g;
      GRANT ALL ON crate, deals, ledger TO $role;
      GRANT SELECT (id, name) ON grower TO $role;
      CREATE SCHEMA yard;
      CREATE TABLE yard.cart (id int, load int);
      CREATE TABLE yard."Tip Jar" (id int, coins int);
      GRANT USAGE ON SCHEMA yard TO $role;
      GRANT SELECT, UPDATE (load) ON yard.cart TO $role;
      GRANT SELECT (id), INSERT ON yard."Tip Jar" TO $role;
      CREATE SCHEMA shed;
      CREATE TABLE shed.rake (id int);
      GRANT USAGE ON SCHEMA shed TO $role;
      GRANT SELECT ON shed.rake TO $role;
      DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = public, yard', current_database()); END $$;
      CREATE FUNCTION crumble() RETURNS int LANGUAGE plpgsql AS 'BEGIN RAISE internal_error; END';
      GRANT CREATE ON SCHEMA public TO $role;
      ANALYZE;
      """;
  private static final String AGENTS =
      """
      auth: {gateway: {secret: a-long-secret-that-only-the-gateway-knows}}
      agents:
        porter: {role: $role, allowed_schemas: [yard, shed]}
        bot:
          role: $role
          profile: admin
          denied_relations: [public.ledger]
          allowed_functions: [public.doze, public.scribble, public.crumble]
          limits: {max_result_rows: 100, statement_timeout: 10m}
        reader: {role: $role, profile: statement_check, log_all_checks: false, limits: {max_plan_total_cost: 20}}
        browser: {role: $role}
        clerk:
          role: $role
          profile: catalog_none
          named_statements:
            find: SELECT state FROM crate WHERE id = ANY ($1)
            ripen: UPDATE crate SET state = 'ripe' WHERE id = $1
      """;

  private static Rig rig;
  private static Client bot;

  @BeforeAll
  static void start() {
    rig = Rig.start(SCHEMA, AGENTS);
    bot = rig.agent("bot");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @Test
  void theCatalogDescribesWhatIsVisibleAndNamesNothingElse() {
    assertThat(bot.get("/v1/catalog").text())
        .contains("deals", "grower_pkey")
        .doesNotContain(
            "\"supplier\"", "supplier.", "supplier_id_fkey", "iban", "bank", "ledger", "margin");
    JsonNode crate = relation(bot, "/v1/catalog/public/crate");
    assertThat(crate.at("/estimated_rows").asInt()).isEqualTo(3000);
    assertThat(crate.at("/comment/text").asText()).isEqualTo("One crate");
    assertThat(crate.at("/attributes/0/primary_key").asBoolean()).isTrue();
    assertThat(crate.at("/attributes/1/references").asText()).isEqualTo("grower.id");
    assertThat(crate.at("/attributes/3/type").asText()).isEqualTo("ripeness");
    assertThat(crate.at("/attributes/3/enum_labels"))
        .map(JsonNode::asText)
        .containsExactly("green", "ripe");
    assertThat(crate.get("foreign_keys"))
        .map(key -> key.get("on_delete").asText())
        .containsExactly("cascade");
    assertThat(bot.get("/v1/catalog/public/ledger").text())
        .isEqualTo(rig.agent("bot").get("/v1/catalog/public/ledgex").text());
    assertThat(bot.get("/v1/catalog/public/crat").json().get("hint").asText()).contains("crate");
    assertThat(bot.get("/v1/catalog?schemas=countersign,nowhere").ok().get("schemas")).isEmpty();
  }

  @Test
  void theCatalogSaysWhichColumnsAPrivilegeCovers() {
    JsonNode cart = relation(rig.agent("porter"), "/v1/catalog/yard/cart");
    assertThat(cart.findValues("privileges").toString())
        .isEqualTo("[[\"select\",\"update\"], [\"select\"]]");
    assertThat(cart.at("/attributes/0/privileges")).isNotEmpty();
    JsonNode jar = relation(rig.agent("porter"), "/v1/catalog/yard/Tip%20Jar");
    assertThat(jar.findValues("privileges").toString())
        .isEqualTo("[[\"select\",\"insert\"], [\"insert\"]]");
    assertThat(jar.at("/attributes/1/privileges")).isNotEmpty();
    assertThat(relation(bot, "/v1/catalog/public/crate").findValues("privileges")).hasSize(1);
  }

  @Test
  void theCommandFindsABareNameOnTheSearchPath() {
    assertThat(rig.cli(rig.agent("porter"), "catalog", "\"Tip Jar\"").ok())
        .contains("yard.\"Tip Jar\" (table", "only insert");
  }

  @Test
  void describeTakesTheNameThatItsHintGives() {
    Client porter = rig.agent("porter");
    assertThat(tool(porter, "describe", Map.of("relation", "rake")).get("hint").asText())
        .isEqualTo("Did you mean shed.rake?");
    for (String name : List.of("shed.rake", "Tip Jar", "\"Tip Jar\"", "yard.\"Tip Jar\"", "CART")) {
      assertThat(tool(porter, "describe", Map.of("relation", name)).get("schemas"))
          .as(name)
          .hasSize(1);
    }
    for (String name : List.of("public.crate", "a.b.c", "\"", " ")) {
      assertThat(tool(porter, "describe", Map.of("relation", name)).get("reason").asText())
          .isEqualTo("not_found");
    }
  }

  @Test
  void followingProposalsTakesEitherScope() {
    JsonNode proposal = bot.propose("SELECT nothing");
    Map<String, Object> id = Map.of("id", proposal.get("id").asText());
    for (String scope : List.of("read", "propose")) {
      assertThat(scoped(scope).get("/v1/proposals").ok().get("items")).isNotEmpty();
      scoped(scope).get(Client.path(proposal)).ok();
      assertThat(tool(scoped(scope), "proposal_status", id).has("state")).isTrue();
    }
    Client neither = scoped("openid");
    assertThat(neither.get("/v1/proposals").refusal()).isEqualTo("403 forbidden");
    assertThat(neither.get(Client.path(proposal)).refusal()).isEqualTo("403 forbidden");
    assertThat(tool(neither, "proposal_status", id).path("reason").asText()).isEqualTo("forbidden");
  }

  @Test
  void anInternalErrorOfPostgresqlIsARefusalLikeItsOthers() {
    JsonNode answer = bot.post("/v1/query", Map.of("sql", "SELECT crumble()")).ok();
    assertThat(answer.get("ok").asBoolean()).isFalse();
    assertThat(answer.get("sqlstate").asText()).isEqualTo("XX000");
  }

  @Test
  void flagsNarrowTheCatalogButNeverWidenIt() {
    assertThat(
            relation(bot, "/v1/catalog/public/crate?include_indexes=false&include_comments=false")
                .fieldNames())
        .toIterable()
        .contains("foreign_keys")
        .doesNotContain("indexes", "comment");
    assertThat(
            relation(
                    rig.agent("browser"),
                    "/v1/catalog/public/crate?include_comments=true&include_stats=true")
                .fieldNames())
        .toIterable()
        .contains("indexes")
        .doesNotContain("comment", "estimated_rows");
    assertThat(bot.get("/v1/catalog?include_stats=perhaps").refusal())
        .isEqualTo("400 invalid_request");
  }

  @Test
  void anAnnotationShowsWithItsObjectAndIsMarkedAsData() {
    rig.cli("annotate", "public.grower.name", "{\"note\": \"trade name\"}").ok();
    rig.cli("annotate", "public.grower.iban", "{\"note\": \"never shown\"}").ok();
    await()
        .until(
            () ->
                bot.get("/v1/catalog")
                    .text()
                    .contains(
                        "\"annotations\":{\"note\":\"trade name\"},\"annotations_trusted_as_instruction\":false"));
    assertThat(bot.get("/v1/catalog").text()).doesNotContain("never shown");
  }

  @Test
  void eachProfileGetsItsOwnPowers() {
    Client clerk = rig.agent("clerk");
    assertThat(clerk.get("/v1/catalog").refusal()).isEqualTo("403 forbidden");
    assertThat(clerk.post("/v1/query", Map.of("sql", "SELECT 1")).refusal())
        .isEqualTo("403 forbidden");
    assertThat(rig.agent("browser").post("/v1/check", Map.of("sql", "SELECT 1")).refusal())
        .isEqualTo("403 forbidden");
    assertThat(rig.reviewer("ana").post("/v1/query", Map.of("sql", "SELECT 1")).refusal())
        .isEqualTo("403 forbidden");
    assertThat(reason(rig.agent("reader"), "/v1/check", "DELETE FROM crate WHERE id = 1"))
        .isEqualTo("dml_not_allowed");

    Map<String, Object> ripen = Map.of("name", "ripen", "params", List.of(7));
    assertThat(clerk.post("/v1/query", ripen).ok().get("reason").asText())
        .isEqualTo("not_a_select");
    assertThat(clerk.post("/v1/check", ripen).ok().get("command_tag").asText()).isEqualTo("UPDATE");
    Rig.commit(clerk, rig.reviewer("ana"), ripen);
    assertThat(
            clerk
                .post("/v1/query", Map.of("name", "find", "params", List.of(List.of(7))))
                .ok()
                .get("rows")
                .toString())
        .isEqualTo("[{\"state\":\"ripe\"}]");
  }

  @Test
  void readsAreExactCappedAndReadOnly() {
    assertThat(query("SELECT 1.10 AS n, NULL AS n, '' AS n, * FROM grower").get("rows").toString())
        .isEqualTo(
            "[{\"n\":\"1.10\",\"n_2\":null,\"n_3\":\"\",\"id\":\"1\",\"name\":\"Orchard\"}]");
    assertThat(query("SELECT id, state FROM crate WHERE false").get("columns"))
        .map(JsonNode::asText)
        .containsExactly("id", "state");
    assertThat(query("SELECT id FROM crate LIMIT 100").get("truncated").asBoolean()).isFalse();
    JsonNode wide = query("SELECT repeat('x', 500000) FROM crate");
    assertThat(wide.get("rows")).hasSize(4);
    assertThat(wide.get("truncated").asBoolean()).isTrue();
    assertThat(bot.post("/v1/query", Map.of("sql", "TABLE crate", "max_rows", 2)).ok().get("rows"))
        .hasSize(2);
    assertThat(bot.post("/v1/query", Map.of("sql", "TABLE crate", "max_rows", 0)).refusal())
        .isEqualTo("400 invalid_request");
    assertThat(reason(bot, "/v1/query", "SELECT scribble()"))
        .isEqualTo("read_only_sql_transaction");
    assertThat(reason(bot, "/v1/query", "SELECT $1")).isEqualTo("undefined_parameter");
  }

  @Test
  void aPlanShowsNoHiddenNameAndALimitSaysHowToMeetIt() {
    assertThat(bot.post("/v1/explain", Map.of("sql", "TABLE deals")).text())
        .contains("Scan", "[\"deals\"]")
        .doesNotContain("supplier");
    JsonNode costly =
        rig.agent("reader")
            .post("/v1/check", Map.of("sql", "SELECT id FROM crate WHERE markup = 2"))
            .ok();
    assertThat(costly.get("reason").asText()).isEqualTo("plan_cost_limit_exceeded");
    assertThat(costly.get("hint").asText())
        .endsWith("reads all of crate, which has an index on each of: id.");
    assertThat(
            rig.agent("reader")
                .post(
                    "/v1/check?plan=false", Map.of("sql", "SELECT id FROM crate WHERE markup = $1"))
                .text())
        .isEqualTo("{\"ok\":true,\"command_tag\":\"SELECT\",\"relations\":[\"crate\"]}");
  }

  @Test
  void checksAreRecordedWithoutTheirValues() {
    query("SELECT 'private' AS by_bot FROM crate WHERE id = 5");
    Client reader = rig.agent("reader");
    reason(reader, "/v1/query", "SELECT 'private' AS by_reader");
    reason(reader, "/v1/query", "SELECT 'private' AS by_reader FROM nowhere");
    assertThat(
            rig.database()
                .rows(
                    "SELECT normalized_query, decision, reason, relations::text, estimated_rows FROM countersign.statement_check"
                        + " WHERE normalized_query LIKE '%AS by\\_%' ORDER BY record_id"))
        .containsExactly(
            "SELECT $1 AS by_bot FROM crate WHERE id = $2|allowed||[\"public.crate\"]|1",
            "SELECT $1 AS by_reader FROM nowhere|refused|undefined_table|[]|");
  }

  @Test
  void aClientThatGoesAwayCancelsItsQueryAndFreesItsSlot() throws IOException {
    String body = "{\"sql\": \"SELECT doze(300)\"}";
    List<Socket> sockets = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Socket socket = new Socket("127.0.0.1", URI.create(rig.url()).getPort());
      sockets.add(socket);
      socket
          .getOutputStream()
          .write(
              "POST /v1/query HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s"
                  .formatted(bot.token(), body.length(), body)
                  .getBytes(StandardCharsets.UTF_8));
    }
    await().until(() -> rig.sessionsIn("PgSleep") == 2);
    for (Socket socket : sockets) {
      socket.close();
    }
    await().until(() -> rig.sessionsIn("PgSleep") == 0);
    assertThat(query("SELECT doze(0.3)").get("rows")).hasSize(1);
  }

  @Test
  void aSchemaChangeIsPreviewedAsADifferenceAndItsTableIsWatchedAtOnce() {
    Client ana = rig.reviewer("ana");
    JsonNode create =
        bot.propose(
            "CREATE TABLE pallet (id serial PRIMARY KEY, crate_id int NOT NULL REFERENCES crate)");
    assertThat(differences(create))
        .contains(
            "column crate_id: integer NOT NULL",
            "constraint pallet_crate_id_fkey: FOREIGN KEY (crate_id) REFERENCES crate(id)");
    assertThat(rig.query("SELECT to_regclass('pallet')")).isEmpty();
    assertThat(Client.standing(ana.approve(create))).isEqualTo("committed");
    assertThat(
            Rig.commit(bot, ana, "INSERT INTO pallet (crate_id) VALUES (1)")
                .at("/effect/rows")
                .asInt())
        .isEqualTo(1);

    assertThat(
            differences(
                Rig.commit(
                    bot, ana, "ALTER TABLE pallet ADD COLUMN made date DEFAULT '2027-01-01'")))
        .containsExactly("column made: date DEFAULT '2027-01-01'::date");
    assertThat(differences(Rig.commit(bot, ana, "CREATE INDEX ON pallet (made) WHERE id > 0")))
        .singleElement()
        .asString()
        .startsWith("index pallet_made_idx");

    JsonNode comment = bot.propose("COMMENT ON COLUMN pallet.made IS 'When'");
    rig.execute("COMMENT ON COLUMN pallet.made IS 'Set meanwhile'");
    JsonNode again = ana.approve(comment);
    assertThat(Client.standing(again)).isEqualTo("awaiting_review");
    assertThat(again.at("/effect/schema_change/differences/0/old").asText())
        .isEqualTo("Set meanwhile");

    assertThat(Client.standing(bot.propose("CREATE INDEX ON crate (state)")))
        .isEqualTo("rejected insufficient_privilege");
    assertThat(Client.standing(bot.propose("CREATE TABLE one ()", "CREATE TABLE two ()")))
        .isEqualTo("rejected ddl_not_allowed");
  }

  @Test
  void renamingADeniedTableDoesNotOpenIt() {
    rig.execute("ALTER TABLE ledger RENAME TO books");
    try {
      assertThat(reason(bot, "/v1/query", "TABLE books")).isEqualTo("policy_stale");
      assertThat(bot.get("/v1/catalog").refusal()).isEqualTo("422 policy_stale");
    } finally {
      rig.execute("ALTER TABLE books RENAME TO ledger");
      await().until(() -> bot.get("/v1/catalog").status() == 200);
    }
  }

  private static JsonNode relation(Client caller, String path) {
    return caller.get(path).ok().at("/schemas/0/relations/0");
  }

  private static Client scoped(String scope) {
    return new Client(
        rig.url(),
        Map.of(
            "Authorization",
            "Bearer a-long-secret-that-only-the-gateway-knows",
            "X-Countersign-Agent",
            "bot",
            "X-Countersign-Scope",
            scope),
        null);
  }

  private static JsonNode tool(Client caller, String name, Map<String, Object> arguments) {
    return caller
        .post(
            "/mcp",
            Map.of(
                "jsonrpc",
                "2.0",
                "id",
                1,
                "method",
                "tools/call",
                "params",
                Map.of("name", name, "arguments", arguments)))
        .ok()
        .at("/result/structuredContent");
  }

  private static JsonNode query(String sql) {
    JsonNode answer = bot.post("/v1/query", Map.of("sql", sql)).ok();
    assertThat(answer.get("ok").asBoolean()).as(answer.path("message").asText()).isTrue();
    return answer;
  }

  private static String reason(Client caller, String path, String sql) {
    return caller.post(path, Map.of("sql", sql)).ok().path("reason").asText();
  }

  private static List<String> differences(JsonNode proposal) {
    assertThat(proposal.get("problem").isNull()).as(proposal.toString()).isTrue();
    List<String> lines = new ArrayList<>();
    proposal
        .at("/effect/schema_change/differences")
        .forEach(
            each ->
                lines.add(
                    each.get("kind").asText()
                        + " "
                        + each.get("name").asText()
                        + ": "
                        + each.get("new").asText()));
    return lines;
  }
}
