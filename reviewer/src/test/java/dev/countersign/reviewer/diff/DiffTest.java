package dev.countersign.reviewer.diff;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape.Kind;
import dev.countersign.model.proposal.Headline;
import dev.countersign.reviewer.masking.MaskedEffect;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class DiffTest {
  private static final QualifiedName TABLE = QualifiedName.parse("public.item");
  private static final List<String> NAMES = List.of("id", "amount", "label");
  private static final Columns COLUMNS =
      new Columns(
          Map.of("id", Kind.INTEGER, "amount", Kind.DECIMAL, "label", Kind.TEXT), Set.of("id"));

  /** A bulk change: what it does to an amount and a label, rightly and in the one wrong row. */
  enum Slip {
    ANOTHER_STEP,
    ANOTHER_RATIO,
    ANOTHER_CONSTANT,
    MISSPELT_AMONG_SEVERAL,
    NULL_AMONG_VARIED,
    FAR_AMONG_VARIED,
    AN_EXTRA_COLUMN,
    NO_AT_SIGN,
    INVISIBLE,
    CAUGHT_BY_THE_WHERE_CLAUSE,
    A_LARGE_ONE_DELETED,
    A_LARGE_ONE_INSERTED;

    Change change(int id, boolean wrong, Random random) {
      BigDecimal amount = BigDecimal.valueOf(1000 + random.nextInt(9000), 2);
      BigDecimal varied =
          BigDecimal.valueOf(1000 + random.nextInt(9000), 2).add(new BigDecimal("0.001"));
      Row before = row(id, amount, "open");
      return switch (this) {
        case ANOTHER_STEP ->
            of(before, row(id, amount.add(new BigDecimal(wrong ? "5.01" : "5")), "open"));
        case ANOTHER_RATIO ->
            of(
                before,
                row(
                    id,
                    amount
                        .multiply(new BigDecimal(wrong ? "1.08" : "1.075"))
                        .setScale(2, RoundingMode.HALF_UP),
                    "open"));
        case ANOTHER_CONSTANT -> of(before, row(id, amount, wrong ? "void" : "paid"));
        case MISSPELT_AMONG_SEVERAL ->
            of(
                before,
                row(
                    id,
                    amount,
                    wrong ? "payed" : List.of("paid", "sent", "held").get(random.nextInt(3))));
        case NULL_AMONG_VARIED -> of(before, row(id, wrong ? null : varied, "open"));
        case FAR_AMONG_VARIED ->
            of(before, row(id, wrong ? varied.movePointRight(2) : varied, "open"));
        case AN_EXTRA_COLUMN -> of(before, row(id, varied, wrong ? "paid" : "open"));
        case NO_AT_SIGN ->
            of(before, row(id, amount, "u" + random.nextInt() + (wrong ? "." : "@") + "shop.test"));
        case INVISIBLE ->
            of(before, row(id, amount, "u" + random.nextInt() + (wrong ? "\u00a0" : "")));
        case CAUGHT_BY_THE_WHERE_CLAUSE ->
            of(
                row(id, amount, wrong ? "paid" : "open"),
                row(id, BigDecimal.ZERO, wrong ? "paid" : "open"));
        case A_LARGE_ONE_DELETED ->
            of(row(id, wrong ? amount.movePointRight(2) : amount, "open"), null);
        case A_LARGE_ONE_INSERTED ->
            of(null, row(id, wrong ? amount.movePointRight(2) : amount, "open"));
      };
    }
  }

  @Property(tries = 120, seed = "7")
  void theOneWrongRowInAThousandComesFirst(
      @ForAll Slip slip, @ForAll @IntRange(max = 999) int wrong, @ForAll long seed) {
    Random random = new Random(seed);
    Diff diff =
        diff(
            IntStream.range(0, 1000).mapToObj(id -> slip.change(id, id == wrong, random)).toList());
    assertThat(diff.oddest().get(0).ordinal()).isEqualTo(wrong);
    assertThat(diff.sections().get(0).groups().get(0).lines().get(0).ordinal()).isEqualTo(wrong);
  }

  @Property(tries = 48, seed = "7")
  void withoutAWrongRowNoneStandsOut(@ForAll Slip slip, @ForAll long seed) {
    Random random = new Random(seed);
    assertThat(
            diff(IntStream.range(0, 1000).mapToObj(id -> slip.change(id, false, random)).toList())
                .oddest())
        .isEmpty();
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
  void aTimeSetAtCommitIsStillCompared() {
    List<Change> changes =
        IntStream.range(0, 50)
            .mapToObj(
                id ->
                    of(row(id, 1, "2020-01-01"), row(id, 1, id == 9 ? "2036-05-01" : "2026-05-01"))
                        .withSetAtCommit(List.of("label")))
            .toList();
    assertThat(diff(changes, new Columns(Map.of("label", Kind.TIME), Set.of())).oddest())
        .extracting(Diff.Line::ordinal)
        .containsExactly(9);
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
    return diff(changes, COLUMNS);
  }

  private static Diff diff(List<Change> changes, Columns columns) {
    EffectSummary summary = EffectSummary.of(new Effect(changes, Map.of()), "", table -> true);
    return Diff.of(changes, summary, Headline.of(summary, List.of()), table -> columns);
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
