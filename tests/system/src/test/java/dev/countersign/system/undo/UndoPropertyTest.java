package dev.countersign.system.undo;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.system.Client;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import net.jqwik.api.statistics.Statistics;

/** Random proposals on a few rows, so that they meet, and the undo of one or of them all. */
class UndoPropertyTest {
  private static final List<String> FORMS =
      List.of(
          "DELETE FROM owner WHERE id % 100 = :a",
          "UPDATE owner SET id = id + 100 WHERE id % 100 = :a",
          "UPDATE owner SET name = $1, visits = visits + :b WHERE id % 100 IN (:a, :b)",
          "INSERT INTO owner (id, name) VALUES (:a, $1) ON CONFLICT (id) DO UPDATE SET name = excluded.name",
          "INSERT INTO job SELECT id, 2 + :b FROM owner WHERE id % 100 = :a ON CONFLICT DO NOTHING",
          "UPDATE job SET stage = 'done' WHERE owner_id % 100 = :a",
          "UPDATE job SET no = no + 10 WHERE owner_id % 100 = :a AND no = :b",
          "DELETE FROM job WHERE owner_id % 100 = :a AND no = :b",
          "INSERT INTO part (owner_id, job_no, price) SELECT owner_id, no, :b FROM job WHERE owner_id % 100 = :a",
          "UPDATE part SET price = price + :b WHERE owner_id % 100 = :a",
          "DELETE FROM part WHERE owner_id % 100 = :a AND price = 3",
          "UPDATE locker SET owner_id = (SELECT max(id) FROM owner WHERE id % 100 = :b) WHERE id = :a",
          "DELETE FROM bin WHERE id % 100 = :a + :b",
          "UPDATE bin SET id = id + 100, label = $1 WHERE id % 100 IN (:a, :b)",
          "UPDATE bin SET inside = (SELECT max(id) FROM bin WHERE id % 100 = :b) WHERE id % 100 = :a",
          "DELETE FROM crew WHERE id = :a",
          "UPDATE queue SET place = CASE place WHEN :a THEN :b ELSE :a END WHERE place IN (:a, :b)",
          "INSERT INTO scrap (what, doc, weight) SELECT $1, to_json($1::text), :b FROM generate_series(1, 2)",
          "UPDATE scrap SET weight = weight + 1 WHERE weight <= :b",
          "DELETE FROM scrap WHERE weight = :b",
          "UPDATE reading SET day = day + :b, value = value / 3 WHERE id = :a",
          "UPDATE \"Odd \"\"One\"\"\" SET body = $1, words = ARRAY[$1, NULL], t = :a / 7.0 WHERE \"select\" = 'k2'");

  private static Workshop shop;
  private static Client agent;

  @BeforeContainer
  static void start() {
    shop = new Workshop();
    agent = shop.rig.agent("bulk");
  }

  @AfterContainer
  static void stop() {
    shop.close();
  }

  @Provide
  Arbitrary<List<List<Map<String, Object>>>> histories() {
    return Combinators.combine(
            Arbitraries.of(FORMS),
            Arbitraries.integers().between(1, 3),
            Arbitraries.integers().between(1, 3),
            Arbitraries.strings().withChars("aN '\"\\,(){}\n\té$?;").ofMaxLength(8))
        .as(
            (form, a, b, text) ->
                Map.<String, Object>of(
                    "sql",
                    form.replace(":a", a.toString()).replace(":b", b.toString()),
                    "params",
                    form.contains("$1") ? List.of(text) : List.of()))
        .list()
        .ofMinSize(1)
        .ofMaxSize(5)
        .list()
        .ofMinSize(1)
        .ofMaxSize(3);
  }

  @Property(tries = 60, seed = "20270102", shrinking = ShrinkingMode.OFF)
  void commitsFollowedByTheirUndoLeaveTheRowsAsTheyWere(
      @ForAll("histories") List<List<Map<String, Object>>> proposals) {
    List<String> before = shop.rows();
    String since = shop.now();
    for (List<Map<String, Object>> statements : proposals) {
      assertThat(Client.standing(agent.propose(statements.toArray())))
          .isIn("committed", "rejected no_effect", "rejected unique_violation");
    }
    boolean changed = !shop.rows().equals(before);
    for (JsonNode undo : shop.undoSince("bulk", since)) {
      if (changed || !Client.standing(undo).equals("rejected no_effect")) {
        shop.finish(undo);
      }
    }
    shop.assertRows(before);
    Statistics.collect(changed);
    Statistics.coverage(checked -> checked.check(true).percentage(share -> share > 70));
  }
}
