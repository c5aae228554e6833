package dev.countersign.system.undo;

import static dev.countersign.system.Client.standing;
import static dev.countersign.system.undo.Workshop.undo;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.identity.Scope;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an undo puts back, what it refuses, and who may ask for one. */
class UndoTest {
  private static Workshop shop;
  private static Rig rig;

  @BeforeAll
  static void start() {
    shop = new Workshop();
    rig = shop.rig;
  }

  @AfterAll
  static void stop() {
    shop.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM owner WHERE id IN (1, 2)",
        "UPDATE owner SET id = id + 1000, name = 'Moved' WHERE id IN (3, 4)",
        "UPDATE job SET stage = 'done' WHERE owner_id = 5",
        "INSERT INTO job VALUES (6, 9); INSERT INTO part (owner_id, job_no, price) VALUES (6, 9, 7); UPDATE owner SET id = 1006 WHERE id = 6",
        "UPDATE part SET price = 9 WHERE owner_id = 7; UPDATE job SET total = total + 100 WHERE owner_id = 7 AND no = 1",
        "DELETE FROM owner WHERE id = 8; INSERT INTO owner (id, name, phone) VALUES (1008, 'Heir', '555-018'); UPDATE locker SET owner_id = 1008 WHERE id = 8",
        "DELETE FROM bin WHERE id = 1",
        "UPDATE bin SET id = id + 100 WHERE id < 8",
        "DELETE FROM crew WHERE id < 3",
        "INSERT INTO crew VALUES (50, 50); INSERT INTO fitter VALUES (50, 50)",
        "UPDATE queue SET place = 7 - place WHERE id > 0",
        "UPDATE locker SET code = 'spare' WHERE id = 11; UPDATE locker SET code = 'L11' WHERE id = 12",
        "DELETE FROM scrap WHERE weight IS NULL OR weight < 9",
        "INSERT INTO scrap VALUES ('wire', '{\"a\":  1}', 1.00, '2026-03-04 05:06:07.8Z'), (NULL, NULL, NULL, NULL)",
        "UPDATE scrap SET weight = 1.0, seen = '2026-03-04 05:06:07.8Z' WHERE weight IS NOT NULL",
        "UPDATE reading SET day = day + 3, value = 'NaN' WHERE id < 6",
        "UPDATE tool SET name = 'any' WHERE id = 1",
        "DELETE FROM tool WHERE name IN ('hammer', 'drill')",
        "DELETE FROM \"Odd \"\"One\"\"\" WHERE t > 0",
        "UPDATE \"Odd \"\"One\"\"\" SET \"select\" = 'new', v = 0, m0 = '', doc = '1', bag = NULL, words = '{}', span = '0', at = now(), spot = NULL, body = '' WHERE \"select\" = 'k1'",
        "INSERT INTO kit VALUES (2, 'large')",
        "DELETE FROM kit_sheet WHERE kit_id = 1; DELETE FROM kit WHERE id = 1",
        "INSERT INTO kit_form VALUES (1, 'through a view')",
        "INSERT INTO kit_form VALUES (2, 'beside a table'); UPDATE owner SET visits = 1 WHERE id = 40",
        "UPDATE quote_form SET body = 'other' WHERE id = 2; INSERT INTO kit VALUES (4, 'beside a view')",
        "DELETE FROM quote_form WHERE id = 1",
        "DELETE FROM supplier WHERE id = 1; UPDATE owner SET visits = 1 WHERE id = 41",
        "DELETE FROM permit WHERE id = 1; DELETE FROM licence WHERE id = 1; DELETE FROM lease WHERE id = 1",
        "DELETE FROM lease WHERE id > 1",
        "UPDATE van SET id = 101 WHERE id = 1",
        "UPDATE locker SET code = NULL WHERE id = 13; UPDATE locker SET code = 'L13' WHERE id = 14; UPDATE locker SET code = 'L14' WHERE id = 13",
        "SELECT add_draft(8)",
        "DELETE FROM client WHERE id = 1",
        "UPDATE shelf SET load = 9 WHERE load = 1; DELETE FROM shelf WHERE load = 2"
      })
  void aCommitAndItsUndoLeaveTheRowsAsTheyWere(String statements) {
    List<String> before = shop.rows();
    JsonNode done = shop.commit((Object[]) statements.split("; "));
    assertThat(shop.rows()).isNotEqualTo(before);
    JsonNode undo = shop.finish(undo(shop.bot, done));
    assertThat(undo.get("undoes")).isEqualTo(done.get("id"));
    shop.assertRows(before);
  }

  @Test
  void anUndoStaysInsideItsTenantsWalls() {
    Client acme = tenant("acme");
    List<String> before = shop.rows();
    JsonNode done =
        Rig.commit(
            acme,
            shop.dba,
            "DELETE FROM ticket WHERE body = 'ours'",
            "INSERT INTO ticket VALUES ('acme', 'new')");
    assertThat(tenant("zenith").post(Client.path(done) + "/undo", "").refusal())
        .isEqualTo("404 not_found");
    shop.finish(undo(shop.dba, done));
    shop.assertRows(before);

    done = Rig.commit(acme, shop.dba, "UPDATE ticket SET body = 'moved' WHERE body = 'ours'");
    rig.execute("UPDATE ticket SET org = 'zenith' WHERE body = 'moved'");
    assertThat(shop.conflicts(undo(acme, done)))
        .containsExactly("missing public.ticket  [\"body\"]");
  }

  @Test
  void ofTwoUndosAtOnceOneCommits() {
    Client acme = tenant("acme");
    JsonNode done = Rig.commit(acme, shop.dba, "DELETE FROM ticket WHERE body = 'twice'");
    List<JsonNode> undos = atOnce(List.of(acme, acme, acme, shop.dba), each -> undo(each, done));
    assertThat(undos.stream().map(Client::path).distinct()).hasSize(2);
    assertThat(atOnce(undos.subList(2, 4), each -> standing(shop.dba.approve(each))))
        .containsExactlyInAnyOrder("committed", "failed undo_conflict");
    assertThat(rig.query("SELECT count(*) FROM ticket WHERE body = 'twice'")).isEqualTo("1");
  }

  @Test
  void conflictsAreListedForReviewersAndOnlyCountedForTheAgent() {
    JsonNode done =
        shop.commit(
            "UPDATE owner SET name = 'Wrong' WHERE id IN (22, 23, 24)",
            "INSERT INTO bin VALUES (200, NULL, 'New')",
            "DELETE FROM locker WHERE id = 19");
    rig.execute(
        "UPDATE owner SET name = 'Mended' WHERE id = 22; DELETE FROM owner WHERE id = 23;"
            + " INSERT INTO bin VALUES (201, 200); INSERT INTO locker VALUES (19)");
    List<String> before = shop.rows();
    JsonNode undo = undo(shop.bot, done);
    assertThat(shop.conflicts(undo))
        .containsExactlyInAnyOrder(
            "edited public.owner {\"id\":\"22\"} [\"name\"]",
            "missing public.owner {\"id\":\"23\"} [\"name\"]",
            "dependent public.bin {\"id\":\"201\"} []",
            "key_taken public.locker {\"id\":\"19\"} []");
    assertThat(undo.get("problem").toString())
        .contains("In public.owner (name): edited since")
        .doesNotContain("22", "Owner");
    assertThat(undo.get("problem").has("conflicts")).isFalse();
    assertThat(rig.cli(shop.dba, "show", undo.get("id").asText()).out())
        .contains(
            "edited: public.owner id=22 (name) before 'Owner 22'; committed 'Wrong'; now 'Mended'");
    shop.assertRows(before);

    shop.finish(shop.dba.post(Client.path(undo) + "/undo-rest?wait=60", "").ok());
    assertThat(rig.query("SELECT name FROM owner WHERE id IN (22, 24) ORDER BY id"))
        .isEqualTo("Mended\nOwner 24");
    assertThat(rig.query("SELECT count(*) FROM bin WHERE id >= 200")).isEqualTo("2");
  }

  @Test
  void aRowEditedAfterThePreviewFailsTheCommit() {
    JsonNode undo = undo(shop.bot, shop.commit("UPDATE owner SET name = 'Wrong' WHERE id = 25"));
    rig.execute("UPDATE owner SET name = 'Mended' WHERE id = 25");
    assertThat(standing(shop.dba.approve(undo))).isEqualTo("failed undo_conflict");
    assertThat(rig.query("SELECT name FROM owner WHERE id = 25")).isEqualTo("Mended");
  }

  @Test
  void whatCannotBePutBackExactlyIsAConflict() {
    assertThat(shop.conflictsOf("", "UPDATE memo SET sealed = true, body = 'x' WHERE id = 2"))
        .containsExactly("overridden public.memo {\"id\":\"2\"} [\"sealed\"]");
    assertThat(
            shop.conflictsOf(
                "UPDATE locker SET code = 'L16' WHERE id = 17",
                "UPDATE locker SET code = NULL WHERE id = 16"))
        .containsExactly("refused public.locker {\"id\":\"16\"} [\"code\"]");
    assertThat(
            shop.conflictsOf(
                "",
                "UPDATE part SET id = DEFAULT WHERE owner_id = 26 AND job_no = 1 AND price = 3"))
        .singleElement()
        .asString()
        .startsWith("always_identity public.part");
    assertThat(
            shop.conflictsOf(
                "UPDATE kit_tag SET colour = 'red' WHERE kit_id = 3",
                "INSERT INTO kit VALUES (3, 'small')"))
        .containsExactly("edited public.kit_tag {\"kit_id\":\"3\"} [\"colour\"]");
    assertThat(
            shop.conflictsOf(
                "UPDATE scrap SET weight = 8 WHERE what = 'tin'",
                "INSERT INTO scrap (what, weight) VALUES ('tin', 7)"))
        .containsExactly("missing public.scrap  []");
    assertThat(
            shop.conflictsOf(
                "UPDATE locker SET owner_id = 301 WHERE id = 15",
                "INSERT INTO owner (id, name) VALUES (301, 'New')",
                "UPDATE locker SET code = 'X' WHERE id = 15"))
        .containsExactly("dependent public.locker {\"id\":\"15\"} [\"owner_id\"]");
  }

  @Test
  void theAgentLearnsNoOldValueAndNoHiddenName() {
    JsonNode raised = undo(shop.bot, shop.commit("UPDATE memo SET body = 'harmless' WHERE id = 3"));
    assertThat(shop.conflicts(raised))
        .containsExactly("refused public.memo {\"id\":\"3\"} [\"body\"]");
    assertThat(raised.toString()).doesNotContain("secret");
    assertThat(shop.dba.reread(raised, "").at("/problem/conflicts/0/detail").asText())
        .isEqualTo("no memo may say secret plan");

    JsonNode hidden = undo(shop.bot, shop.commit("DELETE FROM van WHERE id = 2"));
    assertThat(shop.conflicts(hidden))
        .containsExactly("not_permitted public.tracker {\"id\":\"2\"} []");
    assertThat(hidden.toString())
        .contains("a table that the agent cannot see")
        .doesNotContain("tracker");
  }

  @Test
  void aMaskedKeyStaysMaskedInAConflict() {
    rig.cli("annotate", "public.coupon.mail", "{\"pii\": true}").ok();
    JsonNode done = shop.commit("UPDATE coupon SET amount = 6 WHERE amount = 5");
    rig.execute("UPDATE coupon SET amount = 7 WHERE amount = 6");
    JsonNode undo =
        undo(rig.client(new Reviewer("intern", null, null, true, Set.of(), false)), done);
    assertThat(undo.at("/problem/conflicts/0/key").toString())
        .isEqualTo("{\"mail\":{\"masked\":true}}");
    assertThat(undo.toString()).doesNotContain("example.org");
    assertThat(undo.at("/problem/conflicts/0/now").toString())
        .as(undo.toString())
        .isEqualTo("{\"amount\":{\"masked\":true}}");
    assertThat(shop.conflicts(undo)).singleElement().asString().contains("first@example.org");
  }

  @Test
  void aSchemaChangeCannotBeUndone() {
    JsonNode ddl = shop.commit("CREATE INDEX ON drill (volts)");
    assertThat(undo(shop.bot, ddl).at("/problem/message").asText())
        .startsWith("A schema change cannot be undone");
  }

  @Test
  void anUndoFollowsColumnsThatWereAddedDroppedAndRenamed() {
    rig.execute(
        "ALTER TABLE van ADD early int, ADD spare int, ADD colour text DEFAULT 'red'; ALTER TABLE van DROP early");
    JsonNode spare = shop.commit("UPDATE van SET spare = 1 WHERE id = 1");
    JsonNode deleted = shop.commit("DELETE FROM van WHERE id = 3");
    rig.execute(
        "ALTER TABLE van DROP spare, ADD seats int DEFAULT 2; ALTER TABLE van RENAME colour TO paint; ALTER TABLE van ALTER paint DROP DEFAULT");
    shop.finish(undo(shop.bot, deleted));
    assertThat(rig.query("SELECT plate, paint, seats FROM van WHERE id = 3")).isEqualTo("V3|red|2");
    assertThat(shop.conflicts(undo(shop.bot, spare)))
        .containsExactly("columns_changed public.van  [\"spare\"]");
  }

  @Test
  void aProposalIsUndoneOnceAndThatUndoCanBeUndone() {
    rig.execute("INSERT INTO scrap (what, weight) VALUES ('lead', 50)");
    JsonNode done = shop.commit("DELETE FROM scrap WHERE what = 'lead'");
    Client.Answer first = shop.bot.post(Client.path(done) + "/undo?wait=60", "");
    Client.Answer again = shop.bot.post(Client.path(done) + "/undo", "");
    assertThat(List.of(first.status(), again.status())).containsExactly(202, 200);
    assertThat(again.json().get("id")).isEqualTo(first.json().get("id"));
    JsonNode rival = undo(shop.dba, done);

    JsonNode undo = shop.finish(first.json());
    assertThat(standing(shop.dba.approve(rival))).isEqualTo("failed undo_conflict");
    assertThat(undo(shop.bot, done).at("/problem/message").asText())
        .contains("already been undone, by " + undo.get("id").asText());
    assertThat(rig.query("SELECT count(*) FROM scrap WHERE what = 'lead'")).isEqualTo("1");
    shop.finish(undo(shop.bot, undo));
    assertThat(rig.query("SELECT count(*) FROM scrap WHERE what = 'lead'")).isEqualTo("0");
  }

  @Test
  void onlyACommittedProposalOfOnesOwnCanBeUndone() {
    JsonNode open = shop.bot.propose("UPDATE owner SET visits = 1 WHERE id = 27");
    String path = Client.path(open) + "/undo";
    assertThat(shop.bot.post(path, "").refusal()).isEqualTo("409 wrong_state");
    shop.finish(open);
    assertThat(rig.agent("ruled").post(path, "").refusal()).isEqualTo("404 not_found");
    assertThat(shop.bot.post(path, Map.of("sql", "x")).refusal()).isEqualTo("400 invalid_request");
    assertThat(shop.bot.post("/v1/undo", Map.of("agent", "bot", "since", "2020-01-01")).refusal())
        .isEqualTo("403 forbidden");
    assertThat(shop.dba.post("/v1/undo", Map.of("agent", "bot", "since", "lately")).refusal())
        .isEqualTo("400 invalid_request");
    assertThat(shop.dba.post("/v1/undo", Map.of("agent", "bott", "since", "2020-01-01")).refusal())
        .isEqualTo("404 not_found");
  }

  @Test
  void noRuleApprovesAnUndoButOneCanDenyIt() {
    Client ruled = rig.agent("ruled");
    JsonNode done = ruled.propose("UPDATE owner SET visits = 2 WHERE id = 28");
    assertThat(standing(done)).isEqualTo("committed");
    assertThat(standing(undo(ruled, done))).isEqualTo("awaiting_review");
    assertThat(standing(undo(shop.dba, ruled.propose("INSERT INTO coupon VALUES ('x', 1)"))))
        .isEqualTo("rejected rule_denied");
  }

  @Test
  void whoeverRunsTheAgentCannotApproveItsUndo() {
    Client runner = rig.reviewer("runner");
    Client agent = rig.client(new Agent("bot", null, null, null, List.of(), "runner", Scope.ALL));
    JsonNode undo =
        undo(runner, Rig.commit(agent, shop.dba, "UPDATE owner SET visits = 2 WHERE id = 29"));
    assertThat(
            runner
                .post(
                    Client.path(undo) + "/approve",
                    Map.of("digest", undo.at("/effect/digest").asText()))
                .refusal())
        .isEqualTo("403 self_approval");
    shop.finish(undo);
  }

  @Test
  void aRangeIsUndoneForEachWorkspaceThoughTheAgentIsFrozenAndRevoked() {
    Client red = rig.client(new Agent("ruled", null, "acme", "red", List.of(), null, Scope.ALL));
    Client other =
        rig.client(new Agent("ruled", null, "zenith", "red", List.of(), null, Scope.ALL));
    red.propose("UPDATE owner SET name = 'Before the range' WHERE id = 30");
    rig.execute("UPDATE owner SET visits = 9 WHERE id = 30");
    List<String> before = shop.rows();
    String since = shop.now();
    JsonNode oldest =
        red.propose("UPDATE owner SET name = 'Once', visits = 0 WHERE id IN (30, 31)");
    shop.finish(undo(red, red.propose("UPDATE owner SET name = 'Undone' WHERE id = 32")));
    JsonNode newest = red.propose("UPDATE owner SET name = 'Twice' WHERE id IN (31, 33)");
    other.propose("UPDATE owner SET name = 'Elsewhere' WHERE id = 34");
    rig.cli("token", "revoke", red.credential().keyId()).ok();
    rig.cli("freeze", "--agent", "ruled").ok();
    try {
      Client zenith = rig.client(new Reviewer("local", null, "zenith", false, Set.of(), true));
      assertThat(rig.cli(zenith, "undo", "--agent", "ruled", "--since", since).ok())
          .contains("1 proposal, in zenith / red")
          .doesNotContain("acme");
      JsonNode undos =
          Json.read(
                  rig.cli(shop.dba, "undo", "--agent", "ruled", "--since", since, "--json").ok(),
                  JsonNode.class)
              .get("items");
      assertThat(undos.findValuesAsText("tenant")).containsExactly("zenith", "acme");
      assertThat(undos.at("/1/undoes_all")).containsExactly(newest.get("id"), oldest.get("id"));
      undos.forEach(shop::finish);
    } finally {
      rig.cli("unfreeze", "--agent", "ruled").ok();
    }
    shop.assertRows(before);
    assertThat(shop.undoSince("ruled", since)).isEmpty();
  }

  @Test
  void anEditBetweenTwoProposalsIsKeptOrListed() {
    String since = shop.now();
    shop.commit("UPDATE owner SET name = 'Once' WHERE id = 35");
    rig.execute("UPDATE owner SET visits = 3 WHERE id = 35");
    shop.commit("DELETE FROM owner WHERE id = 35");
    shop.finish(shop.undoSince("bot", since).get(0));
    assertThat(rig.query("SELECT name || visits FROM owner WHERE id = 35")).isEqualTo("Owner 353");

    since = shop.now();
    shop.commit("UPDATE owner SET name = 'Once' WHERE id = 36");
    rig.execute("UPDATE owner SET name = 'Mended' WHERE id = 36");
    shop.commit("UPDATE owner SET name = 'Twice' WHERE id = 36");
    assertThat(shop.conflicts(shop.undoSince("bot", since).get(0)))
        .containsExactly("edited public.owner {\"id\":\"36\"} [\"name\"]");
  }

  @Test
  void aLongChainOfRowsComesBack() {
    int rows = Integer.getInteger("undo.rows", 5000);
    rig.execute(
        "INSERT INTO screw SELECT g, nullif(g + 1, %d), 'M' || g FROM generate_series(1, %d) g; ANALYZE screw"
            .formatted(rows + 1, rows));
    String digest = "SELECT md5(string_agg(s::text, '' ORDER BY id)) FROM screw s";
    String before = rig.query(digest);
    JsonNode done = rig.agent("bulk").propose("DELETE FROM screw WHERE id > 0");
    assertThat(standing(done)).isEqualTo("committed");
    shop.finish(undo(shop.dba, done));
    assertThat(rig.query(digest)).isEqualTo(before);
  }

  @Test
  void theCommandTakesAnIdOrARange() {
    String id = shop.commit("UPDATE owner SET visits = 5 WHERE id = 37").get("id").asText();
    assertThat(rig.cli(shop.bot, "undo", id.substring(0, 13)).ok())
        .startsWith("awaiting_review")
        .contains("Updates 1 owner");
    assertThat(rig.cli(shop.dba, "undo", id, "--agent", "bot").status()).isEqualTo(2);
    assertThat(rig.cli(shop.dba, "undo", "--agent", "bot").status()).isEqualTo(2);
    rig.execute("UPDATE owner SET visits = 6 WHERE id = 37");
    assertThat(rig.cli(shop.dba, "undo", id).status()).isEqualTo(1);
  }

  private static Client tenant(String name) {
    return rig.client(new Agent("bot", null, name, null, List.of(), null, Scope.ALL));
  }

  private static <T, R> List<R> atOnce(List<T> items, Function<T, R> call) {
    List<CompletableFuture<R>> calls =
        items.stream()
            .map(
                each ->
                    CompletableFuture.supplyAsync(
                        () -> call.apply(each), task -> new Thread(task).start()))
            .toList();
    return calls.stream().map(CompletableFuture::join).toList();
  }
}
