package dev.countersign.system.audit;

import static dev.countersign.system.audit.Audited.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.Event;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.store.Login;
import dev.countersign.store.RecordType;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import dev.countersign.testing.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * A job's row changes are stored in packs, and are records like any other to all that reads them.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RowPacksTest {
  /** The rows are wide, so that one batch fills several packs. */
  private static final String SCHEMA =
      """
      CREATE TABLE member (id int PRIMARY KEY, email text, n int NOT NULL DEFAULT 0, notes text);
      INSERT INTO member SELECT i, 'm' || i || '@example.com', 0, repeat(md5(i::text) || 'é"\\', 100) FROM generate_series(1, 300) i;
      CREATE TABLE badge (member int REFERENCES member ON DELETE CASCADE, level int, PRIMARY KEY (member, level));
      INSERT INTO badge SELECT generate_series(1, 300), 0;
      CREATE FUNCTION promote() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN UPDATE badge SET level = NEW.n WHERE member = NEW.id; RETURN NULL; END';
      CREATE TRIGGER promote AFTER UPDATE ON member FOR EACH ROW EXECUTE FUNCTION promote();
      GRANT ALL ON member, badge TO $role
      """;

  private static final String SETTINGS =
      "agents: {bot: {role: $role, profile: controlled_dml, jobs: {max_rows: 999}}}\nprivacy: {erase_within: 10s%s}";

  private static Rig rig;
  private static Audited audit;
  private static Client bot;
  private static Client reviewer;

  @BeforeAll
  static void start() {
    rig = Rig.install(SCHEMA, SETTINGS.formatted(""));
    audit = new Audited(rig);
    rig.cli("annotate", "public.member.email", "{\"pii\": true}").ok();
    rig.serve(Set.of(Login.PROPOSER, Login.VERIFIER, Login.REVIEWER, Login.EXECUTOR));
    bot = rig.agent("bot");
    reviewer = rig.reviewer("first");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @Test
  @Order(1)
  void eachChangeIsLoggedOnceWhetherFromTheTablesOrFromTheStream() {
    runJob();
    rig.serveAll();
    Rig.commit(bot, reviewer, "UPDATE member SET n = n + 1 WHERE id = 150");
    audit.awaitEachRecordOnce();
    String reader =
        "SELECT active_pid FROM pg_replication_slots WHERE database = current_database()";
    String stream =
        await().atMost(Duration.ofMinutes(1)).until(() -> rig.query(reader), pid -> !pid.isEmpty());
    runJob();
    audit.awaitEachRecordOnce();

    assertThat(rig.query(reader))
        .as("the stream, which ends if it brings no rows for a commit")
        .isEqualTo(stream);
    assertThat(
            rig.query(
                "SELECT sum(cardinality(record_ids)), count(*) > count(DISTINCT proposal_id) FROM countersign.row_pack"))
        .isEqualTo("1200|t");
    List<Event> changes =
        audit.events().stream().filter(event -> event.is(RecordType.ROW_CHANGE)).toList();
    assertThat(changes.stream().map(RowPacksTest::fieldNames).distinct()).hasSize(1);
    assertWhole();
    try (LocalDatabase copy = TestServers.newDatabase()) {
      copy.execute(SCHEMA.replace("$role", rig.role()));
      rig.cli("audit", "replay", "--into", copy.adminUrl()).ok();
      assertThat(Audited.contents(copy)).isEqualTo(Audited.contents(rig.database()));
    }
  }

  @Test
  @Order(2)
  void blameFollowsARowThroughPacksAndChangedKeys() {
    assertThat(blame("member&key.id=150", "/new/n")).containsExactly("3", "2", "1");
    assertThat(blame("badge&key.member=150&key.level=3", "/old/level"))
        .containsExactly("2", "1", "0");
  }

  @Test
  @Order(2)
  void theExecutorEmptiesTheIndexsPendingList() {
    rig.execute("CREATE SCHEMA probe; CREATE EXTENSION pgstattuple SCHEMA probe");
    eventually(
        () ->
            assertThat(
                    rig.query(
                        "SELECT pending_pages FROM probe.pgstatginindex('countersign.row_pack_keys')"))
                .isEqualTo("0"));
  }

  @Test
  @Order(3)
  void aPackCannotBeEditedUnseen() {
    String edit =
        "SET countersign.removing = on; UPDATE countersign.row_pack SET changes = replace(changes::text, '%s', '%s')::json; RESET countersign.removing";
    assertThatThrownBy(() -> rig.execute("DELETE FROM countersign.row_pack"))
        .hasStackTraceContaining("append-only");
    rig.execute(edit.formatted("m77@", "edited@"));
    assertThat(
            audit
                .json(1, "audit", "verify", "--against-database")
                .at("/database/differences")
                .asInt())
        .isEqualTo(2);
    rig.execute(edit.formatted("edited@", "m77@"));
    assertWhole();
  }

  @Test
  @Order(4)
  void anErasureBlanksOnePersonsChangesAndLeavesTheRestOfThePack() {
    String hashes =
        "SELECT count(hash) FROM countersign.row_pack, unnest(key_hashes || new_key_hashes) hash";
    int before = Integer.parseInt(rig.query(hashes));

    rig.cli("erase", "member", "id=77", "--reason", "Request 1").ok();

    String packs = rig.query("SELECT string_agg(changes::text, '') FROM countersign.row_pack");
    assertThat(packs.contains("m77@")).isFalse();
    eventually(() -> assertThat(rig.cli("audit", "export").ok().contains("m77@")).isFalse());
    // In each of two jobs: the member's key, and the badge's old and new key.
    assertThat(Integer.parseInt(rig.query(hashes))).isEqualTo(before - 6);
    assertThat(blame("member&key.id=77", "/new/n")).isEmpty();
    assertThat(blame("member&key.id=78", "/new/email"))
        .containsExactly("m78@example.com", "m78@example.com");
    String batch =
        rig.query(
            "SELECT proposal_id FROM countersign.every_row_change WHERE key::text = '{}' ORDER BY record_id DESC LIMIT 1");
    assertThat(reviewer.post("/v1/proposals/" + batch + "/undo?wait=60", Map.of()).text())
        .contains("erased");
    assertWhole();
  }

  @Test
  @Order(5)
  void packsExpireWithTheirJob() {
    audit.awaitPosition();
    rig.writeSettings(SETTINGS.formatted(", retention: 1s"));
    rig.serveAll();

    eventually(
        () -> assertThat(rig.query("SELECT count(*) FROM countersign.row_pack")).isEqualTo("0"));
    eventually(() -> assertThat(rig.cli("audit", "export").ok().contains("m78@")).isFalse());
    assertWhole();
  }

  private static void runJob() {
    Map<String, Object> body =
        Map.of("sql", "UPDATE member SET n = n + 1 WHERE true", "bounds", Map.of("max_rows", 999));
    JsonNode job = bot.post("/v1/jobs?wait=60", body).ok();
    String path = "/v1/jobs/" + job.get("id").asText();
    assertThat(
            Client.standing(
                reviewer.post(path + "/approve?wait=60", Map.of("digest", job.get("digest"))).ok()))
        .isEqualTo("completed");
  }

  private static List<String> blame(String row, String pointer) {
    return reviewer
        .get("/v1/blame?table=" + row)
        .ok()
        .get("items")
        .valueStream()
        .map(item -> item.at("/changes/0" + pointer).asText())
        .toList();
  }

  private static Set<String> fieldNames(Event event) {
    Set<String> names = new TreeSet<>();
    event.fields().fieldNames().forEachRemaining(names::add);
    return names;
  }

  private static void assertWhole() {
    eventually(
        () ->
            assertThat(
                    audit
                        .json(0, "audit", "verify", "--against-database")
                        .at("/database/waiting")
                        .asInt())
                .isZero());
  }
}
