package dev.countersign.model.proposal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.Coded;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.EffectSummary.Count;
import dev.countersign.model.effect.Operation;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeadlineTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          delete 1 customer; delete 2 orders side; delete 6 order_line side | Deletes 1 customer and, by cascade, 2 orders and 6 order lines
          delete 1 orders; update 2 refund side    | Deletes 1 order and, by cascade, updates 2 refunds
          update 3 stock; insert 3 entry trigger   | Updates 3 rows in stock and, by trigger, inserts 3 entries
          update 1 film; delete 2 box side         | Updates 1 film and, as a side effect, deletes 2 boxes
          insert 1200 address; delete 1 addresses  | Deletes 1 address and inserts 1,200 addresses
          update 1 movies side; insert 2 status side | Updates 1 row in movies and inserts 2 rows in status
          update 2 "T2"; update 2 people           | Updates 2 rows in "T2" and 2 rows in people
          delete 1 ant; delete 9 bee; delete 8 cat; delete 7 dog; delete 2 eel | Deletes 9 bees, 8 cats, 7 dogs and 3 rows in 2 other tables
          """)
  void saysWhatAnEffectDoes(String counts, String sentence) {
    assertThat(headline(counts, "DELETE")).hasToString(sentence);
  }

  @Test
  void claimsNoCascadeWhereAFunctionMayHaveWritten() {
    assertThat(headline("delete 1 film; delete 2 actor side", "SELECT purge()"))
        .hasToString("Deletes 1 film and, as a side effect, 2 actors");
  }

  @Test
  void namesNoHiddenTableToAnAgent() {
    assertThat(headline("update 1 film; insert 2 payroll hidden", "UPDATE").forAgent())
        .hasToString("Updates 1 film and changes 2 rows elsewhere");
  }

  private static Headline headline(String text, String sql) {
    List<Count> counts = new ArrayList<>();
    for (String part : text.split("; ", -1)) {
      String[] words = part.split(" ", -1);
      counts.add(
          new Count(
              QualifiedName.parse("public." + words[2]),
              Coded.of(Operation.class, words[0]),
              Integer.parseInt(words[1]),
              words.length > 3,
              !part.endsWith("hidden"),
              part.endsWith("trigger")));
    }
    return Headline.of(
        new EffectSummary("", counts.stream().mapToInt(Count::rows).sum(), counts, null, 0, false),
        List.of(Statement.of(sql)));
  }
}
