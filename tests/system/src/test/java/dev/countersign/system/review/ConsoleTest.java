package dev.countersign.system.review;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.openqa.selenium.Keys;

/** A day's work on the page: the queue, incidents and people's fixes, in a real browser. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleTest {
  private static final String SCHEMA =
      """
      CREATE TABLE refund (id serial PRIMARY KEY, order_id int, amount numeric(10, 2), currency text DEFAULT 'EUR');
      CREATE TABLE stock (id int PRIMARY KEY, on_hand int);
      CREATE TABLE page (id int PRIMARY KEY, body text, settings jsonb);
      INSERT INTO stock SELECT g, 10 FROM generate_series(1, 20) g;
      INSERT INTO page SELECT 1, string_agg('word' || g, ' '), jsonb_object_agg('key' || g, g) FROM generate_series(1, 900) g;
      CREATE TABLE post (id int PRIMARY KEY, lang text);
      CREATE TABLE hit (post int REFERENCES post ON DELETE CASCADE);
      INSERT INTO post SELECT generate_series(1, 3000);
      GRANT ALL ON ALL TABLES IN SCHEMA public TO $role;
      GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO $role;
      """;
  private static final String SETTINGS =
      """
      auth: {operator_groups: [on-call]}
      agents:
        refund-bot: {role: $role, profile: controlled_dml}
        stock-bot: {role: $role, profile: controlled_dml}
        purge-bot: {role: $role, profile: controlled_dml, jobs: {max_rows: 5000}}
        fixes:
          role: $role
          profile: controlled_dml
          people: {groups: [engineers]}
          rules: [{name: both, then: review, one_from_each: [dba, finance]}]
      """;

  private static Rig rig;
  private static Client me;
  private static Client other;
  private static Client stockBot;
  private static Chromium browser;

  @BeforeAll
  static void signIn() throws Exception {
    rig = Rig.start(SCHEMA, SETTINGS);
    me = rig.reviewer("day-shift", "on-call", "engineers", "dba");
    other = rig.reviewer("night-shift");
    stockBot = rig.agent("stock-bot");
    browser = new Chromium();
    browser.open(Bakery.link(rig, me));
    browser.find("#sign-in").click();
    browser.awaitText(".who", "day-shift");
  }

  @AfterEach
  void nothingBrokeThePolicyOrTheScript() {
    browser.desktop();
    assertThat(browser.complaints()).isEmpty();
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.close();
    }
    rig.close();
  }

  @Test
  void aJobIsApprovedFollowedPausedAndResumed() throws Exception {
    JsonNode job =
        rig.agent("purge-bot")
            .post(
                "/v1/jobs?wait=60",
                Map.of(
                    "sql",
                    "DELETE FROM post WHERE lang IS NULL",
                    "bounds",
                    Map.of("max_rows", 4000)))
            .ok();
    String page = rig.url() + "/proposals/" + job.get("id").asText();
    rig.execute("INSERT INTO hit VALUES (2300)");

    browser.open(page);
    assertThat(browser.text("#job-plan"))
        .contains("deletes from public.post", "at most 4,000 rows");
    browser.photographEverywhere("job-review");
    browser.find("[name=rows]").sendKeys("4000");
    browser.find("#approve").click();
    browser.awaitText("#job", "A batch is outside what was approved");
    browser.photographEverywhere("job-held");
    browser.find("#held").click();
    browser.awaitText("#decision", "Your decision");
    browser.find("#decline").click();
    browser.awaitText("#decision", "Nothing was changed");
    rig.execute("DELETE FROM hit");
    browser.open(page);
    browser.find("#resume").sendKeys(Keys.ENTER);

    browser.awaitText("#job", "3,000 rows changed, 100% done");
    assertThat(browser.count("#undo")).isOne();
  }

  @Test
  void sixtyAlikeProposalsAreDecidedTogetherAndTheUnusualOneByItself() throws Exception {
    Client bot = rig.agent("refund-bot");
    List<JsonNode> refunds =
        IntStream.range(0, 61)
            .mapToObj(
                i ->
                    Map.of(
                        "intent",
                        "Order " + (500 + i) + " arrived late.",
                        "sql",
                        "INSERT INTO refund (order_id, amount) VALUES ($1, $2)",
                        "params",
                        List.of(500 + i, i == 23 ? 9000 : 55 + i % 20)))
            .map(body -> bot.post("/v1/proposals", body).ok())
            .toList();
    refunds.forEach(each -> bot.reread(each, "?wait=60"));

    browser.open(rig.url());
    assertThat(browser.text(".alike .unusual"))
        .contains("amount is 9000.00, far from the other 60");
    assertThat(browser.text(".alike .group")).contains("60 alike", "amount from 55.00 to 74.00");
    browser.photographEverywhere("queue-groups");
    browser.press("jj" + Keys.ENTER);
    browser.awaitText("h1", "60 alike proposals");
    assertThat(browser.text("#common")).contains("currency EUR");
    assertThat(browser.text("#members"))
        .contains("order_id 560 amount 55.00")
        .doesNotContain("9000");
    assertThat(browser.text("#suggest")).contains("countersign policy suggest");
    browser.photographEverywhere("alike");

    bot.post(Client.path(refunds.get(0)) + "/withdraw", Map.of()).ok();
    browser.press("jj " + Keys.ENTER + "d");
    browser.press("" + Keys.TAB + Keys.TAB + Keys.ENTER);
    browser.awaitText("h1", "Approved 58 proposals");
    assertThat(browser.text("main .banner.danger")).contains("The proposal is withdrawn");
    browser.photographEverywhere("decided");
    assertThat(Client.standing(bot.reread(refunds.get(1), "?wait=60&until=final")))
        .isEqualTo("committed");
    assertThat(Client.standing(bot.reread(refunds.get(60), ""))).isEqualTo("awaiting_review");

    browser.phone();
    browser.press("n");
    browser.awaitText(".intent", "Order 560");
    browser.find("#approve").click();
    browser.awaitText("#state", "Committed");
    browser.press("n");
    browser.awaitText(".intent", "Order 523");
    browser.find("#decline").click();
    browser.awaitText("#state", "Declined");

    assertThat(rig.cli("policy", "suggest").ok())
        .contains(
            "For refund-bot",
            "- name: \"insert-refund\"",
            "new.amount >= 55.00 && new.amount <= 74.00",
            "per: \"24h\"");
  }

  @Test
  void eachOfManyDecisionsIsBoundToItsDigestAndFailsAlone() {
    JsonNode one = stockBot.propose("UPDATE stock SET on_hand = 1 WHERE id = 11");
    JsonNode two = stockBot.propose("UPDATE stock SET on_hand = 1 WHERE id = 12");
    List<Map<String, String>> items =
        List.of(
            item(one, "0".repeat(64)),
            Map.of("id", "f".repeat(32), "digest", "0"),
            Map.of("id", one.get("id").asText()),
            item(two, two.at("/effect/digest").asText()));

    JsonNode answer =
        other.post("/v1/decisions", Map.of("decision", "decline", "items", items)).ok();

    assertThat(answer.get("items"))
        .extracting(each -> each.at("/problem/reason").asText(each.get("state").asText()))
        .containsExactly("stale_digest", "not_found", "invalid_request", "declined");
    assertThat(other.post("/v1/decisions", Map.of("decision", "yes", "items", items)).status())
        .isEqualTo(400);
    assertThat(
            stockBot.post("/v1/decisions", Map.of("decision", "approve", "items", items)).status())
        .isEqualTo(403);
    assertThat(Client.standing(other.approve(one))).isEqualTo("committed");
  }

  @Test
  void everyEditOfALongValueIsShownOnThePageAndInTheTerminal() throws Exception {
    JsonNode proposal =
        stockBot.propose(
            "UPDATE page SET body = replace(replace(body, 'word17 ', 'FIRST '), 'word803 ', 'SECOND '),"
                + " settings = settings - 'key5' || '{\"key880\": 0}' WHERE id = 1");

    browser.open(rig.url() + Bakery.page(proposal));

    assertThat(browser.text("#changes"))
        .contains(
            "word16 FIRST word18", "word802 SECOND word804", ".key5 5 → absent", ".key880 880 → 0");
    assertThat(rig.cli(me, "show", proposal.get("id").asText()).ok())
        .contains("FIRST", "SECOND", "settings.key5", "settings.key880");
    browser.photographEverywhere("edits");
    other.post(Client.path(proposal) + "/decline", Map.of()).ok();
  }

  @Test
  void anAgentIsStoppedAndItsLastHourReversed() throws Exception {
    Rig.commit(stockBot, other, "UPDATE stock SET on_hand = 0 WHERE id <= 3");
    assertThat(other.post("/v1/freeze", Map.of()).status()).isEqualTo(403);
    Client ofOneTenant =
        rig.client(new Reviewer("local", null, "acme", false, Set.of("on-call"), false));
    assertThat(ofOneTenant.post("/v1/freeze", Map.of()).status()).isEqualTo(403);
    assertThat(me.post("/v1/freeze", Map.of("agent", "stock-bott")).status()).isEqualTo(404);

    browser.open(rig.url());
    browser.press("a");
    browser.awaitText("h1", "Agents");
    browser.press("j".repeat(browser.count("#agents li")) + Keys.TAB + Keys.ENTER);
    browser.awaitText("#freeze", "Stopped: stock-bot");
    browser.photographEverywhere("agent");
    JsonNode held = stockBot.propose("UPDATE stock SET on_hand = 0 WHERE id = 4");
    other.post(Client.path(held) + "/approve", Map.of("digest", held.at("/effect/digest"))).ok();

    browser.press("u");
    browser.press("It emptied the shelves." + Keys.ENTER);
    browser.awaitText("#changes", "0 → 10");
    assertThat(browser.text("#freeze")).contains("Stopped: stock-bot");
    browser.find("#approve").click();
    browser.awaitText("#state", "Committed");
    assertThat(rig.query("SELECT sum(on_hand) FROM stock WHERE id <= 4")).isEqualTo("40");

    me.post("/v1/freeze", Map.of()).ok();
    browser.awaitText("#freeze", "All agents are stopped");
    me.post("/v1/unfreeze", Map.of("agent", "stock-bot")).ok();
    browser.open(rig.url() + "/agents");
    browser.photographEverywhere("agents");
    browser.phone();
    browser.find("#all .resume").click();
    browser.awaitText("#all", "Stop all agents");
    assertThat(Client.standing(stockBot.reread(held, "?wait=60&until=final")))
        .isEqualTo("committed");
    assertThat(
            rig.query(
                "SELECT string_agg(action, ' ' ORDER BY record_id) FROM countersign.admin_event WHERE actor = 'day-shift'"))
        .isEqualTo("freeze freeze unfreeze unfreeze");
  }

  @Test
  void aPersonsFixNeedsOneApproverFromEachGroupAndNotItsAuthor() throws Exception {
    assertThat(
            other.post("/v1/agents/fixes/proposals", Map.of("sql", "DELETE FROM stock")).status())
        .isEqualTo(403);
    assertThat(
            me.post("/v1/agents/stock-bot/proposals", Map.of("sql", "DELETE FROM stock")).status())
        .isEqualTo(403);
    browser.open(rig.url() + "/agents");
    browser.find(".fix").click();
    browser.awaitText("h1", "Propose a fix");
    browser
        .find("[name=sql]")
        .sendKeys("DELETE FROM stock WHERE id = 19;\nDELETE FROM stock WHERE id = 20;");
    browser.photographEverywhere("fix");
    browser.find("[name=intent]").sendKeys("Ticket 12" + Keys.ENTER);
    browser.awaitText("#decision", "proposed on your behalf");
    assertThat(browser.count("#approve")).isZero();
    JsonNode fix = me.get("/v1/proposals?agent=fixes").ok().at("/items/0");
    assertThat(fix.get("on_behalf_of").asText()).isEqualTo("day-shift");

    rig.reviewer("keeper", "dba", "finance").approve(fix);
    browser.awaitText("#quorum", "1 of 2 approvals; still needs someone from finance");
    browser.photographEverywhere("quorum");
    assertThat(Client.standing(rig.reviewer("second-keeper", "dba").approve(fix)))
        .isEqualTo("committed");
    assertThat(rig.query("SELECT count(*) FROM stock WHERE id >= 19")).isEqualTo("0");

    JsonNode typed =
        Json.read(
            rig.cli(me, "propose", "--as", "fixes", "--json", "DELETE FROM stock WHERE id = 18")
                .ok(),
            JsonNode.class);
    assertThat(typed.get("on_behalf_of").asText()).isEqualTo("day-shift");
    me.post(Client.path(typed) + "/decline", Map.of()).ok();
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void anOutageIsToldOnOpenAndNewPagesWhichThenRecover() throws Exception {
    browser.open(rig.url() + "/history");
    String logins =
        "SELECT grantee::regrole::text FROM pg_namespace, aclexplode(nspacl) WHERE nspname = 'countersign_state' AND grantee <> nspowner";
    String alter =
        "DO $$ DECLARE r text; BEGIN FOR r IN "
            + logins
            + " LOOP EXECUTE 'ALTER ROLE ' || r || ' %s'; END LOOP; END $$";
    try {
      rig.execute(alter.formatted("NOLOGIN"));
      rig.execute(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename IN ("
              + logins
              + ")");
      browser.awaitText("#offline", "cannot reach PostgreSQL");
      browser.open(rig.url() + "/agents");
      browser.awaitText("h1", "Countersign cannot reach PostgreSQL");
      browser.photograph("outage");
    } finally {
      rig.execute(alter.formatted("LOGIN"));
    }
    browser.awaitText("h1", "Agents");
  }

  private static Map<String, String> item(JsonNode proposal, String digest) {
    return Map.of("id", proposal.get("id").asText(), "digest", digest);
  }
}
