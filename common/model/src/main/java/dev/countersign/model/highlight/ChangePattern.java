package dev.countersign.model.highlight;

import dev.countersign.model.text.Nouns;
import dev.countersign.model.text.TextDiff;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A rule that most of a column's updates follow, such as "rise by 10%".
 *
 * @param phrase it follows a plural subject
 * @param followers the rows that keep to it, by their place in the series
 * @param overwrites whether the rule gives every row the same value
 */
public record ChangePattern(String phrase, BitSet followers, boolean overwrites) {
  private static final int LONGEST_EDIT = 40;
  private static final int MOST_RATIO_DIGITS = 6;

  /** A day in a zone with daylight saving can be this short. */
  private static final Duration SHORTEST_DAY = Duration.ofHours(23);

  /** The rule that explains most rows, if it explains over half. On a tie the simpler one wins. */
  public static Optional<ChangePattern> of(Series before, Series after) {
    int size = after.size();
    Stream<ChangePattern> same =
        commonest(size, i -> String.valueOf(after.text(i)))
            .map(
                each ->
                    new ChangePattern(
                        "become " + after.show(each.followers.nextSetBit(0)),
                        each.followers,
                        true));
    Stream<ChangePattern> relative =
        switch (after.type()) {
          case AMOUNT ->
              Stream.concat(
                  commonest(size, i -> step(before.number(i), after.number(i))),
                  ratios(before, after));
          case TIME ->
              Stream.concat(
                  commonest(size, i -> shift(before.time(i), after.time(i))),
                  commonest(size, i -> months(before.time(i), after.time(i))));
          case TEXT -> commonest(size, i -> edit(before.text(i), after.text(i)));
          case LABEL -> Stream.empty();
        };
    return Stream.concat(same, relative)
        .reduce((best, next) -> next.count() > best.count() ? next : best)
        .filter(best -> best.count() > 1 && best.count() * 2 > size);
  }

  public int count() {
    return followers.cardinality();
  }

  /** A row whose phrase is null follows no rule. */
  private static Stream<ChangePattern> commonest(int size, IntFunction<@Nullable String> phrase) {
    List<@Nullable String> phrases =
        IntStream.range(0, size).<@Nullable String>mapToObj(phrase).toList();
    Map<String, Integer> counts = new HashMap<>();
    phrases.stream().filter(Objects::nonNull).forEach(each -> counts.merge(each, 1, Integer::sum));
    return counts.entrySet().stream().max(Map.Entry.comparingByValue()).stream()
        .map(
            winner ->
                followedBy(winner.getKey(), size, i -> winner.getKey().equals(phrases.get(i))));
  }

  private static ChangePattern followedBy(String phrase, int size, IntPredicate follows) {
    BitSet followers = new BitSet();
    IntStream.range(0, size).filter(follows).forEach(followers::set);
    return new ChangePattern(phrase, followers, false);
  }

  private static @Nullable String step(@Nullable BigDecimal from, @Nullable BigDecimal to) {
    return from == null || to == null ? null : moveBy(to.subtract(from));
  }

  private static String moveBy(BigDecimal amount) {
    return (amount.signum() < 0 ? "fall by " : "rise by ")
        + amount.abs().stripTrailingZeros().toPlainString();
  }

  /** The median ratio, at ever more digits. */
  private static Stream<ChangePattern> ratios(Series before, Series after) {
    double[] ratios =
        IntStream.range(0, after.size())
            .mapToDouble(i -> after.measure(i) / before.measure(i))
            .filter(Double::isFinite)
            .sorted()
            .toArray();
    return IntStream.rangeClosed(1, ratios.length == 0 ? 0 : MOST_RATIO_DIGITS)
        .mapToObj(
            digits -> BigDecimal.valueOf(ratios[ratios.length / 2]).round(new MathContext(digits)))
        .map(factor -> ratio(before, after, factor));
  }

  private static ChangePattern ratio(Series before, Series after, BigDecimal factor) {
    double times = factor.doubleValue();
    return followedBy(
        times <= 0 || times >= 2
            ? "are multiplied by " + factor.stripTrailingZeros().toPlainString()
            : moveBy(factor.subtract(BigDecimal.ONE).movePointRight(2)) + "%",
        after.size(),
        i -> {
          BigDecimal to = after.number(i);
          double rounding = to == null ? 0 : 0.5001 * Math.pow(10, -Math.max(to.scale(), 0));
          return Math.abs(before.measure(i) * times - after.measure(i))
              <= rounding + Math.abs(after.measure(i)) * 1e-12;
        });
  }

  private static @Nullable String shift(@Nullable LocalDateTime from, @Nullable LocalDateTime to) {
    if (from == null || to == null) {
      return null;
    }
    Duration span = Duration.between(from, to).abs();
    String amount;
    if (span.compareTo(SHORTEST_DAY) >= 0) {
      amount = Nouns.count(span.plusHours(12).toDays(), "day");
    } else {
      amount =
          span.toSeconds() % 3600 == 0
              ? Nouns.count(span.toHours(), "hour")
              : Nouns.count(span.toSeconds(), "second");
    }
    return "move " + amount + (to.isBefore(from) ? " earlier" : " later");
  }

  private static @Nullable String months(@Nullable LocalDateTime from, @Nullable LocalDateTime to) {
    if (from == null || to == null) {
      return null;
    }
    long months = 12L * (to.getYear() - from.getYear()) + to.getMonthValue() - from.getMonthValue();
    return months != 0 && Duration.between(from.plusMonths(months), to).abs().toHours() <= 1
        ? "move " + Nouns.count(Math.abs(months), "month") + (months < 0 ? " earlier" : " later")
        : null;
  }

  private static @Nullable String edit(@Nullable String from, @Nullable String to) {
    if (from == null || to == null) {
      return null;
    } else if (from.equalsIgnoreCase(to)) {
      return "change only in case";
    } else if (from.strip().equals(to)) {
      return "are trimmed";
    } else if (to.startsWith(from) || to.endsWith(from)) {
      String gained =
          to.startsWith(from)
              ? to.substring(from.length())
              : to.substring(0, to.length() - from.length());
      return gained.length() > LONGEST_EDIT ? null : "gain " + Series.quoted(gained);
    }
    TextDiff.Edit edit = TextDiff.outermost(from, to);
    String lost = from.substring(edit.before().start(), edit.before().end());
    String gained = to.substring(edit.after().start(), edit.after().end());
    if (Math.max(lost.length(), gained.length()) > LONGEST_EDIT) {
      return null;
    }
    return gained.isEmpty()
        ? "lose " + Series.quoted(lost)
        : lost.isEmpty()
            ? "gain " + Series.quoted(gained)
            : "have " + Series.quoted(lost) + " replaced by " + Series.quoted(gained);
  }
}
