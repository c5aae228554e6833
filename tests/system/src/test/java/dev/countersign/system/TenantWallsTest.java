package dev.countersign.system;

import static dev.countersign.system.Client.standing;
import static dev.countersign.system.Tenants.column;
import static dev.countersign.system.Tenants.query;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import dev.countersign.store.Login;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Agents of several tenants, on one installation. */
class TenantWallsTest {
  private static final String DESK = "0a1b2c3d-0000-4000-8000-00000000000f";
  private static final String SETTINGS =
      """
      admission: {pool_size: 2, workspace_concurrency: 1}
      auth:
        gateway: {secret: the-gateways-own-secret}
        jwt: {issuer: "https://id.example", audience: countersign, jwks_file: keys.json}
        all_tenants_groups: [platform]
      tenancy:
        scope: everyone
        bypass: {setting: true}
        tables:
          public.board: {tenant_column: org, workspace_column: desk}
          public.card: {tenant_column: org, workspace_column: desk}
          public."Key Ring": {tenant_column: Org, workspace_column: user}
          public.note: {tenant_column: org, workspace_column: desk}
          public.pin: {tenant_column: org}
          public.clip: {tenant_column: org}
          public.coded: {tenant_column: org}
          public.event: {tenant_column: org}
          public.motto: {tenant_column: org}
          public.slogan: {tenant_column: org}
          public.jingle: {tenant_column: org}
        shared: [public.own]
      agents:
        bot:
          role: $role
          profile: controlled_dml
          allowed_functions: [public.put, public.got, public.cards, public.notes_saying, public.memos]
          rules: [{name: once, when: {tables: [public.event]}, then: approve, budget: {rows: 1, per: 1h}}]
        sweeper: {role: $role, profile: controlled_dml, all_workspaces: true}
        frugal: {role: $role, profile: controlled_dml, limits: {max_plan_total_cost: 0.5}}
      """;
  private static final String CARDS = "SELECT id FROM card ORDER BY id";

  private static Rig rig;
  private static ECKey key;
  private static Client acme;
  private static Client zenith;
  private static Client reviewer;

