package dev.countersign.guard.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import java.util.List;
import org.junit.jupiter.api.Test;

class NormalizedQueryTest {
  @Test
  void removesEveryKindOfConstantAndComment() {
    assertThat(
            NormalizedQuery.of(
                    "/* ann */ SELECT 'a', E'b\\'c', $q$d$q$, U&'e', x'1f', 0x2A, 1_0, 1.5e-3, .5, true, $2 -- bob\nFROM t1 WHERE f IS NOT TRUE")
                .text())
        .isEqualTo(
            "SELECT $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $2 FROM t1 WHERE f IS NOT TRUE");
  }

  @Test
  void recordsNoValueThatWasWronglyQuoted() {
    Problem missing = Problem.of(Reason.UNDEFINED_COLUMN, "", "").missing("ann", List.of());
    assertThat(
            NormalizedQuery.forRecord("SELECT 1 WHERE a IN (\"ann\", \"bob\")", missing)
                .map(NormalizedQuery::text))
        .contains("SELECT $1 WHERE a IN ($2, $3)");
    assertThat(
            NormalizedQuery.forRecord(
                "SELECT 'O'Brien'", Problem.of(Reason.UNPARSEABLE_SQL, "", "")))
        .isEmpty();
  }

  @Test
  void theIdIgnoresConstantsCaseAndSpacingButNotNames() {
    String id = NormalizedQuery.of("SELECT a FROM t WHERE b = 1").id();
    assertThat(NormalizedQuery.of("select A from t\nwhere b=$1;").id()).isEqualTo(id);
    assertThat(NormalizedQuery.of("SELECT c FROM t WHERE b = 1").id()).isNotEqualTo(id);
  }
}
