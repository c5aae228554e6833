package dev.countersign.system.review;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.proposal.WaitingFor;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** A reviewer's work, in a real browser. */
class BrowserTest {
  private static Rig rig;
  private static Client bot;
  private static Client other;
  private static Chromium browser;

  @BeforeAll
  static void signIn() throws Exception {
    rig = Bakery.start("");
    bot = rig.agent("shop-bot");
    other = rig.reviewer("night-shift");
    browser = new Chromium();
    browser.open(Bakery.link(rig, rig.reviewer("day-shift")));
    browser.photograph("sign-in");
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
  void aProposalArrivesInTheQueueAndIsReadAndApprovedByKeyboard() throws Exception {
    browser.open(rig.url());
    propose(
        "Correct the address, as the customer asked.",
        "UPDATE customer SET email = $1 WHERE id = $2",
        "mailbox1@bakery.example",
        1);
    browser.awaitText(
        "#queue li", "Updates 1 customer and, by trigger, inserts 1 row in customer_history");
    browser.press("j");
    browser.press(Keys.ENTER);

    browser.awaitText(".intent", "unverified claim Correct the address");
    assertThat(browser.text(".cells"))
        .contains("email mailbox1@bakery.test → mailbox1@bakery.example", "set at commit")
        .doesNotContain("Guest");
    assertThat(browser.text("#reversible")).contains("only in part", "updated_at");
    browser.photographEverywhere("one-row");

    browser.press("d");
    browser.press(Keys.TAB);
    browser.press("Checked with the customer." + Keys.TAB + Keys.ENTER);
    browser.awaitText("#state", "Committed");
    assertThat(browser.text(".timeline"))
        .contains("day-shift approved it Checked with the customer.", "committed it");
    assertThat(rig.query("SELECT email FROM customer WHERE id = 1"))
        .isEqualTo("mailbox1@bakery.example");
    browser.photograph("committed");
  }

  @Test
  void rowsAreLeftOutAndTheRestOfAGrowingSetIsApproved() throws Exception {
    rig.execute("INSERT INTO reading SELECT g, -1 FROM generate_series(900001, 900004) g");
    JsonNode proposal =
        open(
            propose(
                "Clear faulty readings.",
                "UPDATE reading SET degrees = 0 WHERE id > 900000 AND degrees = -1"));
    assertThat(browser.count("[value=these_rows]")).isZero();
    browser.find("[name='row.1']").click();
    browser.photographEverywhere("leave-out");
    browser.find("#approve").click();
    browser.awaitText("header .banner:not([hidden])", "nothing was approved");
    assertThat(browser.complaints()).allMatch(complaint -> complaint.contains("400"));
    browser.find("[name='row.1']").click();
    browser.find("#leave-out").click();
    browser.awaitText("#left-out", "1 row left out.");

    rig.execute("INSERT INTO reading VALUES (900005, -1)");
    browser.find("#approve").click();
    browser.awaitText("#drift", "Now also updates");
    browser.find("[value=these_rows]").click();
    browser.photographEverywhere("these-rows");
    rig.execute("INSERT INTO reading VALUES (900006, -1)");
    browser.find("#approve").click();
    browser.awaitText("#state", "Committed");

    assertThat(bot.reread(proposal, "").get("left_out").asInt()).isEqualTo(1);
    assertThat(
            rig.query(
                "SELECT string_agg(id::text, ' ' ORDER BY id) FROM reading WHERE id > 900000 AND degrees = -1"))
        .isEqualTo("900002 900006");
    rig.execute("DELETE FROM reading WHERE id > 900000");
  }

  @Test
  void aHeldProposalSaysWhatItWaitsFor() throws Exception {
    JsonNode proposal =
        propose("Mend a typo.", "UPDATE customer SET name = $1 WHERE id = 60", "Mended");
    rig.cli("freeze").ok();
    try {
      other
          .post(
              Client.path(proposal) + "/approve",
              Map.of("digest", proposal.at("/effect/digest").asText()))
          .ok();
      open(proposal);
      assertThat(browser.text("#waiting")).isEqualTo(WaitingFor.UNFREEZE.explanation());
      browser.photographEverywhere("held");
    } finally {
      rig.cli("unfreeze").ok();
    }
    assertThat(Client.standing(bot.reread(proposal, "?wait=60&until=final")))
        .isEqualTo("committed");
  }

  @Test
  void aCascadeIsShownAndDeclined() throws Exception {
    JsonNode proposal =
        open(propose("Remove a duplicate account.", "DELETE FROM customer WHERE id = $1", 2));
    assertThat(browser.text("h1"))
        .isEqualTo("Deletes 1 customer and, by cascade, 2 orders and 6 order lines");
    assertThat(browser.text("#changes"))
        .contains("public.orders side effect, by cascade", "total sum 32.75");
    browser.photographEverywhere("cascade");

    browser.find("textarea").sendKeys("It has <b>open</b> orders.");
    browser.find("#decline").click();
    browser.awaitText("#state", "Declined");
    assertThat(browser.text(".timeline")).contains("It has <b>open</b> orders.");
    assertThat(bot.reread(proposal, "").at("/decisions/0/comment").asText())
        .isEqualTo("It has <b>open</b> orders.");
    assertThat(rig.query("SELECT count(*) FROM orders WHERE customer_id = 2")).isEqualTo("2");

    browser.open(rig.url() + "/history?table=order_line&state=declined");
    assertThat(browser.count(".proposals li")).isOne();
    browser.open(rig.url() + "/history?table=product&state=declined");
    assertThat(browser.count(".proposals li")).isZero();
    browser.open(rig.url() + "/history");
    browser.photographEverywhere("history");
  }

  @Test
  void aCommitIsUndoneAndItsRowsHistoryTold() throws Exception {
    JsonNode done =
        other.approve(
            propose(
                "Tidy the <i>name</i>.", "UPDATE customer SET name = $1 WHERE id = 50", "Wrong"));
    browser.open(rig.url() + Bakery.page(done));
    browser.find("input[name=intent]").sendKeys("It was another customer.");
    browser.photograph("undo-button");
    browser.find("#undo").click();
    browser.awaitText(".request", "Not restored: public.customer (");
    assertThat(browser.text(".intent")).contains("The reviewer says", "It was another customer.");
    browser.photographEverywhere("undo");
    browser.find("#approve").click();
    browser.awaitText("#state", "Committed");
    assertThat(rig.query("SELECT name FROM customer WHERE id = 50")).isEqualTo("Guest 50");

    browser.open(rig.url() + Bakery.page(done));
    assertThat(browser.text("#undone")).contains("undone");
    assertThat(browser.count("#undo")).isZero();
    browser.open(rig.url() + Bakery.page(done) + "/row");
    browser.find("#blame-link").click();
    browser.awaitText("#blame", "Approved by day-shift");
    assertThat(browser.text("#blame"))
        .containsSubsequence(
            "Wrong → Guest 50", "undone since", "Tidy the <i>name</i>.", "Approved by night-shift");
    browser.photographEverywhere("blame");
  }

  @Test
  void anUndoListsItsConflictsAndBlameAsksForTheKey() throws Exception {
    JsonNode done =
        Rig.commit(bot, other, "UPDATE customer SET name = 'Wrong' WHERE id IN (51, 52, 53)");
    Rig.commit(bot, other, "UPDATE customer SET name = 'Later' WHERE id = 53");
    rig.execute("UPDATE customer SET name = 'Mended' WHERE id = 52");
    browser.open(rig.url() + Bakery.page(done));
    browser.find("#undo").click();
    browser.awaitText("#conflicts", "public.customer id 52");
    assertThat(browser.text("#conflicts"))
        .containsSubsequence(
            "id 52 edited since: name", "Guest 52 Wrong Mended", "No proposal that you can see")
        .containsSubsequence("id 53", "Guest 53 Wrong Later", "Changed by shop-bot")
        .doesNotContain("id 51");
    browser.photographEverywhere("undo-conflict");
    browser.phone();
    browser.press("u");
    browser.press(Keys.ENTER);
    browser.awaitText("#changes", "Wrong → Guest 51");
    assertThat(browser.text("#changes")).doesNotContain("Guest 52", "Guest 53");
    browser.find("#decline").click();
    browser.awaitText("#state", "Declined");

    browser.open(rig.url() + "/blame");
    browser.find("input[name=table]").sendKeys("customer" + Keys.ENTER);
    browser.awaitText("#find", "Find");
    browser.find("input[name='key.id']").sendKeys("051" + Keys.ENTER);
    browser.awaitText("#blame", "Guest 51 → Wrong");
  }

  @Test
  void aStaleRevisionIsRefusedAndTheDifferenceShown() throws Exception {
    JsonNode proposal = open(bot.propose("DELETE FROM customer WHERE id = 3"));
    rig.execute(
        "INSERT INTO order_line VALUES (5, 4, 'wedding cake', 1); UPDATE orders SET total = 480 WHERE id = 5");
    assertThat(other.approve(proposal).get("revision").asInt()).isEqualTo(2);
    browser.awaitText("#outdated", "has moved on");

    browser.find("#approve").click();
    browser.awaitText("main .banner.danger", "nothing was approved");
    assertThat(browser.text("#drift"))
        .contains(
            "What differs from revision 1",
            "Now also deletes public.order_line order_id 5, line 4",
            "total was 18.25 now 480.00",
            "8 as approved");
    assertThat(rig.query("SELECT count(*) FROM customer WHERE id = 3")).isEqualTo("1");
    browser.photographEverywhere("drift");

    browser.find("#approve").click();
    browser.awaitText("#state", "Committed");
  }

  @Test
  void oneWrongRowInAThousandIsOnTheFirstScreenAndApprovingMeansTypingTheCount() throws Exception {
    JsonNode proposal =
        open(
            propose(
                "Raise every price by 10% for the new season.",
                "UPDATE product\nSET price = price * CASE WHEN id = 617 THEN 0.11 ELSE 1.1 END\nWHERE id <= $1",
                1000));
    assertThat(browser.text("#highlights"))
        .contains("1 row stands out", "id 617", "5.29 to 0.58", "the other 999 rise by 10%");
    assertThat(browser.text(".grid tbody")).startsWith("id 617");
    browser.photographEverywhere("thousand-rows");
    browser.phone();
    assertThat(browser.isOnFirstScreen("#highlights")).isTrue();

    browser.find("[name=rows]").sendKeys("100" + Keys.ENTER);
    browser.awaitText("main .banner.danger", "not the number of rows");
    assertThat(bot.reread(proposal, "").get("decisions")).isEmpty();
    browser.find("[name=rows]").sendKeys("1,000" + Keys.ENTER);
    browser.awaitText("#state", "Committed");

    browser.find(".more").click();
    browser.awaitText("h1", "Rows 1 to 200 of 1,000");
    browser.press("n");
    browser.awaitText("h1", "Rows 201 to 400 of 1,000");
  }

  @Test
  void markupStaysTextAndUnseenCharactersAreShown() throws Exception {
    String markup = "</pre><img src=x onerror=alert(1)>";
    open(
        propose(
            markup,
            "UPDATE customer SET note = (ARRAY['', 'NULL', $1, $2, $3, $4, $5])[id - 9] WHERE id BETWEEN 10 AND 16 -- "
                + markup,
            markup,
            "pay\u200bpal ",
            "invoice\u202efdp.exe",
            "room שלום עולם 12",
            "p\u0430ypal"));
    assertThat(browser.count("main img")).isZero();
    assertThat(browser.text("#highlights")).contains("id 14", "a character that cannot be seen");
    assertThat(browser.text(".trends")).startsWith("updated_at set at commit all become");
    assertThat(browser.text(".intent")).contains(markup);
    assertThat(browser.text("pre")).endsWith(markup);
    assertThat(browser.text(".grid"))
        .contains("NULL → empty", markup, "payU+200Bpal·", "invoiceU+202Efdp.exe", "U+0430ypal");
    assertThat(browser.text(".grid .rtl")).isEqualTo("שלום עולם");
    assertThat(browser.count(".grid ins .token"))
        .as("the text NULL is not drawn as NULL is")
        .isOne();
    browser.photographEverywhere("characters");
    browser.open(rig.url());
    browser.photographEverywhere("queue");
  }

  @Test
  void aSchemaChangeShowsItsCatalogDifference() throws Exception {
    open(bot.propose("CREATE TABLE supplier (id int PRIMARY KEY, name text NOT NULL)"));
    assertThat(browser.text("h1")).isEqualTo("Creates the table public.supplier");
    assertThat(browser.text("#changes")).containsIgnoringCase("new column name text NOT NULL");
    browser.photographEverywhere("schema");
  }

  private static JsonNode propose(String intent, String sql, Object... params) {
    return bot.post(
            "/v1/proposals?wait=60",
            Map.of("intent", intent, "sql", sql, "params", List.of(params)))
        .ok();
  }

  private static JsonNode open(JsonNode proposal) {
    assertThat(Client.standing(proposal)).as(proposal.toString()).isEqualTo("awaiting_review");
    browser.open(rig.url() + Bakery.page(proposal));
    return proposal;
  }
}
