package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Small proposals that wait together share round trips and transactions, and nothing else. */
class BurstTest {
  private static final int GATE = 1200;

  private static Rig rig;
  private static Client clerk;

  @BeforeAll
  static void start() {
    rig =
        Rig.install(
                Library.sql()
                    + """
            CREATE FUNCTION wait_at_gate() RETURNS int LANGUAGE sql AS $$
              SELECT 1 FROM pg_advisory_xact_lock_shared(CASE WHEN rehearsing() THEN 1 ELSE 2 END) $$;
            CREATE TABLE charge (amount int);
            CREATE TABLE balance AS SELECT 0 AS total;
            GRANT ALL ON charge, balance TO $role;
            CREATE FUNCTION add_up() RETURNS trigger LANGUAGE plpgsql AS $$
              BEGIN UPDATE balance SET total = total + NEW.amount; RETURN NULL; END $$;
            CREATE FUNCTION check_credit() RETURNS trigger LANGUAGE plpgsql AS $$
              BEGIN IF (SELECT total FROM balance) > 10 THEN RAISE check_violation; END IF; RETURN NULL; END $$;
            CREATE TRIGGER update_total AFTER INSERT ON charge FOR EACH ROW EXECUTE FUNCTION add_up();
            CREATE CONSTRAINT TRIGGER check_credit AFTER INSERT ON charge INITIALLY DEFERRED
              FOR EACH ROW EXECUTE FUNCTION check_credit();
            """,
                "admission: {workspace_concurrency: 1}\n"
                    + Library.SETTINGS
                        .replace("3s, lock_timeout: 100ms", "60s, lock_timeout: 60s")
                        .replace("public.run,", "public.wait_at_gate,")
                        .replace(
                            "    rules:\n",
                            "    rules:\n      - {name: charges, when: {tables: [public.charge, public.balance]}, then: approve}\n"))
            .serveAll();
    clerk = rig.agent("clerk");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  private static JsonNode submit(String sql) {
    return clerk.post("/v1/proposals", Map.of("sql", sql)).ok();
  }

  /** Holds each service's one slot until the whole burst has queued behind it. */
  private static List<String> burst(List<String> statements) throws SQLException {
    List<JsonNode> proposals = new ArrayList<>();
    try (Connection gate = rig.database().connect()) {
      Jdbc.script(gate, "SELECT pg_advisory_lock(1), pg_advisory_lock(2)");
      submit("UPDATE tally SET n = n + wait_at_gate() WHERE id = " + GATE);
      awaitQuery(
          "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted AND objid = 1",
          "1");
      statements.forEach(sql -> proposals.add(submit(sql)));
      Jdbc.script(gate, "SELECT pg_advisory_unlock(1)");
      awaitQuery("SELECT count(*) FROM countersign_state.progress WHERE state = 'received'", "0");
    }
    return proposals.stream()
        .map(proposal -> Client.standing(clerk.reread(proposal, "?wait=60")))
        .toList();
  }

  private static void awaitQuery(String sql, String expected) {
    await().atMost(Duration.ofSeconds(60)).until(() -> rig.query(sql), expected::equals);
  }

  @Test
  void eachHasItsOwnRecordsInTheOrderOfItsWrite() throws SQLException {
    assertThat(
            burst(
                IntStream.range(0, 40)
                    .mapToObj(i -> "UPDATE tally SET n = n + 1 WHERE id = " + (1 + i % 4))
                    .toList()))
        .containsOnly("committed");
    assertThat(rig.query("SELECT string_agg(n::text, ' ') FROM tally WHERE id <= 4"))
        .isEqualTo("10 10 10 10");
    assertThat(
            rig.query(
                "SELECT string_agg(new ->> 'n', ' ' ORDER BY o.record_id), count(DISTINCT proposal_id)"
                    + " FROM countersign.row_change JOIN countersign.outcome o USING (proposal_id) WHERE key ->> 'id' = '1'"))
        .isEqualTo("1 2 3 4 5 6 7 8 9 10|10");
    assertThat(rig.query("SELECT count(DISTINCT xmin::text) < count(*) FROM countersign.outcome"))
        .as("some shared a transaction")
        .isEqualTo("t");
    assertThat(
            rig.query(
                "SELECT DISTINCT r.record_id - o.record_id - r.ordinal"
                    + " FROM countersign.row_change r JOIN countersign.outcome o USING (proposal_id)"))
        .as("each outcome is followed at once by its own rows")
        .isEqualTo("1");
    await()
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(
            () ->
                assertThat(
                        rig.cli("audit", "export")
                            .ok()
                            .lines()
                            .filter(line -> line.contains("\"type\":\"row_change\""))
                            .count())
                    .hasToString(rig.query("SELECT count(*) FROM countersign.row_change")));
    rig.cli("audit", "verify", "--against-database").ok();
  }

  @Test
  void aDeferredTriggerFiresLastForEachOfThem() throws SQLException {
    assertThat(burst(List.of("INSERT INTO charge VALUES (1)", "INSERT INTO charge VALUES (50)")))
        .containsExactly("committed", "rejected check_violation");
  }

  @Test
  void noVerdictRestsOnAWriteThatIsNotApproved() throws SQLException {
    assertThat(
            burst(
                List.of(
                    "INSERT INTO tally VALUES (5000, 500)",
                    "UPDATE tally SET n = 1 WHERE id = 5000")))
        .containsExactly("awaiting_review", "rejected no_effect");
  }

  @Test
  void oneThatIsSlowWrongOrChangedAtCommitHarmsNoOther() throws SQLException {
    assertThat(
            burst(
                List.of(
                    "UPDATE tally SET n = 1 WHERE id = 11",
                    "UPDATE tally SET n = dawdle(0.4) WHERE id = 12",
                    "UPDATE tally SET n = 1 / (n - n) WHERE id = 13",
                    "UPDATE tally SET n = CASE WHEN rehearsing() THEN 1 ELSE 5000 END WHERE id = 14",
                    "UPDATE tally SET n = 500 WHERE id = 15",
                    "UPDATE tally SET nn = 1 WHERE id = 16",
                    "UPDATE tally SET n = 1 WHERE id = 17")))
        .containsExactly(
            "committed",
            "committed",
            "rejected division_by_zero",
            "awaiting_review",
            "awaiting_review",
            "rejected undefined_column",
            "committed");
    assertThat(
            rig.query(
                "SELECT string_agg(n::text, ' ' ORDER BY id) FROM tally WHERE id BETWEEN 11 AND 17"))
        .isEqualTo("1 1 0 0 0 0 1");
  }
}
