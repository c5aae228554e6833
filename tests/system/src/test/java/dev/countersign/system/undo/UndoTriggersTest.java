package dev.countersign.system.undo;

import static dev.countersign.system.undo.Workshop.undo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import dev.countersign.model.Sql;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What an undo makes of triggers, what it does without them, and what a reviewer is told first. */
class UndoTriggersTest {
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

  @Test
  void anInsertCanBeUndoneAfterALaterUpdateOfItsRowHasBeen() {
    JsonNode insert = shop.commit("INSERT INTO owner (id, name) VALUES (300, 'New')");
    shop.finish(undo(shop.bot, shop.commit("UPDATE owner SET visits = 1 WHERE id = 300")));
    shop.finish(undo(shop.bot, insert));
    assertThat(rig.query("SELECT count(*) FROM owner WHERE id = 300")).isEqualTo("0");
  }

  @Test
  void noUsualStampKeepsAnInsertFromBeingUndone() {
    JsonNode insert = shop.commit("INSERT INTO leaflet (id, title, version) VALUES (9, 'New', 1)");
    shop.finish(undo(shop.bot, shop.commit("UPDATE leaflet SET title = 'Other' WHERE id = 9")));
    shop.finish(undo(shop.bot, insert));
    assertThat(rig.query("SELECT count(*) FROM leaflet WHERE id = 9")).isEqualTo("0");
  }

  @Test
  void noUsualStampIsComparedOrPutBackAfterALaterEdit() {
    JsonNode done =
        shop.commit("UPDATE leaflet SET title = 'Wrong', by_module = now() WHERE id = 1");
    rig.execute("UPDATE leaflet SET body = 'Later' WHERE id = 1");
    shop.finish(undo(shop.bot, done));
    assertThat(
            rig.query(
                "SELECT title, body, version, yielding = selected, terms FROM leaflet WHERE id = 1"))
        .isEqualTo("Title|Later|4|t|'later':2 'titl':1");
  }

  @Test
  void aValueThatAStampsTriggerLetStandIsPutBack() {
    rig.execute("UPDATE leaflet SET yielding = '2020-01-01Z' WHERE id = 2");
    shop.finish(
        undo(shop.bot, shop.commit("UPDATE leaflet SET yielding = '2021-01-01Z' WHERE id = 2")));
    assertThat(rig.query("SELECT yielding = '2020-01-01Z' FROM leaflet WHERE id = 2"))
        .isEqualTo("t");
  }

  @Test
  void laterEditsToOtherColumnsStayAndTriggersStampAnew() {
    JsonNode done = shop.commit("UPDATE owner SET name = 'Wrong' WHERE id = 21");
    rig.execute("UPDATE owner SET visits = 4 WHERE id = 21");
    JsonNode undo = undo(shop.dba, done);
    assertThat(undo.at("/review/why").asText())
        .isEqualTo(
            "A person always reviews an undo. Not restored: public.owner (version, touched), 1 row: a trigger sets a new value, and not the old one.");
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
        .endsWith("public.memo_log, 2 rows: triggers keep a history, which stays and grows.");
    shop.finish(undo);
    assertThat(rig.query("SELECT count(*) FROM memo_log WHERE body IN ('first', 'other')"))
        .isEqualTo("2");
  }

  @Test
  void thePreviewSaysWhatBecomesOfCellsThatTriggersSet() {
    JsonNode undo = undo(shop.dba, shop.commit("UPDATE bill SET status = 'paid' WHERE id = 1"));
    assertThat(undo.at("/review/why").asText())
        .contains(
            "public.bill (paid_at), 1 row: a trigger had set the value, and the undo sets it back.",
            "Not restored: public.tally (edits), 1 row: a trigger sets a new value");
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
    assertThat(shop.conflictsOf("", "INSERT INTO dial VALUES ('a', 1)"))
        .containsExactly("missing public.dial  []");
  }