  @BeforeAll
  static void start() throws Exception {
    try (InputStream schema = TenantWallsTest.class.getResourceAsStream("tenants.sql")) {
      rig = Rig.install(new String(schema.readAllBytes(), UTF_8).replace("$desk", DESK), SETTINGS);
    }
    key = new ECKeyGenerator(Curve.P_256).generate();
    Files.writeString(
        rig.home().settingsFile().resolveSibling("keys.json"), new JWKSet(key).toString());
    rig.serve(Set.of(Login.PROPOSER, Login.VERIFIER, Login.REVIEWER, Login.EXECUTOR));
    acme = bot("acme", "red");
    zenith = bot("zenith", "red");
    reviewer = rig.reviewer("ana");
    assertThat(query(acme, CARDS).path("reason").asText())
        .as("before the walls are built")
        .isEqualTo("policy_stale");
    Tenants.apply(rig).ok();
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  private static Client bot(String tenant, String workspace, String... readable) {
    return rig.client(Tenants.agent("bot", tenant, workspace, readable));
  }

  private static Client bearer(String token, Map<String, String> headers) {
    Map<String, String> all = new HashMap<>(headers);
    all.put("Authorization", "Bearer " + token);
    return new Client(rig.url(), all, acme.credential());
  }

  private static Client jwt(Map<String, Object> claims) throws Exception {
    Map<String, Object> all = new HashMap<>(claims);
    all.putAll(
        Map.of(
            "iss",
            "https://id.example",
            "aud",
            "countersign",
            "exp",
            Instant.now().getEpochSecond() + 600));
    JWSObject token = new JWSObject(new JWSHeader(JWSAlgorithm.ES256), new Payload(all));
    token.sign(new ECDSASigner(key));
    return bearer(token.serialize(), Map.of());
  }

  @Test
  void anAgentWithoutTheKeysSeesAndWritesNothing() {
    for (Client lost :
        List.of(
            rig.agent("bot"),
            rig.agent("sweeper"),
            bot("acme", null),
            bot(null, "red"),
            bot("acme", "redder"))) {
      assertThat(column(lost, "SELECT id FROM board")).isEmpty();
      assertThat(standing(lost.propose("INSERT INTO board VALUES (9, 'acme', 'red')")))
          .isEqualTo("rejected insufficient_privilege");
    }
  }

  @Test
  void keysAreComparedAsTheirColumnsAre() {
    String ring = "SELECT n FROM \"Key Ring\"";
    Client spelt = bot("+007", "{0A1B2C3D00004000800000000000000F}", "not-a-uuid");
    assertThat(column(spelt, ring)).containsExactly("1");
    Rig.commit(spelt, reviewer, "UPDATE \"Key Ring\" SET n = 5 WHERE true");
    assertThat(rig.query(ring + " ORDER BY n")).isEqualTo("2\n5");
    for (String tenant : List.of("acme", "7.0", "65543", "99999999999999999999")) {
      assertThat(column(bot(tenant, DESK), ring)).isEmpty();
    }
    Rig.commit(acme, reviewer, "UPDATE coded SET n = 5 WHERE true");
    assertThat(rig.query("SELECT n FROM coded ORDER BY n")).isEqualTo("2\n5");
  }

  @Test
  void aCommaInAWorkspacesNameOpensNoOtherWorkspace() {
    Client comma = bot("acme", "red,blue");
    assertThat(column(comma, CARDS)).containsExactly("4");
    assertThat(column(comma, "SELECT n FROM own")).isEmpty();
    assertThat(column(bot("acme", "red", "blue"), "SELECT n FROM own ORDER BY n"))
        .containsExactly("1", "2");
  }

  @Test
  void neitherSettingsNorTheOwnersFunctionMoveAWall() {
    String steered =
        "SELECT (SELECT string_agg(body, ',') FROM card WHERE s IS NOT NULL)"
            + " FROM concat(put('app.tenant_id', 'zenith'), put('app.all_workspaces', 'on')) s";
    assertThat(column(acme, steered)).containsExactly("ours");
    assertThat(column(acme, "SELECT cards()")).containsExactly("1");
    JsonNode proposal =
        acme.propose(
            "INSERT INTO coded VALUES ('acme', length(put('app.tenant_id', 'zenith')))",
            "UPDATE card SET body = 'x' WHERE true RETURNING id");
    assertThat(proposal.at("/statements/1/returning").findValuesAsText("id")).containsExactly("1");
    assertThat(query(acme, "SELECT id FROM card WHERE body::int > 0 AND id = 3").toString())
        .doesNotContain("theirs");
  }

  @Test
  void aCommitLeavesNothingInItsConnection() {
    String write = "UPDATE board SET hits = hits + length(put('left.behind', 'acme')) WHERE id = 3";
    String look =
        "UPDATE board SET hits = hits + 1 WHERE id = 4 RETURNING concat(got('left.behind'), got('app.tenant_id')) AS seen";
    for (int round = 0; round < 3; round++) {
      Rig.commit(acme, reviewer, write);
      assertThat(Rig.commit(zenith, reviewer, look).at("/statements/0/returning/0/seen").asText())
          .isEqualTo("zenith");
      column(acme, "SELECT put('left.behind', 'acme')");
      assertThat(
              column(rig.agent("bot"), "SELECT concat(got('left.behind'), got('app.tenant_id'))"))
          .containsExactly("");
    }
    assertThat(rig.query("SELECT count(*) FROM countersign_state.context")).isEqualTo("0");
  }

  @Test
  void cascadesAndPrivilegedTriggersAreHeldByTheEffect() {
    for (String sql :
        List.of(
            "DELETE FROM board WHERE id = 1 RETURNING *",
            "DELETE FROM board WHERE id = 2",
            "INSERT INTO bell VALUES (1)")) {
      JsonNode proposal = acme.propose(sql);
      assertThat(standing(proposal)).isEqualTo("rejected cross_tenant_effect");
      assertThat(proposal.toString()).doesNotContain("zenith", "theirs", "card");
    }
    Client sweeper = rig.client(Tenants.agent("sweeper", "acme", "red"));
    assertThat(standing(sweeper.propose("DELETE FROM board WHERE id = 2")))
        .isEqualTo("awaiting_review");
    assertThat(standing(sweeper.propose("DELETE FROM board WHERE id = 1")))
        .isEqualTo("rejected cross_tenant_effect");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
      bot # note # 2 # acme # (id) # rejected forbidden_statement
      bot # notes # 2 # acme # (id) # rejected forbidden_statement
      bot # note # 2 # acme # ON CONSTRAINT note_pkey # rejected forbidden_statement
      bot # note # 1 # acme # (org, id) # rejected forbidden_statement
      bot # note # 1 # acme # ON CONSTRAINT per_org # rejected forbidden_statement
      sweeper # note # 1 # acme # (org, id) # awaiting_review
      bot # note # 1 # acme # (id, desk, org) # awaiting_review
      bot # notes # 1 # acme # (id, desk, org) # awaiting_review
      bot # note # 1 # acme # ON CONSTRAINT per_desk # awaiting_review
      bot # note # 2 # acme # (id, desk, org) # rejected unique_violation
      bot # note # 2 # zenith # (id, desk, org) # rejected insufficient_privilege
      """)
  void anUpsertTestsNoRowOutsideTheWalls(
      String agent, String table, int id, String org, String conflict, String expected) {
    JsonNode proposal =
        rig.client(Tenants.agent(agent, "acme", "red"))
            .propose(
                "INSERT INTO %s AS n VALUES (%d, '%s', 'red', '') ON CONFLICT %s DO UPDATE SET body = '' WHERE n.body::int > 0"
                    .formatted(table, id, org, conflict));
    assertThat(standing(proposal)).isEqualTo(expected);
    assertThat(proposal.toString()).doesNotContain("theirs");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      INSERT INTO note VALUES (2, 'acme', 'red') ON CONFLICT (id) DO UPDATE SET body = CASE WHEN note.body::int > 0 THEN '' END # Permission denied
      MERGE INTO note USING (SELECT 2 id) s ON note.id = s.id WHEN MATCHED AND body::int > 0 THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (2, 'acme', 'red') # note_pkey
      DELETE FROM tag WHERE id = 1 # ... in pin
      UPDATE tag SET id = 9 WHERE id = 1 # ... in pin
      MERGE INTO tag USING (SELECT 1 n) s ON id = n WHEN MATCHED THEN DELETE # ... in pin
      DELETE FROM tag WHERE id = 2 # withheld
      DELETE FROM tag WHERE id = 3 # ... in pin
      INSERT INTO broom VALUES (1) # ... in pin
      INSERT INTO broom VALUES (2) # withheld
      INSERT INTO broom VALUES (3) # ... in pin
      UPDATE tag SET name = ('ours' || id)::int WHERE id = 4 # ours4
      DELETE FROM pin WHERE true # ours is held by acme in pin
      DELETE FROM note WHERE id = 3 # ours is held by acme in clip
      """)
  void anErrorShowsOnlyTheTenantsOwnValues(String sql, String message) {
    JsonNode proposal = acme.propose(sql);
    assertThat(proposal.at("/problem/message").asText()).contains(message);
    assertThat(proposal.toString()).doesNotContain("theirs", "zenith");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE coded DISABLE ROW LEVEL SECURITY",
        "ALTER TABLE coded NO FORCE ROW LEVEL SECURITY",
        "DROP POLICY countersign_wall ON coded",
        "ALTER POLICY countersign_wall ON coded USING (true)",
        "ALTER POLICY countersign_wall ON coded TO $role_owner"
      })
  void aDamagedWallStopsReadsAndCommitsAtOnce(String damage) {
    JsonNode waiting = acme.propose("INSERT INTO coded VALUES ('acme', 9)");
    rig.execute(damage);
    try {
      assertThat(query(acme, "SELECT * FROM coded").path("reason").asText())
          .isEqualTo("policy_stale");
      assertThat(standing(reviewer.approve(waiting))).isEqualTo("failed policy_stale");
    } finally {
      Tenants.apply(rig).ok();
    }
    assertThat(column(acme, "SELECT DISTINCT org::text FROM coded")).containsExactly("acme");
  }

