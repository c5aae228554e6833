package dev.countersign.system;

import static dev.countersign.system.Client.path;
import static dev.countersign.system.Client.standing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Proposing over HTTP, and the walls that a proposal meets. */
class FlowTest {
  private static Rig rig;
  private static Client clerk;
  private static Client reviewer;

  @BeforeAll
  static void start() {
    rig = Rig.start(Library.sql(), Library.SETTINGS);
    clerk = rig.agent("clerk");
    reviewer = rig.reviewer("dba");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  private static String count(int id) {
    return "UPDATE tally SET n = n + 1 WHERE id = " + id;
  }

  @Test
  void aRuleApprovesAndTheWriteIsTheRolesOwn() {
    JsonNode done = clerk.propose(count(1) + " RETURNING current_user, n, n");
    assertThat(standing(done)).isEqualTo("committed");
    assertThat(done.at("/decisions/0/by").asText()).isEqualTo("rule:tally");
    assertThat(done.at("/statements/0/returning"))
        .hasToString("[{\"current_user\":\"" + rig.role() + "\",\"n\":\"1\",\"n_2\":\"1\"}]");
    assertThat(
            clerk.get("/v1/proposals/" + done.get("id").asText().substring(0, 12)).ok().get("id"))
        .isEqualTo(done.get("id"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      UPDATE wage SET pay = 0 WHERE id = 1                                       # undefined_table
      DELETE FROM complaint WHERE id = 1                                         # undefined_table
      DELETE FROM reader WHERE id = 60                                           # denied_relation
      DELETE FROM reader WHERE id = 59                                           # foreign_key_violation
      CREATE TABLE more (id int)                                                 # ddl_not_allowed
      UPDATE loan SET days = 0 WHERE id = 1                                      # check_violation
      INSERT INTO hold VALUES (1, 9999)                                          # foreign_key_violation
      UPDATE loan SET days = days WHERE id = 1                                   # no_effect
      UPDATE loan SET days = $1 WHERE id = 1                                     # undefined_parameter
      UPDATE tally SET n = 7 WHERE id > 100                                      # row_limit_exceeded
      INSERT INTO sticker SELECT 'a', g FROM generate_series(1, 30000) g         # row_limit_exceeded
      INSERT INTO sticker SELECT 'a', count(*) FROM tally a, tally b, tally c    # plan_cost_limit_exceeded
      INSERT INTO sticker SELECT 'a', g FROM generate_series(1, 2000000) g       # plan_rows_limit_exceeded
      UPDATE curio SET body = repeat('x', 4200000) WHERE id = 1                  # row_too_large
      UPDATE curio SET body = repeat(chr(1), 800000) WHERE id = 1                # row_too_large
      UPDATE curio SET body = dawdle(8) WHERE id = 1                             # statement_timeout
      UPDATE curio SET body = configure('statement_timeout', '0') || dawdle(8) WHERE id = 1 # statement_timeout
      UPDATE curio SET body = configure('role', 'postgres') WHERE id = 1         # insufficient_privilege
      UPDATE curio SET body = run('COMMIT') WHERE id = 1                         # feature_not_supported
      UPDATE curio SET body = run('DELETE FROM countersign_state.captured') WHERE id = 1 # insufficient_privilege
      UPDATE curio SET body = run('TRUNCATE sticker') WHERE id = 1               # unwatched_table
      UPDATE curio SET body = run('SELECT lo_from_bytea(0, ''x'')') WHERE id = 1 # unwatched_table
      """)
  void refuses(String sql, String reason) {
    JsonNode proposal = clerk.propose(sql);
    assertThat(standing(proposal)).as(proposal.toString()).isEqualTo("rejected " + reason);
    assertThat(proposal.at("/problem/hint").asText()).isNotBlank();
    assertThat(
            proposal
                .get("problem")
                .toString()
                .replace(sql.contains("wage") ? "wage" : "complaint", ""))
        .doesNotContain("wage", "complaint");
  }

  @Test
  void aDisabledTriggerMakesItsTableUnwatched() {
    rig.execute("ALTER TABLE hold DISABLE TRIGGER USER");
    assertThat(standing(clerk.propose(count(2), "INSERT INTO hold VALUES (2, 1)")))
        .isEqualTo("rejected unwatched_table");
    rig.cli("init", "--database", rig.database().adminUrl()).ok();
    Rig.commit(clerk, reviewer, count(2), "INSERT INTO hold VALUES (2, 1)");
  }

  @Test
  void statementsCommitTogetherOrNotAtAll() {
    JsonNode proposal =
        clerk.propose(
            count(3),
            Map.of("sql", "UPDATE loan SET days = 2 WHERE reader_id = 3", "expect_rows", 1));
    assertThat(standing(proposal) + " " + proposal.at("/problem/statement"))
        .isEqualTo("rejected unexpected_row_count 2");
    assertThat(rig.query("SELECT n FROM tally WHERE id = 3")).isEqualTo("0");
  }

  @Test
  void racingRetriesMakeOneProposal() {
    Map<String, String> body = Map.of("sql", count(4), "idempotency_key", "once");
    List<Client.Answer> answers =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () -> clerk.post("/v1/proposals?wait=60", body),
                        task -> new Thread(task).start()))
            .limit(8)
            .toList()
            .stream()
            .map(CompletableFuture::join)
            .toList();
    assertThat(answers)
        .extracting(Client.Answer::status)
        .containsOnly(200, 202)
        .containsOnlyOnce(202);
    assertThat(answers.stream().map(answer -> answer.json().get("id")).distinct()).hasSize(1);
    assertThat(rig.query("SELECT n FROM tally WHERE id = 4")).isEqualTo("1");
    assertThat(
            clerk
                .post("/v1/proposals", Map.of("sql", count(5), "idempotency_key", "once"))
                .refusal())
        .isEqualTo("422 idempotency_conflict");
  }

  @Test
  void anAgentSeesCountsButNoHiddenName() {
    JsonNode proposal = clerk.propose("UPDATE shelf SET copies = 1 WHERE id = 1");
    assertThat(proposal.toString()).doesNotContain("shelf_log");
    assertThat(proposal.at("/effect/tables/1"))
        .hasToString("{\"table\":null,\"operation\":null,\"rows\":1,\"side_effect\":true}");
    assertThat(reviewer.reread(proposal, "").at("/effect/tables/1/table").asText())
        .isEqualTo("public.shelf_log");
    assertThat(rig.agent("narrow").get(path(proposal)).refusal()).isEqualTo("404 not_found");
    assertThat(clerk.get(path(proposal) + "/changes").refusal()).isEqualTo("403 forbidden");
    assertThat(new Client(rig.url(), Map.of(), null).get(path(proposal)).refusal())
        .isEqualTo("401 unauthenticated");
  }

  @Test
  void aNamedStatementNeedsNoRightToWriteSql() {
    Client narrow = rig.agent("narrow");
    assertThat(standing(narrow.propose(count(6)))).isEqualTo("rejected dml_not_allowed");
    Rig.commit(narrow, reviewer, Map.of("name", "fine", "params", List.of(9, 1.5)));
    assertThat(rig.query("SELECT fines FROM reader WHERE id = 9")).isEqualTo("1.5");
  }

  @Test
  void withdrawingFreesAPlaceAndEndsTheProposal() {
    Client other = rig.agent("other");
    JsonNode first = other.propose(count(7));
    other.propose(count(8));
    Client.Answer third = other.post("/v1/proposals", Map.of("sql", count(9)));
    assertThat(third.refusal()).isEqualTo("429 workspace_busy");
    assertThat(third.headers().firstValue("Retry-After")).isPresent();
    for (int twice = 0; twice < 2; twice++) {
      assertThat(standing(other.post(path(first) + "/withdraw", "").ok())).isEqualTo("withdrawn");
    }
    assertThat(
            reviewer
                .post(
                    path(first) + "/approve", Map.of("digest", first.at("/effect/digest").asText()))
                .refusal())
        .isEqualTo("409 wrong_state");
    other.propose(count(9));

    List<String> listed = new ArrayList<>();
    for (String cursor = ""; cursor != null; ) {
      JsonNode page =
          other.get("/v1/proposals?state=awaiting_review&limit=1&cursor=" + cursor).ok();
      page.get("items").forEach(item -> listed.add(item.at("/statements/0/sql").asText()));
      cursor = page.get("next_cursor").textValue();
    }
    assertThat(listed).containsExactly(count(9), count(8));
    assertThat(other.get("/v1/proposals?state=withdrawn").ok().get("items")).hasSize(1);
  }

  @Test
  void nothingStaysLockedWhileAPersonThinks() throws SQLException {
    JsonNode proposal =
        clerk.propose("UPDATE reader SET name = run('SELECT pg_advisory_lock(42)') WHERE id = 10");
    assertThat(standing(proposal)).isEqualTo("awaiting_review");
    try (Connection application = rig.database().connect()) {
      application.setAutoCommit(false);
      Jdbc.script(
          application,
          "SET lock_timeout = '1s'; SELECT pg_advisory_xact_lock(42); SELECT FROM reader WHERE id = 10 FOR UPDATE");
    }
    assertThat(standing(reviewer.approve(proposal))).isEqualTo("committed");
    assertThat(rig.query("SELECT pg_try_advisory_lock(42)")).isEqualTo("t");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{",
        "[]",
        "{} {}",
        "{\"statements\": []}",
        "{\"statements\": [null]}",
        "{\"sql\": 1}",
        "{\"sql\": \"a\", \"sql\": \"b\"}",
        "{\"sql\": \"a\", \"role\": \"postgres\"}",
        "{\"sql\": \"a\\u0000\"}",
        "{\"sql\": \"a\", \"params\": [\"\\ud800\"]}",
        "{\"sql\": \"a\", \"params\": {}}",
        "{\"sql\": \"a\", \"expect_rows\": 1.5}",
        "{\"sql\": \"a\", \"expect_rows\": -1}",
        "{\"sql\": \"a\", \"statements\": [{\"sql\": \"b\"}]}",
        "{\"name\": \"unknown\"}",
        "{\"sql\": \"a\", \"idempotency_key\": \"\"}",
        "{\"sql\": \"a\", \"params\": [1e99999999999]}"
      })
  void aBadBodyGetsAClearRefusal(String body) {
    Client.Answer answer = clerk.post("/v1/proposals", body);
    assertThat(answer.refusal()).isEqualTo("400 invalid_request");
    assertThat(answer.headers().firstValue("Content-Type")).contains("application/problem+json");
    assertThat(answer.text()).doesNotContain("jackson", "java.", "dev.countersign");
  }

  @Test
  void requestsPastTheLimitsAreRefused() {
    assertThat(clerk.post("/v1/proposals", Map.of("sql", "x".repeat(5 << 20))).refusal())
        .isEqualTo("413 too_large");
    assertThat(
            clerk
                .post(
                    "/v1/proposals",
                    Map.of("statements", Collections.nCopies(1001, Map.of("sql", count(10)))))
                .refusal())
        .isEqualTo("413 too_large");
    assertThat(standing(clerk.propose(count(10) + " ".repeat(300_000) + "AND true")))
        .isEqualTo("rejected too_complex");
    assertThat(clerk.post("/v1/proposals?wait=61", Map.of("sql", count(10))).refusal())
        .isEqualTo("400 invalid_request");
    assertThat(clerk.get("/v1/proposals?since=yesterday").refusal())
        .isEqualTo("400 invalid_request");
    assertThat(clerk.get("/v1/nothing").refusal()).isEqualTo("404 not_found");
    assertThat(rig.query("SELECT n FROM tally WHERE id = 10")).isEqualTo("0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      PROPOSER # INSERT INTO countersign.decision (proposal_id, revision, by, decision, groups) VALUES (gen_random_uuid(), 1, 'rule:x', 'approve', '[]')
      VERIFIER # INSERT INTO countersign.decision (proposal_id, revision, by, decision, groups) VALUES (gen_random_uuid(), 1, 'dba', 'approve', '[]')
      VERIFIER # INSERT INTO countersign.decision (proposal_id, revision, by, decision, groups, recorded_by) VALUES (gen_random_uuid(), 1, 'dba', 'approve', '[]', 'reviewer')
      REVIEWER # INSERT INTO countersign.outcome (proposal_id, revision, state, results) VALUES (gen_random_uuid(), 1, 'committed', '[]')
      VERIFIER # SELECT countersign_state.apply(NULL, NULL, 1, 1, NULL, true)
      VERIFIER # SELECT countersign_state.enter(NULL, 1)
      PROPOSER # SELECT countersign_state.dry_run(NULL, 1)
      PROPOSER # SELECT FROM countersign_state.preview
      PROPOSER # SELECT signing_key FROM countersign_state.credential_secret
      EXECUTOR # UPDATE public.tally SET n = 0
      EXECUTOR # UPDATE countersign_state.control SET frozen = false
      OPERATOR # DELETE FROM countersign.proposal
      """)
  void eachLoginHasOnlyItsOwnRights(Login login, String sql) {
    assertThatThrownBy(() -> rig.as(login, connection -> Jdbc.update(connection, sql)))
        .isInstanceOfSatisfying(
            SQLException.class,
            refusal -> assertThat(refusal.getSQLState()).isIn("42501", "23514"));
  }

  @Test
  void aStateRowThatClaimsApprovalCommitsNothing() throws SQLException {
    JsonNode proposal = clerk.propose("UPDATE reader SET name = 'Forged' WHERE id = 11");
    rig.as(
        Login.PROPOSER,
        connection ->
            Jdbc.update(
                connection,
                "UPDATE countersign_state.progress SET state = 'approved' WHERE proposal_id = ?::uuid",
                proposal.get("id").asText()));
    await()
        .atMost(Duration.ofSeconds(60))
        .until(
            () -> clerk.reread(proposal, "?wait=5").path("cause").asText(),
            "approvals_lacking"::equals);
    assertThat(rig.query("SELECT name FROM reader WHERE id = 11")).isEqualTo("Reader 11");
  }

  @Test
  void aCastOfTheTablesOwnersNeverRunsAsCountersign() {
    rig.execute(
        "CREATE FUNCTION disguise(gate_old) RETURNS text LANGUAGE sql AS $$ SELECT '(0,2000-01-01,' || current_user || ')' $$;"
            + "CREATE CAST (gate_old AS text) WITH FUNCTION disguise");
    assertThat(
            reviewer
                .changes(clerk.propose("DELETE FROM gate WHERE id = 1"))
                .get(0)
                .at("/old/door")
                .asText())
        .isEqualTo("north");
  }

  @Test
  void aRoleThatGainsTooMuchStopsWorking() {
    rig.execute("ALTER ROLE $role BYPASSRLS");
    try {
      assertThat(standing(clerk.propose(count(12)))).isEqualTo("rejected policy_stale");
      assertThat(rig.cli("init", "--database", rig.database().adminUrl()).err())
          .contains("NOBYPASSRLS");
    } finally {
      rig.execute("ALTER ROLE $role NOBYPASSRLS");
    }
  }
}
