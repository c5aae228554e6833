package dev.countersign.reviewer.diff;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.effect.TableShape.Kind;
import dev.countersign.model.highlight.ColumnRoles;
import dev.countersign.model.proposal.Headline;
import dev.countersign.reviewer.masking.MaskedEffect;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DiffTest {
  private static final QualifiedName TABLE = QualifiedName.parse("public.item");
  private static final List<String> NAMES = List.of("id", "amount", "label");
  private static final ColumnRoles COLUMNS =
      new ColumnRoles(
          new TableShape(
              TABLE,
              List.of(
                  new TableShape.Column(
                      "amount", "numeric", Kind.DECIMAL, TableShape.Filling.STEADY)),
              List.of("id")),
          Map.of());

  @Test
  void aHighlightedRowComesFirstInItsGroup() {
    Diff diff =
        diff(
            IntStream.range(0, 50)
                .mapToObj(id -> of(row(id, id, "a"), row(id, id + (id == 31 ? 50 : 5), "a")))
                .toList());

    Diff.Group group = diff.sections().get(0).groups().get(0);
    assertThat(diff.highlighted()).extracting(Diff.Line::ordinal).containsExactly(31);
    assertThat(group.lines().get(0).ordinal()).isEqualTo(31);
    assertThat(group.trends().get(0).rule()).isEqualTo("49 rise by 5");
  }

  @Test
  void sumsAreExactAndLeftOutWhereAValueIsNoNumber() {
    Change big = of(row(1, "9007199254740993.10", "a"), row(1, "0.00000000000000000001", "a"));
    Diff.Trend trend = trends(big, of(row(2, null, "a"), row(2, "1e+2", "a"))).get(0);
    assertThat(trend.sumBefore()).isEqualByComparingTo("9007199254740993.1");
    assertThat(trend.sumAfter()).isEqualByComparingTo("100.00000000000000000001");
    for (String value : List.of("NaN", "-Infinity", "1e999999999", Row.MASKED)) {
      assertThat(trends(big, of(row(2, "1", "a"), row(2, value, "a")))).isEmpty();
    }
  }

  @Test
  void driftPairsRowsByKeyOrBySteadyCellsAndIgnoresWhatIsNotBound() {
    List<String> fresh = List.of("id");
    List<Change> then =
        List.of(
            of(row(1, 5, "a"), row(1, 6, "a")),
            of(row(2, 5, "a"), row(2, 6, "a")),
            of(row(3, 5, "a"), null),
            of(null, row(100, 1, "new")).withSetAtCommit(fresh));
    List<Change> now =
        List.of(
            of(null, row(102, 1, "new")).withSetAtCommit(fresh),
            of(null, row(103, 1, "new")).withSetAtCommit(fresh),
            of(row(2, 7, "a"), row(2, 8, "a")),
            of(row(1, 5, "edited"), row(1, 6, "edited")));
    Drift drift = Drift.between(1, new MaskedEffect(then, null), new MaskedEffect(now, null));
    assertThat(drift.same()).isEqualTo(2);
    assertThat(drift.added()).containsExactly(now.get(1));
    assertThat(drift.dropped()).containsExactly(then.get(2));
    assertThat(drift.altered())
        .containsExactly(new Drift.Altered(then.get(1), now.get(2), List.of("amount")));
  }

  private static List<Diff.Trend> trends(Change... changes) {
    return diff(List.of(changes)).sections().get(0).groups().get(0).trends();
  }

  private static Diff diff(List<Change> changes) {

    EffectSummary summary = EffectSummary.of(new Effect(changes, Map.of()), "", table -> true);
    return Diff.of(changes, summary, Headline.of(summary, List.of()), table -> COLUMNS);
  }

  private static Row row(int id, Object amount, String label) {
    return new Row(
        NAMES, new String[] {Integer.toString(id), Objects.toString(amount, null), label});
  }

  private static Change of(Row before, Row after) {
    Operation operation =
        before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE;
    List<String> changed =
        NAMES.stream()
            .filter(
                name ->
                    operation != Operation.UPDATE
                        || !Objects.equals(before.get(name), after.get(name)))
            .toList();
    return new Change(
        TABLE,
        operation,
        (before == null ? after : before).project(List.of("id")),
        before,
        after,
        changed,
        List.of(),
        false,
        false,
        List.of());
  }
}