  @ParameterizedTest
  @ValueSource(strings = {"motto", "slogan", "jingle"})
  void aKeyThatDiffersOnlyInCaseIsAnotherTenant(String table) {
    assertThat(column(acme, "SELECT body FROM " + table)).isEmpty();
    JsonNode proposal =
        acme.propose(
            "INSERT INTO %s AS t VALUES ('acme', 1, '') ON CONFLICT (org, id) DO UPDATE SET body = '' WHERE t.body::int > 0"
                .formatted(table));
    assertThat(standing(proposal)).isEqualTo("rejected forbidden_statement");
  }

  @Test
  void answersAboutAWalledTableHaveNoEstimateOrPlan() {
    for (String from : List.of("note", "notes", "notes_saying('theirs')", "tag, event")) {
      for (String route : List.of("/v1/check", "/v1/explain", "/v1/query")) {
        JsonNode answer = acme.post(route, Map.of("sql", "SELECT 1 FROM " + from)).ok();
        assertThat(answer.path("ok").asBoolean()).as(answer.toString()).isTrue();
        assertThat(answer.toString()).doesNotContain("estimated", "plan", "indexes");
      }
    }
    assertThat(acme.post("/v1/explain", Map.of("sql", "TABLE tag")).ok().has("plan")).isTrue();

    Client frugal = rig.client(Tenants.agent("frugal", "acme", "red"));
    for (JsonNode refusal :
        List.of(
            frugal.post("/v1/explain", Map.of("sql", "TABLE card")).ok(),
            frugal.propose("UPDATE card SET body = '' WHERE true").get("problem"))) {
      assertThat(refusal.path("reason").asText()).isEqualTo("plan_cost_limit_exceeded");
      assertThat(refusal.path("message").asText()).doesNotContainPattern("[0-9]");
      assertThat(refusal.toString()).doesNotContain("estimated_", "Scan", "reads all");
    }
  }

