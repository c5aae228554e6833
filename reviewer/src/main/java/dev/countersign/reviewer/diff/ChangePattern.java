package dev.countersign.reviewer.diff;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A rule that most of a column's changes follow, such as "rise by 10%".
 *
 * @param phrase it follows a plural subject
 * @param followers the rows that keep to it, by their place in the group
 */
record ChangePattern(String phrase, BitSet followers) {
  private static final int LONGEST_QUOTED = 40;

  /** No value holds a NUL. */
  private static final String NULL_LABEL = "\0";

  /** The rule that explains the most rows. Of two that explain as many, the simpler wins. */
  static Optional<ChangePattern> ofUpdate(Series before, Series after) {
    int size = after.size();
    List<Optional<ChangePattern>> habits = new ArrayList<>();
    habits.add(ofValue("become", after));
    if (after.isAmount()) {
      habits.add(commonest(size, i -> step(before, after, i), i -> step(before, after, i)));
      habits.add(ratio(before, after));
    } else {
      habits.add(
          commonest(
              size,
              i -> edit(before.text(i), after.text(i)),
              i -> edit(before.text(i), after.text(i))));
    }
    return habits.stream()
        .flatMap(Optional::stream)
        .reduce((best, next) -> next.count() > best.count() ? next : best);
  }

  /** The commonest value, after a verb. */
  static Optional<ChangePattern> ofValue(String verb, Series values) {
    return commonest(
        values.size(),
        i -> verb + " " + quoted(values.text(i)),
        i -> Objects.requireNonNullElse(values.text(i), NULL_LABEL));
  }

  int count() {
    return followers.cardinality();
  }

  static String quoted(@Nullable String value) {
    if (value == null) {
      return "NULL";
    }
    boolean cut = value.codePointCount(0, value.length()) > LONGEST_QUOTED;
    return "“"
        + (cut ? value.substring(0, value.offsetByCodePoints(0, LONGEST_QUOTED)) + "…" : value)
        + "”";
  }

  /** A null label belongs to no rule. */
  private static Optional<ChangePattern> commonest(
      int size, IntFunction<@Nullable String> phrase, IntFunction<@Nullable String> label) {
    @Nullable String[] labels = new String[size];
    Map<String, Integer> counts = new HashMap<>();
    for (int i = 0; i < size; i++) {
      String each = label.apply(i);
      labels[i] = each;
      if (each != null) {
        counts.merge(each, 1, Integer::sum);
      }
    }
    return counts.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(
            winner -> {
              BitSet followers = new BitSet();
              IntStream.range(0, size)
                  .filter(i -> winner.getKey().equals(labels[i]))
                  .forEach(followers::set);
              return new ChangePattern(
                  String.valueOf(phrase.apply(followers.nextSetBit(0))), followers);
            });
  }

  private static @Nullable String step(Series before, Series after, int i) {
    BigDecimal from = before.number(i);
    BigDecimal to = after.number(i);
    return from == null || to == null ? null : moveBy(to.subtract(from));
  }

  private static String moveBy(BigDecimal amount) {
    return (amount.signum() < 0 ? "fall by " : "rise by ")
        + amount.abs().stripTrailingZeros().toPlainString();
  }

  /** Tries the middle ratio at ever more digits, allowing each result its column's rounding. */
  private static Optional<ChangePattern> ratio(Series before, Series after) {
    double[] ratios =
        IntStream.range(0, after.size())
            .mapToDouble(i -> after.approximate(i) / before.approximate(i))
            .filter(Double::isFinite)
            .sorted()
            .toArray();
    ChangePattern best = null;
    for (int digits = 1; digits <= 6 && ratios.length > 0; digits++) {
      BigDecimal factor =
          BigDecimal.valueOf(ratios[ratios.length / 2]).round(new MathContext(digits));
      double times = factor.doubleValue();
      BitSet followers = new BitSet();
      for (int i = 0; i < after.size(); i++) {
        BigDecimal to = after.number(i);
        double slack =
            to == null
                ? 0
                : 0.5001 * Math.pow(10, -Math.max(to.scale(), 0))
                    + Math.abs(after.approximate(i)) * 1e-12;
        followers.set(i, Math.abs(before.approximate(i) * times - after.approximate(i)) <= slack);
      }
      if (best == null || followers.cardinality() > best.count()) {
        best =
            new ChangePattern(
                times <= 0 || times >= 2
                    ? "are multiplied by " + factor.stripTrailingZeros().toPlainString()
                    : moveBy(factor.subtract(BigDecimal.ONE).movePointRight(2)) + "%",
                followers);
      }
    }
    return Optional.ofNullable(best);
  }

  private static @Nullable String edit(@Nullable String from, @Nullable String to) {
    if (from == null || to == null) {
      return null;
    } else if (from.equalsIgnoreCase(to)) {
      return "change only in case";
    } else if (from.strip().equals(to)) {
      return "are trimmed";
    }
    int start = 0;
    int shorter = Math.min(from.length(), to.length());
    while (start < shorter && from.charAt(start) == to.charAt(start)) {
      start++;
    }
    int end = 0;
    while (end < shorter - start
        && from.charAt(from.length() - 1 - end) == to.charAt(to.length() - 1 - end)) {
      end++;
    }
    String lost = from.substring(start, from.length() - end);
    String gained = to.substring(start, to.length() - end);
    if (Math.max(lost.length(), gained.length()) > LONGEST_QUOTED) {
      return null;
    }
    return lost.isEmpty()
        ? "gain " + quoted(gained)
        : gained.isEmpty()
            ? "lose " + quoted(lost)
            : "have " + quoted(lost) + " replaced by " + quoted(gained);
  }
}
