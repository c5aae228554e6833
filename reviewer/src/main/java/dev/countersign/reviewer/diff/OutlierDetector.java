package dev.countersign.reviewer.diff;

import dev.countersign.model.text.Glyphs;
import dev.countersign.model.text.Nouns;
import dev.countersign.reviewer.diff.Diff.Oddity;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of a group that are unlike the rest. A test's weight is shared among the rows that
 * fail it, so the one row that breaks a rule comes before the fifty that break another.
 */
final class OutlierDetector {
  /** With fewer rows than this there is no "rest". */
  static final int FEWEST = 5;

  private static final Pattern DATE = Pattern.compile("(\\d{4})-(\\d\\d)-(\\d\\d)");

  /** Format characters, less the two joiners that emoji and some scripts need. */
  private static final Pattern CONCEALING = Pattern.compile("[\\p{Cf}&&[^\\x{200c}\\x{200d}]]");

  private final @Nullable Oddity[] found;

  OutlierDetector(int size) {
    found = new Oddity[size];
  }

  @Nullable Oddity of(int row) {
    return found[row];
  }

  /** Marks the rows that fail a test, unless they are too many to be odd. */
  boolean mark(
      String column, double weight, IntPredicate fails, IntFunction<String> reasonGivenOthers) {
    int[] rows = IntStream.range(0, found.length).filter(fails).toArray();
    if (found.length < FEWEST || rows.length == 0 || rows.length > Math.max(1, found.length / 10)) {
      return false;
    }
    Oddity oddity =
        new Oddity(
            column,
            reasonGivenOthers.apply(found.length - rows.length),
            weight / Math.sqrt(rows.length));
    Arrays.stream(rows).forEach(row -> keep(row, oddity));
    return true;
  }

  void keep(int row, Oddity oddity) {
    Oddity earlier = found[row];
    if (earlier == null || earlier.score() < oddity.score()) {
      found[row] = oddity;
    }
  }

  /** For changes that follow no one rule: how far each number moves, and which way. */
  void inspectMoves(String column, Series before, Series after) {
    IntToDoubleFunction step = i -> after.approximate(i) - before.approximate(i);
    outliers(column, 3, step, "moves far more than the other %s");
    outliers(
        column,
        3,
        i -> after.approximate(i) / before.approximate(i),
        "moves out of proportion to the other %s");
    mark(
        column,
        3,
        i -> step.applyAsDouble(i) < 0,
        others -> "none of the other " + Nouns.number(others) + " falls");
    mark(
        column,
        3,
        i -> step.applyAsDouble(i) > 0,
        others -> "none of the other " + Nouns.number(others) + " rises");
  }

  /** {@code subject} is "the value", "the old value" or "the new value". */
  void inspectValues(String column, double weight, Series values, String subject) {
    rare(column, weight, values::text, subject + " is rare among the other %s");
    rare(
        column,
        weight + 1,
        i -> nature(values.text(i)),
        subject + " is of another kind than in the other %s");
    if (values.isAmount()) {
      outliers(column, weight, values::approximate, subject + " is far from the other %s");
    } else {
      rare(
          column,
          weight * 0.7,
          i -> form(values.text(i)),
          subject + " has another form than in the other %s");
      outliers(
          column,
          weight * 0.7,
          i -> day(values.text(i)),
          subject + " is far in time from the other %s");
      outliers(
          column,
          weight * 0.5,
          i -> length(values.text(i)),
          subject + " is far from the length of the other %s");
    }
  }

  /** Direction marks and zero-width characters are worth a look in a group of any size. */
  void inspectCharacters(String column, Series values) {
    int[] rows =
        IntStream.range(0, found.length)
            .filter(i -> CONCEALING.matcher(Objects.requireNonNullElse(values.text(i), "")).find())
            .toArray();
    for (int row : rows) {
      keep(
          row,
          new Oddity(
              column,
              "the value holds a character that cannot be seen",
              4 / Math.sqrt(rows.length)));
    }
  }