  @Test
  void anUnlistedTableWithTheTenantColumnIsClosedByEveryWay() {
    rig.execute(
        """
        CREATE TABLE memo (org text, body text, tag int REFERENCES tag ON DELETE CASCADE) PARTITION BY LIST (org);
        CREATE TABLE memo_rest PARTITION OF memo DEFAULT;
        CREATE VIEW memo_bodies AS SELECT body FROM memo;
        CREATE TABLE own_child () INHERITS (own);
        INSERT INTO tag VALUES (5);
        INSERT INTO memo VALUES ('zenith', 'theirs', 5);
        GRANT ALL ON memo, memo_rest, memo_bodies, own_child TO $role;
        """);
    try {
      for (String sql :
          List.of(
              "TABLE memo",
              "TABLE memo_rest",
              "TABLE memo_bodies",
              "SELECT memos()",
              "SELECT memos()::int")) {
        JsonNode answer = query(acme, sql);
        assertThat(answer.path("reason").asText()).as(sql).isEqualTo("policy_stale");
        assertThat(answer.toString()).contains("tenancy.shared").doesNotContain("theirs");
      }
      for (String sql :
          List.of(
              "INSERT INTO memo VALUES ('acme')",
              "DELETE FROM tag WHERE id = 5",
              "INSERT INTO broom VALUES (5)")) {
        assertThat(standing(acme.propose(sql))).as(sql).isEqualTo("rejected policy_stale");
      }
      assertThat(column(acme, CARDS)).containsExactly("1");
      assertThat(column(acme, "SELECT n FROM own_child")).isEmpty();
    } finally {
      rig.execute("DROP TABLE memo, own_child CASCADE");
    }
  }

  @Test
  void aDamagedWallAlsoStopsAFunctionThatReadsItsTable() {
    rig.execute("DROP POLICY countersign_wall_select ON card");
    try {
      await()
          .atMost(Duration.ofSeconds(30))
          .until(
              () -> query(acme, "SELECT cards()").path("reason").asText().equals("policy_stale"));
    } finally {
      Tenants.apply(rig).ok();
    }
  }

