package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

/**
 * Random writes, one after another, on a schema with cascades, triggers, partitions and a keyless
 * table.
 */
class EffectPropertyTest {
  private static final List<String> FORMS =
      List.of(
          "DELETE FROM reader WHERE id = :a",
          "UPDATE reader SET id = id + 100 WHERE id = :a",
          "UPDATE reader SET name = $1, fines = fines + :b WHERE id BETWEEN :a AND :a + 2",
          "INSERT INTO reader (id, name) VALUES (:a, $1) ON CONFLICT (id) DO UPDATE SET name = excluded.name",
          "WITH r AS (INSERT INTO reader (name) VALUES ($1) RETURNING id) INSERT INTO loan (reader_id, title) SELECT id, 'n' || g FROM r, generate_series(1, 2) g",
          "INSERT INTO loan (reader_id, title) SELECT id, $1 FROM reader WHERE id = :a",
          "UPDATE loan SET reader_id = (SELECT min(id) FROM reader WHERE id >= :b) WHERE reader_id = :a",
          "MERGE INTO loan USING (VALUES (:a), (:a + 1)) v(n) ON id = n WHEN MATCHED AND days > 20 THEN DELETE WHEN MATCHED THEN UPDATE SET days = days + :b",
          "DELETE FROM loan WHERE id % 50 = :a",
          "INSERT INTO reminder (loan_id) SELECT id FROM loan WHERE reader_id = :a",
          "UPDATE shelf SET copies = copies + :b WHERE id = :b",
          "UPDATE gate SET day = day + :a - 25, door = $1 WHERE id = :b",
          "INSERT INTO sticker SELECT $1, :b FROM generate_series(1, 2)",
          "UPDATE sticker SET size = size + 1 WHERE size <= :b",
          "DELETE FROM sticker WHERE size = :b",
          "UPDATE curio SET body = $1, words = ARRAY[$1, NULL], doc = to_json($1::text), ratio = :a / 7.0 WHERE id = :b");

  /** What a random statement may rightly run into. */
  private static final Set<String> HONEST_REFUSALS =
      Set.of("rejected no_effect", "rejected unique_violation");

  private static Rig rig;
  private static Client clerk;
  private static Client reviewer;

  @BeforeContainer
  static void start() {
    rig = Rig.start(Library.sql(), Library.SETTINGS);
    clerk = rig.agent("clerk");
    reviewer = rig.reviewer("dba");
  }

  @AfterContainer
  static void stop() {
    rig.close();
  }

  @Provide
  Arbitrary<List<Map<String, Object>>> proposals() {
    Arbitrary<String> texts =
        Arbitraries.strings().withChars("ab7 '\"\\,(){}\n\té$;").ofMaxLength(8);
    return Combinators.combine(
            Arbitraries.of(FORMS),
            Arbitraries.integers().between(1, 50),
            Arbitraries.integers().between(1, 8),
            texts)
        .as(
            (form, a, b, text) ->
                Map.<String, Object>of(
                    "sql",
                    form.replace(":a", a.toString()).replace(":b", b.toString()),
                    "params",
                    form.contains("$1") ? List.of(text) : List.of()))
        .list()
        .ofMinSize(1)
        .ofMaxSize(4);
  }

  /** One statement takes a reader's key from its sequence, and another may set one itself. */
  private static boolean couldChooseAFreshKey(String statements) {
    return statements.contains("INTO reader (name)")
        && (statements.contains("reader SET id") || statements.contains("INTO reader (id"));
  }

  @Property(tries = 80, seed = "20261225", shrinking = ShrinkingMode.OFF)
  void thePreviewTheRecordAndTheTablesAgree(
      @ForAll("proposals") List<Map<String, Object>> statements) {
    Map<Library.Line, Integer> before = Library.snapshot(rig);
    JsonNode proposal = clerk.propose(statements.toArray());
    boolean refused =
        HONEST_REFUSALS.contains(Client.standing(proposal))
            || (couldChooseAFreshKey(statements.toString())
                && Client.standing(proposal).equals("rejected nondeterministic_effect"));
    if (refused) {
      assertThat(Library.snapshot(rig)).isEqualTo(before);
    } else {
      Library.assertCommitsAsPreviewed(rig, reviewer, before, proposal);
    }
    Statistics.collect(refused);
    Statistics.coverage(checked -> checked.check(false).percentage(share -> share > 50));
  }
}
