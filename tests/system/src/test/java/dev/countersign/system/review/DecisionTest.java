package dev.countersign.system.review;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.identity.Scope;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Who may decide, what a decision does, and what happens when nobody makes one. */
class DecisionTest {
  private static Rig rig;
  private static Client bot;
  private static Client first;
  private static Client second;

  @BeforeAll
  static void start() {
    rig = Bakery.start("");
    bot = rig.agent("shop-bot");
    first = rig.reviewer("first", "dba");
    second = rig.reviewer("second", "dba", "sales");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @Test
  void aQuorumCountsDifferentPeopleFromTheNamedGroups() {
    JsonNode proposal = bot.propose("UPDATE orders SET status = 'paid' WHERE id = 1");
    assertThat(approve(rig.reviewer("outsider", "sales"), proposal).refusal())
        .isEqualTo("403 forbidden");
    for (Client same : List.of(first, first, rig.reviewer("FIRST", "dba"))) {
      JsonNode after = approve(same, proposal).ok();
      assertThat(Client.standing(after)).isEqualTo("awaiting_review");
      assertThat(after.get("decisions")).hasSize(1);
    }
    assertThat(Client.standing(second.approve(proposal))).isEqualTo("committed");
    assertThat(approve(second, proposal).refusal()).isEqualTo("409 wrong_state");
  }

  @Test
  void approvalsAtTheSameMomentCompleteTheQuorumOnce() {
    for (int id = 11; id <= 15; id++) {
      JsonNode proposal = bot.propose("UPDATE orders SET total = total + 1000 WHERE id = " + id);
      Stream.of(first, second, first)
          .map(
              each ->
                  CompletableFuture.runAsync(
                      () -> approve(each, proposal), task -> new Thread(task).start()))
          .toList()
          .forEach(CompletableFuture::join);
      JsonNode done = bot.reread(proposal, "?wait=60&until=final");
      assertThat(Client.standing(done)).isEqualTo("committed");
      assertThat(done.get("decisions")).hasSize(2);
    }
    assertThat(rig.query("SELECT count(*) FROM orders WHERE total BETWEEN 1000 AND 2000"))
        .isEqualTo("5");
  }

  @Test
  void someoneWhoApprovedMayStillDecline() {
    JsonNode proposal = bot.propose("UPDATE orders SET status = 'paid' WHERE id = 2");
    approve(first, proposal).ok();
    JsonNode declined =
        first.post(Client.path(proposal) + "/decline", Map.of("comment", "Wrong order.")).ok();
    assertThat(Client.standing(declined)).isEqualTo("declined");
    assertThat(declined.get("decisions").findValuesAsText("decision"))
        .containsExactly("approve", "decline");
    assertThat(approve(second, proposal).refusal()).isEqualTo("409 wrong_state");
    assertThat(first.changes(proposal)).hasSize(1);
  }

  @Test
  void aRefusedApprovalRecordsNothing() {
    Client own = rig.client(new Agent("shop-bot", null, null, null, List.of(), "First", Scope.ALL));
    JsonNode proposal = own.propose("UPDATE product SET price = 1 WHERE id = 1");
    String path = Client.path(proposal) + "/approve";
    String digest = proposal.at("/effect/digest").asText();
    Client stranger = rig.client(new Reviewer("north", null, "north", false, Set.of(), true));

    assertThat(approve(first, proposal).refusal()).isEqualTo("403 self_approval");
    assertThat(approve(own, proposal).refusal()).isEqualTo("403 forbidden");
    assertThat(approve(stranger, proposal).refusal()).isEqualTo("404 not_found");
    assertThat(stranger.get(Client.path(proposal) + "/changes").refusal())
        .isEqualTo("404 not_found");
    assertThat(second.post(path, Map.of("digest", "0".repeat(64))).refusal())
        .isEqualTo("409 stale_digest");
    for (Object body :
        List.of(
            Map.of(),
            Map.of("digest", digest, "by", "x"),
            Map.of("digest", digest, "binding", "any"),
            Map.of("digest", digest, "comment", "x".repeat(4001)))) {
      assertThat(second.post(path, body).refusal()).isEqualTo("400 invalid_request");
    }
    assertThat(own.reread(proposal, "").get("decisions")).isEmpty();
  }

  @Test
  void waitingAndFrozenProposalsExpire() {
    Client brief = rig.agent("brief-bot");
    JsonNode waiting = brief.propose("UPDATE product SET price = 99 WHERE id = 3");
    rig.cli("freeze").ok();
    try {
      JsonNode frozen = bot.propose("UPDATE product SET price = 99 WHERE id = 2");
      assertThat(Client.standing(approve(first, frozen).ok())).isEqualTo("approved");
      rig.execute(
          "UPDATE countersign_state.progress SET expires_at = now() WHERE state = 'approved'");
      assertThat(Client.standing(bot.reread(frozen, "?wait=60&until=final"))).isEqualTo("expired");
    } finally {
      rig.cli("unfreeze").ok();
    }
    assertThat(Client.standing(brief.reread(waiting, "?wait=60&until=final"))).isEqualTo("expired");
    assertThat(rig.query("SELECT count(*) FROM product WHERE price = 99")).isEqualTo("0");
  }

  @Test
  void oldPreviewsAndSessionsAreClearedAway() {
    JsonNode recent = bot.propose("UPDATE product SET price = 1 WHERE id = 4");
    first.post(Client.path(recent) + "/decline", "").ok();
    UUID old = UUID.randomUUID();
    rig.execute(
        """
        INSERT INTO countersign.outcome (at, proposal_id, revision, state, results) VALUES (now() - interval '31 days', '%1$s', 1, 'expired', '[]');
        INSERT INTO countersign_state.preview VALUES ('%1$s', 1, 0, 0, '[]');
        INSERT INTO countersign_state.session (secret_hash, name, expires_at) VALUES ('old', 'x', now()), ('live', 'x', 'infinity');
        """
            .formatted(old));

    rig.serve(Set.of(Login.PROPOSER, Login.VERIFIER, Login.REVIEWER, Login.EXECUTOR));

    await()
        .untilAsserted(
            () ->
                assertThat(
                        rig.query(
                            "SELECT count(*) FROM countersign_state.preview WHERE proposal_id = ?",
                            old))
                    .isEqualTo("0"));
    assertThat(rig.query("SELECT secret_hash FROM countersign_state.session WHERE name = 'x'"))
        .isEqualTo("live");
    assertThat(first.changes(recent)).hasSize(1);
  }

  @Test
  void twentyThousandRowsMakeASmallPageThatLeadsWithTheOddOne() throws Exception {
    JsonNode proposal =
        bot.propose(
            "INSERT INTO reading SELECT g, CASE g WHEN 14001 THEN 2150 ELSE 180 + g % 41 END FROM generate_series(1, 20000) g");
    assertThat(Client.standing(proposal)).as(proposal.toString()).isEqualTo("awaiting_review");
    Visitor visitor = Visitor.signedIn(rig, first);
    String page = visitor.read(Bakery.page(proposal));
    assertThat(page)
        .hasSizeLessThan(30_000)
        .contains("Inserts 20,000 rows in reading", "1 row stands out", "14001");
    assertThat(visitor.read(Bakery.page(proposal) + "/rows?from=19900"))
        .contains("Rows 19,901 to 20,000 of 20,000");
    JsonNode last = first.get(Client.path(proposal) + "/changes?cursor=19999").ok();
    assertThat(last.get("items")).hasSize(1);
    assertThat(last.get("next_cursor").isNull()).isTrue();
  }

  private static Client.Answer approve(Client reviewer, JsonNode proposal) {
    return reviewer.post(
        Client.path(proposal) + "/approve",
        Map.of("digest", proposal.at("/effect/digest").asText()));
  }
}
