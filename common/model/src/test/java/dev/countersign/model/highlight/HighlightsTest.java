package dev.countersign.model.highlight;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HighlightsTest {
  private static final int SEEDS = Integer.getInteger("highlights.seeds", 2);

  /** Prints the figures that docs/review.md quotes. */
  @ParameterizedTest
  @CsvSource({"30, 0.85, 0.06", "100, 0.94, 0.06", "500, 0.94, 0.08"})
  void plantedRowsComeFirstAndEvenChangesRaiseFewAlarms(int size, double hits, double alarms) {
    int trials = 0;
    List<String> missed = new ArrayList<>();
    List<String> falseAlarms = new ArrayList<>();
    for (SeededEffects.Slip slip : SeededEffects.Slip.values()) {
      for (int seed = 0; seed < SEEDS; seed++, trials++) {
        Random random =
            new Random(new SplittableRandom(1_000_000L * SEEDS + 1000L * size + trials).nextLong());
        int planted = 1 + random.nextInt(size - 1);
        List<Highlight> found = highlights(slip.effect(size, planted, random));
        if (found.isEmpty() || found.get(0).ordinal() != planted) {
          missed.add(slip.name());
        }
        highlights(slip.effect(size, -1, random)).stream()
            .limit(1)
            .forEach(each -> falseAlarms.add(each.reason()));
      }
    }
    System.out.printf(
        "%d rows: %d of %d planted rows first; %d of %d even changes with a highlight; missed %s%n",
        size, trials - missed.size(), trials, falseAlarms.size(), trials, new TreeSet<>(missed));

    assertThat(missed).hasSizeLessThanOrEqualTo((int) (trials * (1 - hits)));
    assertThat(falseAlarms).hasSizeLessThanOrEqualTo((int) (trials * alarms));
  }

  @Test
  void aReasonNamesTheFieldAndWhatTheOthersDo() {
    assertThat(reason(SeededEffects.Slip.OTHER_SHIFT))
        .matches("due goes from \\S+ to \\S+; the other 99 move 30 days later");
    assertThat(reason(SeededEffects.Slip.OTHER_CURRENCY))
        .isEqualTo("attrs.currency is “USD”, unlike the other 99");
    assertThat(reason(SeededEffects.Slip.ROW_OF_ANOTHER_TABLE))
        .isEqualTo("it is updated in public.line, unlike the other 99 rows");
  }

  @Test
  void countersThatGainADigitOrStartAtZeroAreEven() {
    assertThat(highlights(inserts(800, "code", i -> "item-" + (201 + i)))).isEmpty();
    assertThat(highlights(inserts(400, "amount", i -> Integer.toString(i % 97)))).isEmpty();
    assertThat(highlights(inserts(500, "amount", i -> Integer.toString(11 + i * 7919 % 489))))
        .isEmpty();
  }

  @Test
  void oneLargeAmountAmongAFewIsFound() {
    assertThat(
            highlights(inserts(8, "amount", i -> i == 3 ? "9000" : Integer.toString(55 + 2 * i))))
        .extracting(Highlight::ordinal)
        .containsExactly(3);
  }

  @Test
  void theOrderThatAllItsLinesReferToIsNoStray() {
    List<Change> changes = new ArrayList<>(inserts(1, "status", i -> "open"));
    for (int i = 0; i < 60; i++) {
      changes.add(
          SeededEffects.change(
              SeededEffects.LINES, null, Row.of(Map.of("id", "" + i, "order_id", "0"))));
    }

    assertThat(highlights(changes)).isEmpty();
  }

  @Test
  void aRowCaughtByALooseWhereClauseDiffersInAColumnThatStays() {
    List<Change> changes = new ArrayList<>();
    for (Change row : inserts(200, "status", i -> i == 70 ? "paid" : "open")) {
      Map<String, String> cells = row.row().toMap();
      cells.put("amount", "5");
      Row before = Row.of(cells);
      cells.put("amount", "0");
      changes.add(SeededEffects.change(SeededEffects.ORDERS, before, Row.of(cells)));
    }

    assertThat(highlights(changes)).extracting(Highlight::ordinal).containsExactly(70);
  }

  @Test
  void maskedCellsTakeNoPart() {
    assertThat(highlights(inserts(100, "amount", i -> Row.MASKED))).isEmpty();
    assertThat(highlights(inserts(100, "note", i -> i == 5 ? Row.MASKED : "same"))).isEmpty();
  }

  @Test
  void aTimeThatIsSetAtCommitIsStillCompared() {
    List<Change> changes =
        inserts(50, "due", i -> (i == 9 ? "2036" : "2026") + "-05-01 10:00:" + (10 + i)).stream()
            .map(change -> change.withSetAtCommit(List.of("due")))
            .toList();

    assertThat(highlights(changes)).extracting(Highlight::ordinal).containsExactly(9);
  }

  @Property(tries = 300, seed = "16")
  void anyValueInAnyColumnIsScoredWithoutFailing(@ForAll long seed) {
    Random random = new Random(seed);
    String[] odd = {
      null,
      "",
      "0",
      "-1",
      "1e99",
      "NaN",
      "-Infinity",
      "2026-02-30",
      "0001-01-01 BC",
      "{}",
      "[1,",
      "{\"a\": [null]}",
      "😀",
      Row.MASKED
    };
    List<String> columns = List.of("id", "amount", "due", "attrs", "note");
    Supplier<Row> row =
        () ->
            new Row(
                columns,
                random.ints(5, 0, odd.length).mapToObj(i -> odd[i]).toArray(String[]::new));
    List<Change> changes =
        Stream.generate(
                () ->
                    SeededEffects.change(
                        SeededEffects.ORDERS, seed % 2 == 0 ? null : row.get(), row.get()))
            .limit(random.nextInt(40))
            .toList();

    assertThat(highlights(changes))
        .allSatisfy(each -> assertThat(each.reason()).doesNotContain(Row.MASKED));
  }

  private static String reason(SeededEffects.Slip slip) {
    return highlights(slip.effect(100, 40, new Random(1))).get(0).reason();
  }

  private static List<Change> inserts(int size, String column, IntFunction<String> value) {
    return IntStream.range(0, size)
        .mapToObj(i -> new Row(List.of("id", column), new String[] {"" + i, value.apply(i)}))
        .map(row -> SeededEffects.change(SeededEffects.ORDERS, null, row))
        .toList();
  }

  private static List<Highlight> highlights(List<Change> changes) {
    return Highlights.of(changes, SeededEffects::roles);
  }
}