  @Test
  void aCellThatATriggerFillsNowAndThenCanHoldAnEdit() {
    assertThat(
            shop.conflictsOf(
                "UPDATE bill SET status = 'shipped', touched = now() WHERE id = 3",
                "INSERT INTO bill (id) VALUES (3)"))
        .containsExactly("edited public.bill {\"id\":\"3\"} [\"status\",\"touched\"]");
    assertThat(
            shop.conflictsOf(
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
  void aRowThatOnlyAViewsTriggerWroteElsewhereIsNamed() {
    JsonNode undo = undo(shop.dba, shop.commit("INSERT INTO quote_form VALUES (4, 'send')"));
    assertThat(undo.at("/review/why").asText())
        .contains("Not restored: public.outbox, 1 row: a trigger inserted it, and it stays.");
  }

  @Test
  void aValueThatTheUndosTriggerWorksOutAgainIsLeftToIt() {
    JsonNode first = shop.commit("INSERT INTO call VALUES (1, 2)");
    rig.execute("INSERT INTO call VALUES (2, 2)");
    shop.finish(undo(shop.bot, first));
    assertThat(rig.query("SELECT has_calls FROM client WHERE id = 2")).isEqualTo("t");
  }

  @Test
  void aVersionThatAHistoryClosedStaysClosed() {
    String open = "SELECT string_agg(cents::text, ' ') FROM rate_version WHERE until IS NULL";
    shop.finish(undo(shop.bot, shop.commit("UPDATE rate SET cents = 20 WHERE id = 1")));
    assertThat(rig.query(open)).isEqualTo("10");
    shop.finish(
        shop.undoWith("triggers", "off", shop.commit("UPDATE rate SET cents = 30 WHERE id = 1")));
    assertThat(rig.query(open)).isEqualTo("30");
  }

  @Test
  void withTriggersOffARowReturnsExactlyAndATotalGoesBackByItsAmount() {
    JsonNode done =
        shop.commit("DELETE FROM depot WHERE id = 1", "INSERT INTO bay VALUES (1, 2, 5)");
    rig.execute("INSERT INTO bay VALUES (2, 2, 100)");
    JsonNode undo = shop.undoWith("triggers", "off", done);
    assertThat(undo.at("/review/why").asText())
        .contains("Triggers are off")
        .doesNotContain("Not restored");
    shop.finish(undo);
    assertThat(rig.query("SELECT opened = '2020-01-01Z', vans FROM depot WHERE id < 3 ORDER BY id"))
        .isEqualTo("t|0\nt|100");
  }

  @Test
  void withTriggersOffConstraintsAreStillChecked() {
    JsonNode parent = shop.commit("INSERT INTO depot VALUES (9)");
    JsonNode child =
        shop.commit("DELETE FROM part WHERE owner_id = 50 AND job_no = 1 AND price = 3");
    JsonNode place = shop.commit("UPDATE queue SET place = 70 WHERE id = 1");
    rig.execute(
        "INSERT INTO bay VALUES (9, 9, 0); DELETE FROM owner WHERE id = 50; INSERT INTO queue VALUES (9, 1)");
    assertThat(shop.conflicts(shop.undoWith("triggers", "off", parent)))
        .containsExactly("refused public.depot {\"id\":\"9\"} []");
    assertThat(shop.conflicts(shop.undoWith("triggers", "off", child)))
        .singleElement()
        .asString()
        .startsWith("refused public.part");
    assertThat(shop.conflicts(shop.undoWith("triggers", "off", place)))
        .containsExactly("refused public.queue  []");
  }

  @Test
  void theReviewerIsToldFirstWhatWouldNotReturn() {
    assertThat(forecast("INSERT INTO kit VALUES (7, 'new')").toString())
        .isEqualTo("{\"verdict\":\"exact\",\"not_restored\":[]}");
    assertThat(forecast("DELETE FROM depot WHERE id = 3").toString())
        .contains("partly", "public.depot", "[\"opened\"]");
    assertThat(forecast("UPDATE memo SET body = 'harmless' WHERE id = 3").toString())
        .contains("\"no\"", "public.memo")
        .doesNotContain("secret");
  }

  @Test
  void aRuleCanRequireAnExactUndo() {
    Client careful = rig.agent("careful");
    assertThat(Client.standing(careful.propose("INSERT INTO coupon VALUES ('safe', 1)")))
        .isEqualTo("committed");
    assertThat(Client.standing(careful.propose("DELETE FROM depot WHERE id = 4")))
        .isEqualTo("awaiting_review");
  }

  @Test
  void theVerifierCannotCommitWhatItRanForARehearsal() {
    String job =
        Json.write(
            Map.of(
                "role",
                rig.role(),
                "mode",
                "commit",
                "statements",
                List.of("INSERT INTO coupon VALUES ('never', 1)"),
                "returns_rows",
                List.of(false),
                "max_captured",
                10,
                "search_path",
                "public",
                "lock_timeout",
                "1s",
                "settings",
                List.of()));
    String run =
        "SELECT FROM countersign_state.%s(json_populate_record(NULL::countersign_state.job, %s)%s);";
    for (String afterwards : List.of("", run.formatted("dry_run", Sql.literal(job), ", 1"))) {
      String script = run.formatted("run_doomed", Sql.literal(job), "") + afterwards;
      assertThatThrownBy(
              () ->
                  rig.as(
                      Login.VERIFIER,
                      connection ->
                          Jdbc.transaction(
                              connection,
                              transaction -> {
                                Jdbc.script(transaction, script);
                                return true;
                              })))
          .hasMessageContaining("never_commits");
    }
    assertThat(rig.query("SELECT count(*) FROM coupon WHERE mail = 'never'")).isEqualTo("0");
  }

  @Test
  void withoutItsGrantAnUndoWithTriggersOffSaysWhatToRun() {
    JsonNode done = shop.commit("INSERT INTO coupon VALUES ('granted', 1)");
    String owner =
        rig.query("SELECT nspowner::regrole::text FROM pg_namespace WHERE nspname = 'countersign'");
    String grant = "GRANT SET ON PARAMETER session_replication_role TO " + owner;
    rig.execute("REVOKE SET ON PARAMETER session_replication_role FROM " + owner);
    try {
      assertThat(shop.undoWith("triggers", "off", done).at("/problem/hint").asText())
          .contains(grant);
    } finally {
      rig.execute(grant);
    }
  }

  private static JsonNode forecast(String sql) {
    JsonNode proposal = shop.bot.propose(sql);
    assertThat(Client.standing(proposal)).isEqualTo("awaiting_review");
    assertThat(proposal.has("reversible")).as("for the agent").isFalse();
    return shop.dba.reread(proposal, "").get("reversible");
  }
}
