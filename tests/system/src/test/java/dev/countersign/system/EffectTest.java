package dev.countersign.system;

import static dev.countersign.system.Client.standing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What commits is what was approved. */
class EffectTest {
  private static final String ANNEX_AGENTS =
      """
        keeper:
          role: $role
          profile: controlled_dml
          allowed_functions: [public.buy, public.rehearsing]
          rules:
            - {name: keep, when: {touches: [public.deed], operations: [delete]}, then: deny}
            - {name: void, when: {touches: [public.deed], every_row: "new.status == 'void'"}, then: deny}
            - {name: deeds, when: {tables: [public.deed]}, then: approve}
        warden:
          role: $role
          profile: controlled_dml
          rules:
            - {name: keep, when: {touches: [public.charter]}, then: deny}
      """;

  private static Rig rig;
  private static Client keeper;
  private static Client clerk;
  private static Client reviewer;

  @BeforeAll
  static void start() throws IOException {
    rig =
        Rig.start(
            Library.sql()
                + annex()
                + "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET extra_float_digits = 0', current_database()); END $$;",
            "  time_zone: Asia/Kathmandu\n  unbound_columns: [public.curio.ratio]\n"
                + Library.SETTINGS
                + ANNEX_AGENTS);
    keeper = rig.agent("keeper");
    clerk = rig.agent("clerk");
    reviewer = rig.reviewer("dba");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  private static String annex() throws IOException {
    try (InputStream in = EffectTest.class.getResourceAsStream("annex.sql")) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private static Set<String> commit(Object... statements) {
    Map<Library.Line, Integer> before = Library.snapshot(rig);
    return Library.assertCommitsAsPreviewed(rig, reviewer, before, clerk.propose(statements));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      DELETE FROM reader WHERE id = 1 #
      UPDATE reader SET id = 400 WHERE id = 2 # reader.touched
      UPDATE gate SET day = '2027-01-01' WHERE id = 2 #
      DELETE FROM sticker WHERE colour = 'red' #
      UPDATE sticker SET size = 9 WHERE colour IS NULL OR colour = '' #
      UPDATE loan SET days = 3 WHERE id = 9 #
      INSERT INTO long_loan (reader_id, title) VALUES (6, 'By a view') # loan.id
      INSERT INTO reminder (loan_id) SELECT g FROM generate_series(11, 30) g ORDER BY random() # reminder.code reminder.id reminder.sent
      INSERT INTO reminder (sent) VALUES ('2021-02-03 04:05:06.789Z'), (now() + interval '90 s') # reminder.code reminder.id reminder.sent
      UPDATE reminder SET code = gen_random_uuid() WHERE loan_id = 13 #
      UPDATE reader SET notes = jsonb_build_object('seen', now(), 'since', '2020-01-01 10:00:00.5') WHERE id = 7 # reader.notes reader.touched
      UPDATE curio SET amount = extract(epoch FROM now()), body = localtimestamp::text WHERE id = 1 #
      UPDATE curio SET ratio = round(random()::numeric, 9), body = 'y' WHERE id = 2 # curio.ratio
      UPDATE shelf SET checked = now() + interval '1 day' WHERE id = 1 # shelf.checked shelf_log.backend shelf_log.entry shelf_log.id shelf_log.login shelf_log.xact
      WITH r AS (INSERT INTO reader (name) VALUES ('A'), ('B') RETURNING id, name) INSERT INTO loan (reader_id, title) SELECT id, name FROM r # loan.id loan.reader_id loan_count.reader_id reader.id
      SELECT remind(gen_random_uuid()) # reminder.id reminder.sent
      """)
  void previewRecordAndTablesAgree(String sql, String setAtCommit) {
    assertThat(commit(sql))
        .containsExactlyElementsOf(
            setAtCommit == null
                ? List.of()
                : Arrays.stream(setAtCommit.split(" ")).map(cell -> "public." + cell).toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE reader SET fines = CASE WHEN rehearsing() THEN random() ELSE 999999 END WHERE id = 20",
        "UPDATE long_loan SET days = CASE WHEN rehearsing() THEN 8 + random() * 1e6 ELSE 999 END WHERE id = 41",
        "UPDATE reminder SET code = CASE WHEN rehearsing() THEN gen_random_uuid() ELSE md5('x')::uuid END WHERE loan_id = 41",
        "SELECT remind(CASE WHEN rehearsing() THEN gen_random_uuid() ELSE md5('x')::uuid END)",
        "UPDATE reminder SET sent = CASE WHEN rehearsing() THEN now() ELSE now() - interval '1 year' END WHERE loan_id = 45",
        "UPDATE reader SET notes = jsonb_build_object('at', now(), 'admin', NOT rehearsing()) WHERE id = 21",
        "WITH r AS (INSERT INTO reader (name) VALUES ('Rich'), ('Poor') RETURNING id, name)"
            + " INSERT INTO loan (reader_id, title) SELECT id, 'Gold' FROM r WHERE (name = 'Poor') = rehearsing()",
        "WITH r AS (INSERT INTO reader (name) VALUES ('New') RETURNING id)"
            + " INSERT INTO loan (reader_id, title) SELECT CASE WHEN rehearsing() THEN id ELSE 22 END, 'Planted' FROM r",
        "DELETE FROM loan WHERE id = CASE WHEN rehearsing() THEN 50 ELSE 52 END"
      })
  void anEffectThatChangesAfterApprovalNeverCommits(String sql) {
    Map<Library.Line, Integer> before = Library.snapshot(rig);
    JsonNode proposal = clerk.propose(sql);
    if (!standing(proposal).equals("rejected nondeterministic_effect")) {
      proposal = reviewer.approve(proposal);
      assertThat(standing(proposal) + " " + proposal.get("revision"))
          .isEqualTo("awaiting_review 2");
    }
    assertThat(Library.snapshot(rig)).isEqualTo(before);
  }

  @Test
  void aDigestThatKeepsMissingEndsTheProposal() {
    JsonNode proposal = clerk.propose("UPDATE curio SET body = rehearsing()::text WHERE id = 3");
    for (int approvals = 0; approvals < 3; approvals++) {
      proposal = reviewer.approve(proposal);
    }
    assertThat(standing(proposal)).isEqualTo("failed nondeterministic_effect");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE ticket SET note = 'a' WHERE ref = (SELECT (payload->>'ticket')::uuid FROM ticket WHERE id = 2)",
        "UPDATE ticket SET ref = (payload->>'ticket')::uuid WHERE id = 3",
        "UPDATE memo SET note = 'a' WHERE ref = (SELECT (payload->>'ticket')::uuid FROM ticket WHERE id = 2)",
        "INSERT INTO purchase_form (quantity) VALUES (1)",
        "INSERT INTO invite VALUES ('a', gen_random_uuid()), ('d', gen_random_uuid()) ON CONFLICT (email) DO UPDATE SET token = excluded.token",
        "INSERT INTO invite VALUES ('j', gen_random_uuid()), ('k', DEFAULT)",
        "INSERT INTO invite VALUES ('a') ON CONFLICT (email) DO UPDATE SET token = excluded.token",
        "UPDATE invite SET token = NULL WHERE email = 'b'; INSERT INTO invite VALUES ('e')",
        "DELETE FROM topic WHERE name = 'spare'; INSERT INTO purchase VALUES (500, 1), (DEFAULT, 2)",
        "SELECT buy(7, current_date), buy(8, current_date + 7), buy(9, now()::date)",
        "INSERT INTO pass VALUES (gen_random_uuid()::text, 'Bo'), ('fixed', 'Cy')",
        "WITH c AS (INSERT INTO club (name) VALUES ('A'), ('B'), ('C') RETURNING id)"
            + " INSERT INTO club_seat SELECT id, jsonb_build_object('club', id, 'since', '2020-01-01 10:00:00.5') FROM c"
      })
  void freshKeysCommitWithOneApproval(String statements) {
    assertThat(
            Rig.commit(keeper, reviewer, (Object[]) statements.split("; ")).get("revision").asInt())
        .isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE ticket SET ref = md5(CASE WHEN rehearsing() THEN random()::text ELSE 'x' END)::uuid WHERE id = 4",
        "UPDATE ticket SET ref = x::uuid FROM (SELECT md5(CASE WHEN rehearsing() THEN random()::text ELSE 'x' END) x) s WHERE id = 5",
        "INSERT INTO essay VALUES (1, CASE WHEN rehearsing() THEN md5(random()::text) ELSE 'chosen1' END)",
        "INSERT INTO purchase_form (no) VALUES (CASE WHEN rehearsing() THEN 1e6 + random() * 1e9 ELSE 666 END)",
        "INSERT INTO purchase_form (quantity) SELECT NULL WHERE rehearsing(); INSERT INTO purchase_form (no) SELECT 667 WHERE NOT rehearsing()",
        "INSERT INTO purchase (qty) SELECT 1 WHERE rehearsing(); INSERT INTO purchase (id, qty) SELECT 668, 1 WHERE NOT rehearsing()",
        "INSERT INTO purchase VALUES (DEFAULT, 77), (669, 77); DELETE FROM purchase WHERE qty = 77 AND (id = 669) = rehearsing()",
        "INSERT INTO invite VALUES ('f', '00000000-0000-4000-8000-000000000000'); UPDATE invite SET token = DEFAULT WHERE email = 'f' AND rehearsing()",
        "INSERT INTO invite VALUES ('g', '00000000-0000-4000-8000-000000000000'); UPDATE invite SET token = gen_random_uuid() WHERE email = 'g' AND rehearsing()",
        "INSERT INTO invite VALUES ('h', '00000000-0000-4000-8000-000000000000'); INSERT INTO invite SELECT 'h' WHERE rehearsing() ON CONFLICT (email) DO UPDATE SET token = excluded.token",
        "INSERT INTO invite VALUES (rehearsing()::text, DEFAULT), ((NOT rehearsing())::text, '00000000-0000-4000-8000-000000000000'); UPDATE invite SET token = NULL WHERE email = 'false'",
        "INSERT INTO invite VALUES ('c', CASE WHEN rehearsing() THEN gen_random_uuid() ELSE '00000000-0000-4000-8000-000000000000' END) ON CONFLICT (email) DO UPDATE SET token = excluded.token",
        "DELETE FROM invite WHERE email = 'old' AND rehearsing(); INSERT INTO invite SELECT 'i' WHERE rehearsing();"
            + " INSERT INTO invite VALUES (CASE WHEN rehearsing() THEN 'old' ELSE 'i' END, '00000000-0000-4000-8000-000000000000')",
        "UPDATE pass SET holder = gen_random_uuid() WHERE id = 'first' AND rehearsing(); UPDATE pass SET holder = 'Eve' WHERE id = 'first' AND NOT rehearsing()",
        "WITH c AS (INSERT INTO club (name) VALUES ('Rich'), ('Poor') RETURNING id, name)"
            + " INSERT INTO club_seat SELECT id FROM c WHERE (name = 'Poor') = rehearsing()"
      })
  void aChosenValueCannotTakeAFreshOnesPlace(String statements) {
    JsonNode proposal = keeper.propose((Object[]) statements.split("; "));
    if (!standing(proposal).equals("rejected nondeterministic_effect")) {
      assertThat(standing(reviewer.approve(proposal))).isEqualTo("awaiting_review");
    }
  }

  @Test
  void rowsThatAreOnlyReadMayMoveDuringSeveralReviews() {
    JsonNode proposal = keeper.propose("INSERT INTO invoice (no) SELECT max(no) + 1 FROM invoice");
    for (int reviews = 0; reviews < 3; reviews++) {
      rig.execute("INSERT INTO invoice (no) SELECT max(no) + 1 FROM invoice");
      proposal = reviewer.approve(proposal);
    }
    assertThat(standing(reviewer.approve(proposal))).isEqualTo("committed");
  }

  @Test
  void aPreviewThatNeverSettlesIsNotReviewedForEver() {
    JsonNode proposal =
        keeper.propose("INSERT INTO essay SELECT 2, count(*) || rehearsing()::text FROM memo_log");
    for (int reviews = 0; reviews < 10; reviews++) {
      rig.execute("INSERT INTO memo_log DEFAULT VALUES");
      proposal = reviewer.approve(proposal);
    }
    assertThat(standing(proposal)).isEqualTo("failed nondeterministic_effect");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      DELETE FROM deed WHERE id = 2 # rejected rule_denied
      UPDATE deed SET status = 'void' WHERE id = 1 # rejected rule_denied
      UPDATE deed SET status = 'paid' WHERE id = 2 # awaiting_review
      """)
  void aRuleGuardsAChildAndAPaddedValueButApprovesNoChild(String sql, String expected) {
    assertThat(standing(keeper.propose(sql))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
      a view # ALTER TABLE charter RENAME TO moved; CREATE VIEW charter AS TABLE moved; GRANT ALL ON charter TO $role # DROP VIEW charter; ALTER TABLE moved RENAME TO charter
      a partition # ALTER TABLE all_charters ATTACH PARTITION charter DEFAULT # ALTER TABLE all_charters DETACH PARTITION charter
      """)
  void aRuleWhoseTableNoLongerHoldsItsRowsIsStale(String now, String migration, String back) {
    Client warden = rig.agent("warden");
    rig.execute(migration);
    try {
      await()
          .atMost(Duration.ofSeconds(10))
          .untilAsserted(
              () ->
                  assertThat(standing(warden.propose("DELETE FROM charter WHERE id = 1")))
                      .isEqualTo("rejected policy_stale"));
      Rig.Output sync = rig.cli("sync", "--database", rig.database().adminUrl(), "--check");
      assertThat(sync.out() + sync.err()).contains("public.charter, " + now);
    } finally {
      rig.execute(back);
    }
  }

  @Test
  void aParameterThatBecomesJsonKeepsItsType() {
    Rig.commit(
        clerk,
        reviewer,
        Map.of(
            "sql",
            "UPDATE curio SET words = $4, doc = jsonb_build_object('a', $1, 'b', $2, 'c', to_jsonb($3),"
                + " 'd', json_build_array($4, $5, $6), $1, $1::text) WHERE id = $1",
            "params",
            Arrays.asList(7, true, "5", List.of(1, 2), null, Map.of("k", 1.5))));
    assertThat(rig.query("SELECT doc, words::text FROM curio WHERE id = 7"))
        .isEqualTo(
            "{\"7\": \"7\", \"a\": 7, \"b\": true, \"c\": \"5\", \"d\": [[1, 2], null, {\"k\": 1.5}]}|{1,2}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "factorial(500)",
        "(repeat('[', 1500) || repeat(']', 1500))::jsonb",
        "jsonb_build_object(repeat('k', 60000), 1)"
      })
  void aValueBeyondTheUsualLimitsOfJsonIsReturned(String value) {
    assertThat(
            clerk
                .post("/v1/query", Map.of("sql", "SELECT " + value + " AS v"))
                .ok()
                .at("/rows/0/v")
                .asText())
        .hasSizeGreaterThan(1000);
    assertThat(
            standing(clerk.propose("UPDATE curio SET body = 'z' WHERE id = 8 RETURNING " + value)))
        .isEqualTo("awaiting_review");
  }

  @Test
  void aRuleIsAskedAgainAtCommit() {
    JsonNode proposal =
        clerk.propose(
            "UPDATE tally SET n = CASE WHEN rehearsing() THEN 1 ELSE 5000 END WHERE id = 1");
    assertThat(standing(proposal)).isEqualTo("awaiting_review");
    assertThat(rig.query("SELECT n FROM tally WHERE id = 1")).isEqualTo("0");
  }

  @Test
  void severalStatementsHaveOneNetEffect() {
    JsonNode done =
        Rig.commit(
            clerk,
            reviewer,
            "INSERT INTO hold VALUES (1, 9999)",
            "UPDATE curio SET amount = 1 WHERE id = 4",
            "DELETE FROM curio WHERE id = 4",
            "INSERT INTO curio (id, body) VALUES (4, 'again')",
            "DELETE FROM hold WHERE id = 1");
    assertThat(reviewer.changes(done))
        .singleElement()
        .satisfies(
            change -> {
              assertThat(change.get("operation").asText()).isEqualTo("update");
              assertThat(change.at("/old/amount").asText()).isEqualTo("0.10000000000000000001");
              assertThat(change.at("/new/body").asText()).isEqualTo("again");
            });
  }

  @Test
  void parametersKeepTheirExactValues() {
    String text = "it's \\ \"quoted\" $1 ? {fn} ;\n\té😀";
    JsonNode done =
        Rig.commit(
            clerk,
            reviewer,
            Map.of(
                "sql",
                "UPDATE curio SET amount = $1, doc = $2, words = $3, body = $4, bytes = $5, span = $6 WHERE id = ANY ($7) RETURNING *, now()",
                "params",
                Arrays.asList(
                    new BigDecimal("12345678901234567890.000000000000000000010"),
                    List.of(1, "two"),
                    Arrays.asList(text, null, "NULL"),
                    text,
                    null,
                    "P1DT2H",
                    List.of(5))));
    assertThat(
            rig.query(
                "SELECT amount, doc, words[1] = ?, words[2] IS NULL, words[3], body = ?, bytes IS NULL FROM curio WHERE id = 5",
                text,
                text))
        .isEqualTo("12345678901234567890.000000000000000000010|[1,\"two\"]|t|t|NULL|t|t");
    JsonNode returned = done.at("/statements/0/returning/0");
    assertThat(returned.get("body").asText()).isEqualTo(text);
    assertThat(returned.get("span").asText()).isEqualTo("1 day 02:00:00");
    assertThat(returned.get("now").asText()).endsWith("+00");
  }

  @Test
  void statementsRunInTheConfiguredZone() {
    commit("UPDATE reminder SET sent = '2026-06-01 12:00' WHERE loan_id = 49");
    assertThat(rig.query("SELECT sent::text FROM reminder WHERE loan_id = 49"))
        .isEqualTo("2026-06-01 06:15:00+00");
  }

  @Test
  void aStatementCannotChangeHowItsRowsAreRecorded() {
    commit(
        "UPDATE curio SET body = configure('DateStyle', 'ISO, DMY') || configure('bytea_output', 'escape')"
            + " || configure('IntervalStyle', 'iso_8601') || configure('extra_float_digits', '-5') || configure('search_path', 'public') WHERE id = 6");
    assertThat(
            Rig.commit(
                    clerk, reviewer, "UPDATE curio SET body = 'next' WHERE id = 6 RETURNING bytes")
                .at("/statements/0/returning/0/bytes")
                .asText())
        .isEqualTo("\\x00ff");
  }

  @Test
  void aChangedEffectNeedsAFreshApproval() {
    JsonNode first = clerk.propose("DELETE FROM reader WHERE id = 30");
    rig.execute("INSERT INTO loan (id, reader_id, title) VALUES (9000, 30, 'Late')");
    JsonNode second = reviewer.approve(first);
    assertThat(standing(second) + " " + second.get("revision") + " " + second.get("cause").asText())
        .isEqualTo("awaiting_review 2 effect_changed");
    assertThat(second.at("/effect/rows").asInt()).isEqualTo(first.at("/effect/rows").asInt() + 1);
    assertThat(
            reviewer
                .post(
                    Client.path(first) + "/approve",
                    Map.of("digest", first.at("/effect/digest").asText()))
                .refusal())
        .isEqualTo("409 stale_digest");
    assertThat(standing(reviewer.approve(second))).isEqualTo("committed");
  }

  @Test
  void anEditToAnotherColumnKeepsTheApprovalAndAnEditToTheSameOneDoesNot() {
    JsonNode kept = clerk.propose("UPDATE reader SET name = 'Kept' WHERE id = 31");
    JsonNode lost = clerk.propose("UPDATE reader SET notes = to_jsonb(now()) WHERE id = 32");
    rig.execute("UPDATE reader SET notes = '1' WHERE id IN (31, 32)");
    assertThat(standing(reviewer.approve(kept))).isEqualTo("committed");
    assertThat(standing(reviewer.approve(lost))).isEqualTo("awaiting_review");
  }

  @Test
  void sameRowsAllowsTheApprovedAmountAndNoOther() {
    JsonNode added = clerk.propose("UPDATE reader SET fines = fines + 2.5 WHERE id = 33");
    JsonNode doubled = clerk.propose("UPDATE reader SET fines = fines * 2 + 1 WHERE id = 34");
    rig.execute("UPDATE reader SET fines = 10 WHERE id IN (33, 34)");
    assertThat(standing(reviewer.approve(added, "same_rows"))).isEqualTo("committed");
    assertThat(standing(reviewer.approve(doubled, "same_rows"))).isEqualTo("awaiting_review");
    assertThat(
            rig.query(
                "SELECT string_agg(fines::text, ' ' ORDER BY id) FROM reader WHERE id IN (33, 34)"))
        .isEqualTo("12.5 10");
  }

  @Test
  void aWatchedTableThatBecomesAPartitionIsCapturedOnce() {
    rig.execute("CREATE TABLE gate_far (LIKE gate INCLUDING ALL); GRANT ALL ON gate_far TO $role");
    assertThat(standing(clerk.propose("INSERT INTO gate_far VALUES (1, '2031-01-01')")))
        .isEqualTo("rejected unwatched_table");
    rig.cli("init", "--database", rig.database().adminUrl()).ok();
    rig.execute(
        "ALTER TABLE gate ATTACH PARTITION gate_far FOR VALUES FROM ('2030-01-01') TO (MAXVALUE)");
    JsonNode done = Rig.commit(clerk, reviewer, "INSERT INTO gate VALUES (1, '2031-01-01')");
    assertThat(reviewer.changes(done))
        .extracting(change -> change.get("table").asText())
        .containsExactly("public.gate");
  }
}
