package dev.countersign.system.undo;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.identity.Scope;
import dev.countersign.store.Database;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.store.records.RowHistory;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Which proposals changed a row. */
class BlameTest {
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
  void aRowIsFollowedThroughCascadesAndChangedKeys() {
    String first = id(shop.commit("UPDATE job SET stage = 'done' WHERE owner_id = 1"));
    String moved = id(shop.commit("UPDATE owner SET id = 900 WHERE id = 1"));
    String heir =
        id(
            shop.commit(
                "INSERT INTO owner (id, name) VALUES (1, 'Heir')",
                "INSERT INTO job VALUES (1, 2)"));
    String deleted = id(shop.commit("DELETE FROM owner WHERE id = 900"));
    String row = "table=job&key.no=2&key.owner_id=";
    assertThat(ids(shop.dba, row + 900)).containsExactly(deleted, moved, first);
    assertThat(ids(shop.dba, row + 1)).containsExactly(heir, moved, first);
    assertThat(ids(shop.dba, row + 2)).isEmpty();

    JsonNode page = shop.dba.get("/v1/blame?limit=2&" + row + 900).ok();
    assertThat(page.at("/items/0/changes/0/side_effect").asBoolean()).isTrue();
    assertThat(ids(shop.dba, row + "900&cursor=" + page.get("next_cursor").asText()))
        .containsExactly(first);
  }

  @Test
  void theCommandSaysWhoApprovedAndWhy() {
    JsonNode asked =
        shop.bot
            .post(
                "/v1/proposals?wait=60",
                Map.of(
                    "sql",
                    "UPDATE owner SET visits = 3 WHERE id = 5",
                    "intent",
                    "Came \u001b[2Jtwice"))
            .ok();
    shop.dba
        .post(
            Client.path(asked) + "/approve?wait=60",
            Map.of("digest", asked.at("/effect/digest").asText(), "comment", "Saw the book"))
        .ok();
    String undo = id(shop.finish(Workshop.undo(shop.bot, asked)));
    assertThat(rig.cli(shop.dba, "blame", "owner", "id=5").ok())
        .containsSubsequence(
            "It undoes " + id(asked),
            "3 -> 0",
            "Claimed reason: 'Came",
            "Approved by dba: 'Saw the book'",
            "undone by " + undo,
            "0 -> 3")
        .doesNotContain("\u001b");
    assertThat(rig.cli(shop.dba, "blame", "owner", "5").status()).isEqualTo(2);
  }

  @Test
  void keysAreTakenAsPeopleTypeThem() {
    String id =
        id(
            shop.commit(
                "UPDATE reading SET value = 0 WHERE id = 7",
                "UPDATE \"Odd \"\"One\"\"\" SET t = 1 WHERE \"select\" = 'k2'"));
    assertThat(ids(shop.dba, "table=Reading_New&key.DAY=Jan%206%202026&key.id=007"))
        .containsExactly(id);
    assertThat(ids(shop.dba, "table=Odd%20%22One%22&key.select=k2")).containsExactly(id);
    assertThat(ids(shop.dba, "table=Odd%20%22One%22&key.select=k2%20%20more")).isEmpty();
  }

  @Test
  void aBadQuestionIsToldWhatIsWrong() {
    Map.of(
            "table=owner", "needs a table and a key",
            "table=owner&key.id=seven", "not a valid integer",
            "table=owner&key.id=1&key.id=2", "given once each",
            "table=job&key.no=1", "primary key of public.job is owner_id, no",
            "table=scrap&key.what=wire", "has no primary key",
            "table=kit_form&key.id=1", "is a view",
            "table=public.owners&key.id=1", "There is no table public.owners",
            "table=a.b.c&key.id=1", "no table of that name")
        .forEach(
            (query, message) ->
                assertThat(shop.dba.get("/v1/blame?" + query).json().path("message").asText())
                    .contains(message));
    assertThat(shop.bot.get("/v1/blame?table=owner&key.id=1").refusal()).isEqualTo("403 forbidden");
  }

  @Test
  void aDroppedTableKeepsItsHistory() {
    String id = id(shop.commit("DELETE FROM queue WHERE id = 1"));
    rig.execute("DROP TABLE queue");
    assertThat(ids(shop.dba, "table=public.queue&key.id=1")).containsExactly(id);
  }

  @Test
  void aReviewerSeesOnlyTheirTenant() {
    Client acme = rig.client(new Agent("bot", null, "acme", null, List.of(), null, Scope.ALL));
    String own = id(Rig.commit(acme, shop.dba, "UPDATE owner SET visits = 1 WHERE id = 6"));
    String other = id(shop.commit("UPDATE owner SET visits = 2 WHERE id = 6"));
    assertThat(
            ids(
                rig.client(new Reviewer("local", null, "acme", false, Set.of(), true)),
                "table=owner&key.id=6"))
        .containsExactly(own);
    assertThat(ids(shop.dba, "table=owner&key.id=6")).containsExactly(other, own);
  }

  @Test
  void onlyTheRowsOwnRecordsAreRead() throws SQLException {
    rig.agent("bulk").propose("INSERT INTO screw (id) SELECT generate_series(1, 2000)");
    String read =
        "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relname LIKE 'row_change%'";
    try (Database pool =
        Database.forRecords(rig.home().url(rig.settings(), Login.REVIEWER), "blame", 1)) {
      long entries =
          pool.transaction(
              transaction -> {
                Reviewer local = new Reviewer("local", null, null, false, Set.of(), true);
                List<Row> key = List.of(Row.of(Map.of("id", "1234")));
                assertThat(
                        RowHistory.find(
                            transaction,
                            local,
                            QualifiedName.parse("public.screw"),
                            key,
                            Long.MAX_VALUE,
                            9))
                    .hasSize(1);
                return Jdbc.first(transaction, read, row -> row.getLong(1)).orElseThrow();
              });
      assertThat(entries).isBetween(1L, 10L);
    }
  }

  @Test
  void masksHold() {
    rig.cli("annotate", "public.owner.phone", "{\"pii\": true}").ok();
    rig.cli("annotate", "public.coupon.mail", "{\"pii\": true}").ok();
    shop.commit("UPDATE owner SET phone = '555-9999' WHERE id = 7");
    Client intern = rig.client(new Reviewer("intern", null, null, true, Set.of(), false));
    JsonNode answer = intern.get("/v1/blame?table=owner&key.id=7").ok();
    assertThat(answer.at("/items/0/changes/0/new/phone/masked").asBoolean()).isTrue();
    assertThat(answer.toString()).doesNotContain("555-9999", "555-017");
    assertThat(intern.get("/v1/blame?table=coupon&key.mail=first@example.org").refusal())
        .isEqualTo("403 forbidden");
  }

  private static String id(JsonNode proposal) {
    return proposal.get("id").asText();
  }

  private static List<String> ids(Client reviewer, String query) {
    List<String> ids = new ArrayList<>();
    reviewer.get("/v1/blame?" + query).ok().get("items").forEach(item -> ids.add(id(item)));
    return ids;
  }
}
