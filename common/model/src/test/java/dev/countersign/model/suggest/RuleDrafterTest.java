package dev.countersign.model.suggest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.highlight.ColumnRoles;
import dev.countersign.model.policy.Rule;
import dev.countersign.model.policy.Rules;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RuleDrafterTest {
  private static final QualifiedName REFUND = QualifiedName.parse("public.refund");
  private static final QualifiedName STOCK = QualifiedName.parse("public.stock");
  private static final Map<QualifiedName, TableShape> SHAPES =
      Map.of(
          REFUND,
              shape(
                  REFUND,
                  column("amount", TableShape.Kind.DECIMAL),
                  column("why", TableShape.Kind.TEXT)),
          STOCK,
              shape(
                  STOCK,
                  column("on_hand", TableShape.Kind.INTEGER),
                  column("due", TableShape.Kind.TIME)));

  @Test
  void boundsAreThoseSeenLessAnOutlierAndTheBudgetIsTheBusiestDay() {
    List<Effect> approved =
        new ArrayList<>(IntStream.range(55, 75).mapToObj(i -> effect(refund(i, "late"))).toList());
    approved.add(effect(refund(9000, "late")));

    RuleDrafter.Draft draft = draft(approved, List.of()).get(0);

    assertThat(draft.rule().when().everyRow())
        .isEqualTo("new.amount >= 55 && new.amount <= 74 && new.why == 'late'");
    assertThat(draft.rule().budget())
        .isEqualTo(
            new Rule.Budget(12L, "new.amount", BigDecimal.valueOf(822), Duration.ofHours(24)));
    assertThat(draft.reviewsSaved()).isEqualTo(20);
  }

  @Test
  void aDeclinedEffectNarrowsTheRuleOrPreventsIt() {
    List<Effect> varied = IntStream.range(55, 75).mapToObj(i -> effect(refund(i, "late"))).toList();
    List<Effect> same = Collections.nCopies(20, effect(refund(60, "late")));

    assertThat(draft(varied, List.of(effect(refund(70, "late")))).get(0).rule().when().everyRow())
        .startsWith("new.amount >= 55 && new.amount <= 69");
    assertThat(draft(same, List.of(effect(refund(60, "late"))))).isEmpty();
    assertThat(draft(same.subList(0, 4), List.of())).isEmpty();
  }

  @Test
  void eachTableOfAnEffectKeepsItsOwnBounds() {
    Rule rule =
        draft(
                IntStream.range(1, 12)
                    .mapToObj(i -> effect(refund(i, "late"), restock(10 * i, 1, 7)))
                    .toList(),
                List.of())
            .get(0)
            .rule();

    assertThat(Rules.fits(rule, effect(refund(5, "late"), restock(999, 1, 7)))).isTrue();
    assertThat(Rules.fits(rule, effect(refund(500, "late"), restock(10, 1, 7)))).isFalse();
    assertThat(Rules.fits(rule, effect(refund(5, "late"), restock(10, 2, 7)))).isFalse();
    assertThat(Rules.fits(rule, effect(refund(5, "late"), restock(10, 1, 8)))).isFalse();
  }

  @Test
  void personalValuesAreNotCopiedIntoARule() {
    RuleDrafter.Draft draft =
        new RuleDrafter(RuleDrafterTest::roles, (table, column) -> column.equals("why"), List.of())
            .draft(
                examples(Collections.nCopies(9, effect(refund(5, "Maria")))),
                Set.of("insert-refund"))
            .get(0);

    assertThat(draft.rule().toString()).doesNotContain("Maria").contains("insert-refund-2");
    assertThat(draft.unbounded()).containsExactly("public.refund.why");
  }

  @Test
  void noDraftApprovesWhatWasDeclined() {
    Random random = new Random(16);
    Supplier<Effect> any =
        () ->
            effect(
                Stream.generate(
                        () ->
                            refund(random.nextInt(200) - 20, random.nextBoolean() ? "late" : null))
                    .limit(1 + random.nextInt(2))
                    .toArray(Change[]::new));
    int drafted = 0;
    for (int trial = 0; trial < 100; trial++) {
      List<Effect> declined = Stream.generate(any).limit(1 + random.nextInt(3)).toList();
      for (RuleDrafter.Draft draft : draft(Stream.generate(any).limit(40).toList(), declined)) {
        drafted++;
        assertThat(declined).noneMatch(effect -> Rules.fits(draft.rule(), effect));
      }
    }

    assertThat(drafted).isGreaterThan(10);
  }

  private static List<RuleDrafter.Draft> draft(List<Effect> approved, List<Effect> declined) {
    return new RuleDrafter(RuleDrafterTest::roles, (table, column) -> false, declined)
        .draft(examples(approved), Set.of());
  }

  /** One every two hours. */
  private static List<RuleDrafter.Example> examples(List<Effect> effects) {
    return IntStream.range(0, effects.size())
        .mapToObj(i -> new RuleDrafter.Example(Instant.ofEpochSecond(7200L * i), effects.get(i)))
        .toList();
  }

  private static ColumnRoles roles(QualifiedName table) {
    return new ColumnRoles(SHAPES.get(table), Map.of());
  }

  private static Effect effect(Change... changes) {
    return new Effect(List.of(changes), SHAPES);
  }

  private static Change refund(int amount, String why) {
    Row row = new Row(List.of("amount", "why"), new String[] {"" + amount, why});
    return new Change(
        REFUND,
        Operation.INSERT,
        null,
        null,
        row,
        row.columns(),
        List.of(),
        false,
        false,
        List.of());
  }

  private static Change restock(int from, int step, int days) {
    List<String> columns = List.of("on_hand", "due");
    LocalDate due = LocalDate.ofEpochDay(20_000 + from);
    Row before = new Row(columns, new String[] {"" + from, due.toString()});
    Row after = new Row(columns, new String[] {"" + (from + step), due.plusDays(days).toString()});
    return new Change(
        STOCK, Operation.UPDATE, null, before, after, columns, List.of(), true, true, List.of());
  }

  private static TableShape shape(QualifiedName table, TableShape.Column... columns) {
    return new TableShape(table, List.of(columns), List.of());
  }

  private static TableShape.Column column(String name, TableShape.Kind kind) {
    return new TableShape.Column(name, "text", kind, TableShape.Filling.STEADY);
  }
}
