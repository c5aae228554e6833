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
import java.util.ArrayList;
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
        "UPDATE van SET id = 101 WHERE id = 1"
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
  void laterEditsToOtherColumnsStayAndTriggersStampAnew() {
    JsonNode done = shop.commit("UPDATE owner SET name = 'Wrong' WHERE id = 21");
    rig.execute("UPDATE owner SET visits = 4 WHERE id = 21");
    JsonNode undo = undo(shop.dba, done);
    assertThat(undo.at("/review/why").asText())
        .isEqualTo(
            "A person always reviews an undo. Triggers set public.owner.touched, public.owner.version anew, and not to the old values.");
    shop.finish(undo);
    assertThat(
            rig.query(
                "SELECT (name, visits, version, touched > '2021-01-01')::text FROM owner WHERE id = 21"))
        .isEqualTo("(\"Owner 21\",4,4,t)");
  }

  @Test
  void thePreviewSaysWhichRowsOfTriggersStay() {
    JsonNode undo = undo(shop.dba, shop.commit("UPDATE memo SET body = 'other' WHERE id = 1"));
    assertThat(undo.at("/review/why").asText())
        .endsWith("It does not reverse the row that triggers inserted into public.memo_log.");
    shop.finish(undo);
    assertThat(rig.query("SELECT count(*) FROM memo_log WHERE body IN ('first', 'other')"))
        .isEqualTo("2");
  }

  @Test
  void thePreviewSaysWhichCellsOfTriggersStay() {
    JsonNode undo = undo(shop.dba, shop.commit("UPDATE bill SET status = 'paid' WHERE id = 1"));
    assertThat(undo.at("/review/why").asText())
        .contains(
            "It does not put back public.bill.paid_at, which triggers set.",
            "Triggers set public.tally.edits anew");
  }

  @Test
  void aTotalThatMovesBackByTheSameAmountNeedsNoCaveat() {
    JsonNode done = shop.commit("INSERT INTO part (owner_id, job_no, price) VALUES (42, 1, 5)");
    rig.execute("INSERT INTO part (owner_id, job_no, price) VALUES (42, 1, 100)");
    assertThat(undo(shop.dba, done).at("/review/why").asText())
        .isEqualTo("A person always reviews an undo.");
  }

  @Test
  void twinsAreToldApartByTheirStamps() {
    shop.finish(undo(shop.bot, shop.commit("INSERT INTO gauge VALUES ('a', 1)")));
    assertThat(rig.query("SELECT max(touched) = '2020-01-01Z' FROM gauge WHERE sensor = 'a'"))
        .isEqualTo("t");
    rig.execute("INSERT INTO gauge VALUES ('b', 2, '2019-01-01Z')");
    shop.finish(
        undo(shop.bot, shop.commit("UPDATE gauge SET value = 1 WHERE sensor = 'b' AND value = 2")));
    assertThat(
            rig.query("SELECT count(*) FROM gauge WHERE sensor = 'b' AND touched < '2022-01-01'"))
        .isEqualTo("2");
    assertThat(conflictsOf("", "INSERT INTO dial VALUES ('a', 1)"))
        .containsExactly("missing public.dial  []");
  }

  @Test
  void aCellThatATriggerFillsNowAndThenCanHoldAnEdit() {
    assertThat(
            conflictsOf(
                "UPDATE bill SET status = 'shipped', touched = now() WHERE id = 3",
                "INSERT INTO bill (id) VALUES (3)"))
        .containsExactly("edited public.bill {\"id\":\"3\"} [\"status\",\"touched\"]");
    assertThat(
            conflictsOf(
                "UPDATE bill SET status = 'shipped' WHERE id = 2",
                "UPDATE bill SET note = 'x' WHERE id = 2"))
        .containsExactly("edited public.bill {\"id\":\"2\"} [\"status\"]");
  }

  @Test
  void theHistoryBehindAViewStays() {
    String logged = rig.query("SELECT coalesce(max(id), 0) FROM quote_log");
    shop.finish(undo(shop.bot, shop.commit("INSERT INTO quote_form VALUES (3, 'third')")));
    assertThat(
            rig.query(
                "SELECT string_agg(deed, ' ' ORDER BY id) FROM quote_log WHERE id > " + logged))
        .isEqualTo("INSERT DELETE");
  }

  @Test
  void aDivertedWriteThatNothingTakesBackIsAConflict() {
    assertThat(conflictsOf("", "INSERT INTO quote_form VALUES (4, 'send')"))
        .containsExactly("diverted public.outbox {\"quote_id\":\"4\"} []");
    assertThat(conflictsOf("", "SELECT add_draft(8)"))
        .containsExactly("diverted public.draft {\"id\":\"8\"} []");
    assertThat(conflictsOf("", "SELECT add_draft(9)", "UPDATE owner SET visits = 1 WHERE id = 43"))
        .containsExactly("diverted public.draft {\"id\":\"9\"} []");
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
    assertThat(conflicts(undo(acme, done))).containsExactly("missing public.ticket  []");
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
    assertThat(conflicts(undo))
        .containsExactlyInAnyOrder(
            "edited public.owner {\"id\":\"22\"} [\"name\"]",
            "missing public.owner {\"id\":\"23\"} [\"name\"]",
            "dependent public.bin {\"id\":\"201\"} []",
            "key_taken public.locker {\"id\":\"19\"} []");
    assertThat(undo.get("problem").toString())
        .contains("In public.owner (name): edited since")
        .doesNotContain("conflicts", "22", "Owner");
    assertThat(rig.cli(shop.dba, "show", undo.get("id").asText()).out())
        .contains("edited: public.owner id=22 (name)");
    shop.assertRows(before);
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
    assertThat(conflictsOf("", "UPDATE memo SET sealed = true, body = 'x' WHERE id = 2"))
        .containsExactly("overridden public.memo {\"id\":\"2\"} [\"sealed\"]");
    assertThat(
            conflictsOf(
                "",
                "UPDATE locker SET code = NULL WHERE id = 13",
                "UPDATE locker SET code = 'L13' WHERE id = 14",
                "UPDATE locker SET code = 'L14' WHERE id = 13"))
        .containsExactly("refused public.locker  []");
    assertThat(
            conflictsOf(
                "",
                "UPDATE part SET id = DEFAULT WHERE owner_id = 26 AND job_no = 1 AND price = 3"))
        .singleElement()
        .asString()
        .startsWith("always_identity public.part");
    assertThat(
            conflictsOf(
                "UPDATE kit_tag SET colour = 'red' WHERE kit_id = 3",
                "INSERT INTO kit VALUES (3, 'small')"))
        .containsExactly("edited public.kit_tag {\"kit_id\":\"3\"} [\"colour\"]");
    assertThat(
            conflictsOf(
                "UPDATE scrap SET weight = 8 WHERE what = 'tin'",
                "INSERT INTO scrap (what, weight) VALUES ('tin', 7)"))
        .containsExactly("missing public.scrap  []");
    assertThat(
            conflictsOf(
                "UPDATE locker SET owner_id = 301 WHERE id = 15",
                "INSERT INTO owner (id, name) VALUES (301, 'New')",
                "UPDATE locker SET code = 'X' WHERE id = 15"))
        .containsExactly("dependent public.locker {\"id\":\"15\"} [\"owner_id\"]");
  }

  @Test
  void theAgentLearnsNoOldValueAndNoHiddenName() {
    JsonNode raised = undo(shop.bot, shop.commit("UPDATE memo SET body = 'harmless' WHERE id = 3"));
    assertThat(conflicts(raised)).containsExactly("refused public.memo  []");
    assertThat(raised.toString()).doesNotContain("secret");
    assertThat(shop.dba.reread(raised, "").at("/problem/conflicts/0/detail").asText())
        .isEqualTo("no memo may say secret plan");

    JsonNode hidden = undo(shop.bot, shop.commit("DELETE FROM van WHERE id = 2"));
    assertThat(conflicts(hidden)).containsExactly("not_permitted public.tracker  []");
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
    assertThat(conflicts(undo)).singleElement().asString().contains("first@example.org");
  }

  @Test
  void aSchemaChangeAndATableThatHasChangedAreRefused() {
    JsonNode rows = shop.commit("UPDATE van SET plate = 'New' WHERE id = 3");
    JsonNode ddl = shop.commit("CREATE INDEX ON drill (volts)");
    assertThat(undo(shop.bot, ddl).at("/problem/message").asText())
        .startsWith("A schema change cannot be undone");
    rig.execute("ALTER TABLE van RENAME pin TO code");
    assertThat(conflicts(undo(shop.bot, rows)))
        .containsExactly("columns_changed public.van  [\"pin\",\"code\"]");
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
    assertThat(conflicts(shop.undoSince("bot", since).get(0)))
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

  private static List<String> conflictsOf(String since, Object... statements) {
    JsonNode done = shop.commit(statements);
    if (!since.isEmpty()) {
      rig.execute(since);
    }
    return conflicts(undo(shop.bot, done));
  }

  private static List<String> conflicts(JsonNode undo) {
    assertThat(standing(undo)).as(undo.toString()).isEqualTo("rejected undo_conflict");
    List<String> lines = new ArrayList<>();
    for (JsonNode each : shop.dba.reread(undo, "").at("/problem/conflicts")) {
      lines.add(
          each.get("kind").asText()
              + " "
              + each.get("table").asText()
              + " "
              + each.path("key")
              + " "
              + each.get("columns"));
    }
    return lines;
  }
}
