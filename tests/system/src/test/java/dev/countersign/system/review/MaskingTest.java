package dev.countersign.system.review;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Personal data is masked wherever a reviewer without the right could read it. */
class MaskingTest {
  private static final String PII = "{\"pii\": true}";
  private static final String MASKED = "{\"masked\":true}";

  private static Rig rig;
  private static Client bot;
  private static Client trusted;
  private static Client limited;
  private static Visitor visitor;

  @BeforeAll
  static void start() throws Exception {
    rig = Bakery.start("");
    bot = rig.agent("shop-bot");
    trusted = rig.reviewer("trusted");
    limited = Bakery.withoutPii(rig, "limited");
    visitor = Visitor.signedIn(rig, limited);
    for (String object :
        List.of("public.customer.email", "public.customer.age", "public.subscriber.address")) {
      rig.cli("annotate", object, PII).ok();
    }
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @Test
  void aValueIsMaskedInRowsCopiesParametersLiteralsResultsAndProse() throws Exception {
    JsonNode proposal =
        bot.post(
                "/v1/proposals?wait=60",
                Map.of(
                    "intent",
                    "Move mailbox1@bakery.test to Mailbox.New@bakery.test",
                    "sql",
                    "UPDATE customer SET email = $1, note = 'was ' || email, name = 'Renamed' WHERE id = $2 AND email LIKE 'mailbox%'"
                        + " RETURNING id, reverse(email) AS r -- mailbox1@bakery.test",
                    "params",
                    List.of("mailbox.new@bakery.test", 1)))
            .ok();
    assertHidden(proposal, "mailbox", "xobliam");

    JsonNode seen = limited.reread(proposal, "");
    assertThat(seen.at("/statements/0/params").toString()).isEqualTo("[" + MASKED + ",1]");
    assertThat(seen.at("/statements/0/sql").asText()).contains("name = 'Renamed'", "LIKE ‹masked›");
    assertThat(seen.at("/statements/0/returning/0").toString())
        .isEqualTo("{\"id\":\"1\",\"r\":" + MASKED + "}");
    assertThat(seen.get("intent").asText()).isEqualTo("Move ‹masked› to ‹masked›");
    JsonNode row =
        limited.changes(proposal).stream()
            .filter(change -> change.get("table").asText().equals("public.customer"))
            .findFirst()
            .orElseThrow();
    assertThat(row.at("/old/email").toString()).isEqualTo(MASKED);
    assertThat(row.at("/new/name").asText()).isEqualTo("Renamed");
    assertThat(bot.reread(proposal, "").toString()).doesNotContain("masked");

    assertThat(Client.standing(limited.approve(proposal))).isEqualTo("committed");
    assertHidden(proposal, "mailbox", "xobliam");
    assertHidden(bot.propose("DELETE FROM customer_history WHERE id > 0"), "Guest 1");
  }

  @Test
  void theAddressOfSomeoneElseIsMaskedInFreeTextOtherCellsAndDefinitions() throws Exception {
    JsonNode proposal =
        bot.post(
                "/v1/proposals?wait=60",
                Map.of(
                    "intent", "Asked for by mailbox44@bakery.test",
                    "idempotency_key", "mailbox44@bakery.test/1",
                    "sql", "INSERT INTO product VALUES (5000, $1, 3) -- for mailbox44@bakery.test",
                    "params", List.of("Cake for mailbox44@bakery.test")))
            .ok();
    trusted
        .post(
            "/v1" + Bakery.page(proposal) + "/decline", Map.of("comment", "mailbox44@bakery.test"))
        .ok();

    assertHidden(proposal, "mailbox44");
    assertThat(limited.changes(proposal).toString()).contains("Cake for ‹masked›");
    assertHidden(
        bot.propose("CREATE TABLE offer (id int, sent_to text DEFAULT 'mailbox44@bakery.test')"),
        "mailbox44");
  }

  @Test
  void aSecretParameterIsUsedButIsInNoAnswerAndNoTable() throws Exception {
    String sql = "UPDATE product SET title = md5($1) WHERE id = 7 RETURNING $1 || '!' AS echo";
    JsonNode proposal = withSecret(sql, "hunter-two", "once").ok();

    assertThat(trusted.reread(proposal, "").at("/statements/0/params").toString())
        .isEqualTo("[{\"secret\":true}]");
    assertThat(visitor.read(Bakery.page(proposal))).contains(">secret<");
    assertThat(withSecret(sql, "hunter-two", "once").ok().get("id")).isEqualTo(proposal.get("id"));
    assertThat(
            Stream.of("hunter-3", "hunter-4").map(other -> withSecret(sql, other, "once").status()))
        .contains(422);
    assertThat(tablesHolding("hunter")).isEqualTo("0");
    assertThat(Client.standing(trusted.approve(proposal))).isEqualTo("committed");
    assertThat(rig.query("SELECT title = md5('hunter-two') FROM product WHERE id = 7"))
        .isEqualTo("t");

    assertThat(
            withSecret("UPDATE product SET title = 'is ' || $1 WHERE id = 8", "hunter-two", "a")
                .ok()
                .at("/problem/reason")
                .asText())
        .isEqualTo("secret_exposed");
    assertThat(
            withSecret("UPDATE customer SET email = $1 WHERE id = 8", "hunter", "b")
                .ok()
                .at("/problem/reason")
                .asText())
        .isEqualTo("secret_exposed");
    assertThat(
            withSecret("UPDATE product SET price = $1 WHERE id = 8", "hunter-two", "c")
                .ok()
                .at("/problem/sqlstate")
                .asText())
        .isEqualTo("22P02");
    assertThat(withSecret(sql + " -- hunter-two", "hunter-two", "d").status()).isEqualTo(422);
    assertThat(bot.post("/v1/proposals", Map.of("sql", sql, "secret_params", List.of(1))).status())
        .isEqualTo(400);
    assertThat(tablesHolding("hunter")).isEqualTo("0");
    assertThat(rig.query("SELECT count(secrets) FROM countersign_state.progress")).isEqualTo("0");
  }

  @Test
  void keysAndTheForeignKeysThatRepeatThemAreMasked() throws Exception {
    JsonNode proposal = bot.propose("UPDATE subscriber SET weekly = false WHERE weekly");
    assertThat(limited.changes(proposal).get(0).at("/key/address").toString()).isEqualTo(MASKED);
    assertHidden(proposal, "reader@");
    assertHidden(bot.propose("UPDATE mailing SET opened = true WHERE id = 1"), "reader@");
  }

  @Test
  void sumsAndOddRowsSayNothingOfAMaskedColumn() throws Exception {
    JsonNode proposal =
        bot.propose(
            "UPDATE customer SET age = CASE id WHEN 30 THEN 98765 ELSE age + 1 END WHERE id BETWEEN 21 AND 40");
    assertThat(Visitor.signedIn(rig, trusted).read(Bakery.page(proposal)))
        .contains("stands out", "sum 4,610", "rise by 1");
    assertThat(visitor.read(Bakery.page(proposal)))
        .doesNotContain("stands out", "4,610", "rise by", ">98765<");
  }

  @Test
  void aRejectedProposalAndARevisionsDifferenceAreMaskedToo() throws Exception {
    assertHidden(bot.propose("INSERT INTO subscriber VALUES ('reader@bakery.test')"), "reader@");
    assertHidden(bot.propose("UPDATE customer SET age = email::int WHERE id = 5"), "mailbox5");

    JsonNode proposal = bot.propose("DELETE FROM customer WHERE id = 6");
    rig.execute("UPDATE customer SET age = 7654321 WHERE id = 6");
    assertThat(trusted.approve(proposal).get("revision").asInt()).isEqualTo(2);
    assertThat(visitor.read(Bakery.page(proposal))).contains("1 different");
    assertHidden(proposal, "7654321", "mailbox6");
  }

  @Test
  void aMaskFollowsRenamesAndWidensWhenItsColumnIsLost() throws Exception {
    rig.execute(
        "CREATE TABLE patron (id int PRIMARY KEY, phone text, visits int); INSERT INTO patron VALUES (1, 'tel-5550', 0); GRANT ALL ON patron TO $role");
    rig.cli("annotate", "public.patron.phone", PII).ok();
    List<JsonNode> earlier = new ArrayList<>();
    for (String step :
        List.of(
            "patron: SELECT 1",
            "patron: ALTER TABLE patron RENAME phone TO mobile",
            "member: ALTER TABLE patron RENAME TO member",
            "client: ALTER TABLE member RENAME TO client; ALTER TABLE client RENAME mobile TO cell",
            "client: ALTER TABLE client ADD contact text; UPDATE client SET contact = cell; ALTER TABLE client DROP cell")) {
      String[] parts = step.split(": ", 2);
      rig.execute(parts[1]);
      rig.cli("sync", "--database", rig.database().adminUrl()).ok();
      earlier.add(bot.propose("UPDATE " + parts[0] + " SET visits = 1 WHERE id = 1"));
      for (JsonNode proposal : earlier) {
        assertHidden(proposal, "tel-5550");
      }
    }
    assertThat(limited.changes(earlier.get(4)).get(0).at("/new/visits").asText()).isEqualTo("1");
    assertThat(visitor.read(Bakery.page(earlier.get(4)))).contains("Masks are wider than usual");
    assertThat(rig.cli("annotate", "--list").ok())
        .containsPattern("public.patron.phone .* dropped");

    rig.cli("annotate", "public.patron.phone", "--remove").ok();
    assertThat(limited.changes(earlier.get(4)).toString()).contains("tel-5550");
  }

  @Test
  void aWholeTableCanBeMaskedWithExceptions() {
    rig.cli("annotate", "public.reading", PII).ok();
    rig.cli("annotate", "public.reading.id", "{\"pii\": false}").ok();
    assertThat(
            limited
                .changes(bot.propose("INSERT INTO reading VALUES (7, 39)"))
                .get(0)
                .get("new")
                .toString())
        .isEqualTo("{\"id\":\"7\",\"degrees\":" + MASKED + "}");
  }

  @Test
  void annotatingMergesRefusesMistakesAndIsRecorded() {
    assertThat(rig.cli("annotate", "public.customer.email", "{\"owner\": \"support\"}").ok())
        .contains("\"pii\":true", "support");
    assertThat(
            rig.query(
                "SELECT count(*) FROM countersign.admin_event WHERE action = 'annotate' AND detail::text LIKE '%support%'"))
        .isEqualTo("1");
    assertThat(rig.cli("annotate", "public.customer.emial", PII).err())
        .contains("has no column emial", "email");
    assertThat(rig.cli("annotate", "customer.email", PII).status()).isOne();
    for (String bad :
        List.of(
            "{\"pii\": \"true\"}", "{\"PII\": true}", "[]", "{pii", "", "{\"a\": \"\\u0000\"}")) {
      assertThat(rig.cli("annotate", "public.customer.name", bad).status()).as(bad).isEqualTo(2);
    }
  }

  @Test
  void aProposerOnItsOwnWithholdsWhatItCannotTrace() {
    JsonNode proposal =
        bot.propose("UPDATE customer SET email = 'mailbox.other@bakery.test' WHERE id = 9");
    try {
      rig.serve(Set.of(Login.PROPOSER));
      assertThat(limited.reread(proposal, "").toString()).doesNotContain("mailbox");
      assertThat(trusted.reread(proposal, "").toString()).contains("mailbox");
    } finally {
      rig.serve(Set.of(Login.PROPOSER, Login.VERIFIER, Login.REVIEWER, Login.EXECUTOR));
    }
  }

  private static Client.Answer withSecret(String sql, String secret, String key) {
    return bot.post(
        "/v1/proposals?wait=60",
        Map.of(
            "sql",
            sql,
            "params",
            List.of(secret),
            "secret_params",
            List.of(1),
            "idempotency_key",
            key));
  }

  private static String tablesHolding(String text) {
    return rig.query(
        "SELECT count(*) FROM pg_tables WHERE schemaname LIKE 'countersign%'"
            + " AND strpos(query_to_xml(format('TABLE %I.%I', schemaname, tablename), true, false, '')::text, ?) > 0",
        text);
  }

  /** The values are there for someone with the right, and nowhere for someone without. */
  private static void assertHidden(JsonNode proposal, String... values) throws Exception {
    assertThat(trusted.reread(proposal, "").toString() + trusted.changes(proposal))
        .contains(values);
    String page = Bakery.page(proposal);
    String everything =
        limited.reread(proposal, "").toString()
            + limited.changes(proposal)
            + visitor.read(page)
            + visitor.get(page + "/row").body()
            + visitor.get(page + "/rows").body();
    assertThat(everything).doesNotContainIgnoringCase(values);
  }
}