  /** A row that a WHERE clause caught by mistake often differs in a column that is not changed. */
  void inspectContext(String column, Series values) {
    if (found.length >= 4 * FEWEST) {
      ChangePattern.ofValue("have", values)
          .filter(pattern -> found.length - pattern.count() <= Math.max(1, found.length / 100))
          .ifPresent(
              pattern ->
                  mark(
                      column,
                      0.9,
                      i -> !pattern.followers().get(i),
                      others -> "the other " + Nouns.number(others) + " " + pattern.phrase()));
    }
  }

  /** Where a few labels cover nearly all rows, marks the rows that have a label of their own. */
  private void rare(
      String column, double weight, IntFunction<@Nullable String> label, String reason) {
    List<@Nullable String> labels =
        IntStream.range(0, found.length).<@Nullable String>mapToObj(label).toList();
    Map<@Nullable String, Integer> counts = new HashMap<>();
    labels.forEach(each -> counts.merge(each, 1, Integer::sum));
    int common =
        counts.values().stream()
            .filter(count -> count >= Math.max(FEWEST - 1, found.length / 20))
            .mapToInt(count -> count)
            .sum();
    if (found.length - common <= Math.max(1, found.length / 10)) {
      int few = Math.max(1, found.length / 100);
      mark(
          column,
          weight,
          i -> counts.getOrDefault(labels.get(i), 0) <= few,
          others -> reason.formatted(Nouns.number(others)));
    }
  }

  /** Marks what lies over three times the width of the middle nine tenths outside them. */
  private void outliers(String column, double weight, IntToDoubleFunction measure, String reason) {
    double[] values = IntStream.range(0, found.length).mapToDouble(measure).toArray();
    double[] sorted = Arrays.stream(values).filter(Double::isFinite).sorted().toArray();
    if (sorted.length < 2 * FEWEST) {
      return;
    }
    int tail = Math.max(1, sorted.length / 20);
    double low = sorted[tail];
    double high = sorted[sorted.length - 1 - tail];
    double width = high > low ? high - low : Math.max(Math.abs(high), 1);
    IntToDoubleFunction distance = i -> Math.max(low - values[i], values[i] - high) / width;
    int[] far =
        IntStream.range(0, found.length)
            .filter(i -> Double.isFinite(values[i]) && distance.applyAsDouble(i) > 3)
            .toArray();
    String text = reason.formatted(Nouns.number(found.length - far.length));
    for (int row : far) {
      keep(
          row,
          new Oddity(
              column,
              text,
              weight
                  * Math.min(Math.log10(distance.applyAsDouble(row)) + 0.5, 1.5)
                  / Math.sqrt(far.length)));
    }
  }

  private static String nature(@Nullable String value) {
    if (value == null) {
      return "null";
    } else if (value.isEmpty()) {
      return "empty";
    } else if (value.codePoints().anyMatch(c -> c != '\n' && Glyphs.isInvisible(c))) {
      return "invisible";
    } else if (value.equals("NaN") || value.endsWith("Infinity")) {
      return "not finite";
    }
    return value.startsWith(" ") || value.endsWith(" ") ? "padded" : "ordinary";
  }

  /** Which punctuation a value has, so that the address without an @ stands out. */
  private static String form(@Nullable String value) {
    BitSet marks = new BitSet();
    if (value != null) {
      value.chars().filter(c -> "@:/<>{}=;$%\\".indexOf(c) >= 0).forEach(marks::set);
    }
    return marks.toString();
  }

  private static double length(@Nullable String value) {
    return value == null ? Double.NaN : Math.max(value.length(), 16) / 16;
  }

  private static double day(@Nullable String value) {
    Matcher date = DATE.matcher(value == null ? "" : value);
    return date.lookingAt()
        ? Integer.parseInt(date.group(1)) * 366.0
            + Integer.parseInt(date.group(2)) * 30.5
            + Integer.parseInt(date.group(3))
        : Double.NaN;
  }
}
