package dev.countersign.guard.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.SampleCatalog;
import dev.countersign.guard.syntax.NormalizedQuery;
import dev.countersign.guard.syntax.SqlPiece;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.Refusal;
import dev.countersign.model.Sql;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class GuardPropertyTest {
  private static final AgentView VIEW = new SampleCatalog().personal("customer", "email").view();

  /** Each has a place for a table's name. */
  private static final List<String> FRAMES =
      List.of(
          "SELECT id FROM %s",
          "SELECT 1 WHERE EXISTS (%s)",
          "SELECT (%s) AS id",
          "SELECT s.id FROM (%s) s JOIN note USING (id)",
          "WITH w AS (%s) TABLE w",
          "(%s) UNION SELECT id FROM orders",
          "SELECT id FROM orders ORDER BY (%s)",
          "SELECT count(*) FILTER (WHERE 1 IN (%s)) AS id",
          "SELECT CASE WHEN true THEN 1 ELSE (%s) END AS id",
          "SELECT id FROM note LIMIT (%s)");

  private static final List<String> AWKWARD =
      List.of(
          "'", "''", "\\", "\\'", "$1", "$$", "--", "/*", "*/", ";", "\n", "\"", ")", "é", "😀",
          " ");

  @Property(tries = 300, seed = "1")
  void aHiddenTableIsAnsweredAsAMissingOneAtAnyDepth(@ForAll Random random) {
    String sql = FRAMES.get(0);
    for (int depth = random.nextInt(6); depth > 0; depth--) {
      sql = FRAMES.get(1 + random.nextInt(FRAMES.size() - 1)).formatted(sql);
    }
    Problem hidden = problem(sql.formatted("payroll"));
    assertThat(hidden.reason()).isEqualTo("undefined_table");
    assertThat(Json.write(hidden).replace("payroll", "nothing"))
        .isEqualTo(Json.write(problem(sql.formatted("nothing"))));
  }

  @Property(tries = 300, seed = "2")
  void aBoundValueIsOneConstantWhateverItHolds(@ForAll Random random) {
    String value = awkwardText(random);
    String bound = Guard.check("SELECT /* $1 */ $1, '$1'", Purpose.READ, VIEW).bind(List.of(value));
    assertThat(VIEW.catalog().parser().parse(bound).get(0).list("targetList"))
        .extracting(target -> target.get("val").get("sval").text("sval"))
        .containsExactly(value, "$1");
  }

  @Property(tries = 300, seed = "3")
  void aValueNeverReachesTheNormalizedText(@ForAll Random random) {
    String sql = "SELECT id FROM note WHERE body = " + Sql.literal("secret" + awkwardText(random));
    assertThat(NormalizedQuery.of(sql).text()).isEqualTo("SELECT id FROM note WHERE body = $1");
  }

  @Property(tries = 1000, seed = "4")
  void thePiecesOfAnyTextGiveItBack(@ForAll Random random) {
    String text = awkwardText(random);
    assertThat(SqlPiece.split(text).stream().map(SqlPiece::text).collect(Collectors.joining()))
        .isEqualTo(text);
  }

  @Test
  void tokensAreCountedBeforeAnythingIsParsed() {
    String unparseable = "SELECT FROM WHERE " + "1,".repeat(45_000);
    assertThat(problem(unparseable).reason()).isEqualTo("unparseable_sql");
    assertThat(problem(unparseable + "1,".repeat(10_000)).reason()).isEqualTo("too_complex");
    Guard.checkSize(Collections.nCopies(4, unparseable));
    assertThatThrownBy(() -> Guard.checkSize(Collections.nCopies(5, unparseable)))
        .hasMessageContaining("400,000");
  }

  private static String awkwardText(Random random) {
    return random
        .ints(random.nextInt(12), 0, AWKWARD.size())
        .mapToObj(AWKWARD::get)
        .collect(Collectors.joining());
  }

  private static Problem problem(String sql) {
    try {
      Guard.check(sql, Purpose.READ, VIEW);
      throw new AssertionError("not refused: " + sql);
    } catch (Refusal refusal) {
      return refusal.problem();
    }
  }
}