  @Test
  void aLaterPartitionOrChildIsReachedOnlyThroughItsParent() {
    rig.execute(
        """
        CREATE TABLE event_2 PARTITION OF event FOR VALUES IN (2);
        CREATE TABLE coded_child () INHERITS (coded);
        CREATE VIEW second_day WITH (security_invoker) AS SELECT * FROM event_2;
        INSERT INTO event VALUES ('acme', 2), ('zenith', 2);
        GRANT ALL ON event_2, coded_child, second_day TO $role;
        """);
    for (String table : List.of("event_2", "coded_child", "second_day")) {
      assertThat(query(acme, "SELECT * FROM " + table).path("reason").asText())
          .isEqualTo("policy_stale");
    }
    assertThat(standing(acme.propose("DELETE FROM event_2 WHERE true RETURNING *")))
        .isEqualTo("rejected policy_stale");
    assertThat(column(acme, "SELECT org FROM event WHERE day = 2")).containsExactly("acme");
    Tenants.apply(rig).ok();
    assertThat(column(acme, "SELECT org FROM second_day")).containsExactly("acme");
  }

  @Test
  void keysBudgetsAndListingsBelongToATenantAndWorkspace() {
    for (List<String> place :
        List.of(List.of("north", "a"), List.of("north", "b"), List.of("south", "a"))) {
      Client agent = bot(place.get(0), place.get(1));
      String sql = "INSERT INTO event VALUES ('" + place.get(0) + "', 1)";
      JsonNode first =
          agent.post("/v1/proposals?wait=60", Map.of("sql", sql, "idempotency_key", "same")).ok();
      assertThat(standing(first)).isEqualTo("committed");
      assertThat(standing(agent.propose(sql))).isEqualTo("awaiting_review");
      assertThat(agent.get("/v1/proposals").ok().get("items")).hasSize(2);
      assertThat(acme.get(Client.path(first)).refusal()).isEqualTo("404 not_found");
    }
  }

  @Test
  void aJwtCarriesItsTenantFromProposalToCommit() throws Exception {
    Client agent =
        jwt(
            Map.of(
                "agent", "bot", "tenant_id", "west", "workspace_id", "red", "on_behalf_of", "ben"));
    JsonNode proposal = agent.propose("INSERT INTO board VALUES (20, 'west', 'red')");
    for (Client stranger :
        List.of(
            jwt(Map.of("reviewer", "cy", "tenant_id", "acme")), jwt(Map.of("reviewer", "cy")))) {
      assertThat(stranger.get(Client.path(proposal)).refusal()).isEqualTo("404 not_found");
    }
    Map<String, String> approval = Map.of("digest", proposal.at("/effect/digest").asText());
    assertThat(
            jwt(Map.of("reviewer", "ben", "tenant_id", "west"))
                .post(Client.path(proposal) + "/approve", approval)
                .refusal())
        .isEqualTo("403 self_approval");
    assertThat(
            standing(
                jwt(Map.of("reviewer", "cy", "groups", List.of("platform"))).approve(proposal)))
        .isEqualTo("committed");

    Client reader =
        jwt(Map.of("agent", "bot", "tenant_id", "west", "workspace_id", "red", "scope", "read"));
    assertThat(column(reader, "SELECT id FROM board")).containsExactly("20");
    assertThat(
            reader.post("/v1/proposals", Map.of("sql", "DELETE FROM board WHERE true")).refusal())
        .isEqualTo("403 forbidden");
    assertThat(
            jwt(Map.of("agent", "bot", "scope", "propose"))
                .post("/v1/query", Map.of("sql", CARDS))
                .refusal())
        .isEqualTo("403 forbidden");
  }

  @Test
  void headersAreBelievedOnlyFromTheGateway() {
    String secret = "the-gateways-own-secret";
    Map<String, String> headers =
        Map.of(
            "X-Countersign-Agent",
            "bot",
            "X-Countersign-Tenant",
            "zenith",
            "X-Countersign-Workspace",
            "red");
    assertThat(column(bearer(secret, headers), CARDS)).containsExactly("3");
    assertThat(column(bearer(acme.token(), headers), CARDS)).containsExactly("1");
    for (Client stranger :
        List.of(
            bearer("a-wrong-secret", headers),
            bearer(secret, Map.of()),
            bearer(secret, Map.of("X-Countersign-Agent", "bot", "X-Countersign-Tenant", "")),
            bearer(
                secret,
                Map.of(
                    "X-Countersign-Agent",
                    "bot",
                    "X-Countersign-Tenant",
                    "acme",
                    "x-countersign-tenant",
                    "zenith")))) {
      assertThat(stranger.get("/v1/proposals").refusal()).isEqualTo("401 unauthenticated");
    }
  }
}
