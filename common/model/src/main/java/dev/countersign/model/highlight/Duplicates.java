package dev.countersign.model.highlight;

import dev.countersign.model.text.TextDiff;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Scores rows that repeat another, or nearly do, where the rest are all different. */
final class Duplicates {
  /** Each row's {@link Surprise}, and the row that it repeats. */
  record Twins(double[] bits, int[] partner) {}

  /** Texts that differ by a letter are looked for among this many rows, at these lengths. */
  private static final int MOST_ROWS = 10_000;

  /** Fewer repeats than this are expected where a repeat is a surprise. */
  private static final double RARE = 0.004;

  private static final int SHORTEST = 6;
  private static final int LONGEST = 80;
  private static final Pattern DECORATION = Pattern.compile("[^\\p{L}\\p{N}]");

  private Duplicates() {}

  /** Finds rows that agree in every column, unless chance would make some agree. */
  static double[] ofRows(List<Series> columns, int size) {
    Twins twins =
        pair(
            size,
            i -> List.of(columns.stream().map(column -> folded(column, i)).toList()),
            (i, j) -> true,
            i -> 1);
    double expected = size * (size - 1.0) / 2;
    for (Series column : columns) {
      expected *= chanceOfAgreeing(column);
    }
    return expected < 10 * RARE ? twins.bits() : new double[size];
  }

  /** Finds texts that are equal but for case, accents and punctuation, or but for one letter. */
  static Twins ofTexts(List<String> texts) {
    Map<String, Integer> counts = new HashMap<>();
    texts.forEach(text -> counts.merge(text, 1, Integer::sum));
    // Random codes collide by chance. Codes that would collide often, and hardly do, are unique.
    double expected = expectedRepeats(texts);
    int repeats = texts.size() - counts.size();
    boolean unique = expected < RARE || expected > 10.0 * repeats;
    List<String> folded = texts.stream().map(Duplicates::fold).toList();
    return pair(
        texts.size(),
        i -> variants(folded.get(i), texts.size() <= MOST_ROWS),
        (i, j) ->
            texts.get(i).equals(texts.get(j))
                ? unique && 10 * repeats < texts.size()
                : isOneSlipApart(folded.get(i), folded.get(j)),
        i -> counts.getOrDefault(texts.get(i), 0));
  }

  /**
   * Pairs rows that share a key. Of two spellings, the rarer is the suspect; if they are equally
   * common both are, and the ranking puts the later row first.
   */
  private static Twins pair(
      int size,
      IntFunction<List<?>> keys,
      BiPredicate<Integer, Integer> isPair,
      IntUnaryOperator frequency) {
    int[] partner = new int[size];
    Arrays.fill(partner, -1);
    Map<Object, Integer> first = new HashMap<>();
    int suspects = 0;
    int[] commonestFirst =
        IntStream.range(0, size)
            .boxed()
            .sorted(Comparator.comparingInt(i -> -frequency.applyAsInt(i)))
            .mapToInt(i -> i)
            .toArray();
    for (int i : commonestFirst) {
      for (Object key : keys.apply(i)) {
        Integer other = first.putIfAbsent(key, i);
        if (other != null && other != i && partner[i] < 0 && isPair.test(i, other)) {
          suspects++;
          partner[i] = other;
          if (frequency.applyAsInt(other) == frequency.applyAsInt(i)) {
            partner[other] = i;
          }
        }
      }
    }
    double bits = Surprise.odds(size - suspects, Math.max(suspects, 1));
    return new Twins(
        Arrays.stream(partner).mapToDouble(other -> other < 0 ? 0 : bits).toArray(), partner);
  }

  /** How many pairs would be equal if each character were drawn from those seen at its place. */
  private static double expectedRepeats(List<String> texts) {
    double pairs = texts.size() * (texts.size() - 1.0) / 2;
    double expected = pairs;
    for (int place = 0; place < LONGEST && expected >= RARE; place++) {
      Map<Character, Integer> seen = new HashMap<>();
      double agreeing = 0;
      for (String text : texts) {
        agreeing +=
            seen.merge(place < text.length() ? text.charAt(place) : '\0', 1, Integer::sum) - 1;
      }
      expected *= agreeing / pairs;
    }
    return expected;
  }

  /** One letter added, dropped or changed, or two swapped. */
  private static boolean isOneSlipApart(String one, String other) {
    TextDiff.Edit edit = TextDiff.outermost(one, other);
    String lost = one.substring(edit.before().start(), edit.before().end());
    String gained = other.substring(edit.after().start(), edit.after().end());
    return Math.max(lost.length(), gained.length()) <= 1
        || new StringBuilder(lost).reverse().toString().equals(gained);
  }

  /**
   * The text, and the text less each letter but the first: Gambia is no slip for Zambia. Digits
   * must agree, since counters differ by one.
   */
  private static List<String> variants(String folded, boolean withTypos) {
    List<String> variants = new ArrayList<>(folded.isEmpty() ? List.of() : List.of(folded));
    if (withTypos && folded.length() >= SHORTEST && folded.length() <= LONGEST) {
      for (int i = 1; i < folded.length(); i++) {
        if (Character.isLetter(folded.charAt(i))) {
          variants.add(folded.substring(0, i) + folded.substring(i + 1));
        }
      }
    }
    return variants;
  }

  private static Optional<String> folded(Series column, int i) {
    return Optional.ofNullable(column.text(i))
        .map(text -> column.type() == Series.Type.TEXT ? fold(text) : text);
  }

  private static String fold(String text) {
    String plain = Normalizer.normalize(text, Normalizer.Form.NFKD).toLowerCase(Locale.ROOT);
    return DECORATION.matcher(plain).replaceAll("");
  }

  /** Of two rows, in this column: as seen, not counting one pair, and for numbers as possible. */
  private static double chanceOfAgreeing(Series column) {
    Map<Optional<String>, Integer> counts = new HashMap<>();
    double pairs = -1;
    for (int i = 0; i < column.size(); i++) {
      pairs += counts.merge(folded(column, i), 1, Integer::sum) - 1;
    }
    double seen = Math.max(pairs, 0) / (column.size() * (column.size() - 1.0) / 2);
    double[] sorted =
        IntStream.range(0, column.size())
            .mapToDouble(column::measure)
            .filter(Double::isFinite)
            .sorted()
            .toArray();
    double finest =
        IntStream.range(1, sorted.length)
            .mapToDouble(i -> sorted[i] - sorted[i - 1])
            .filter(gap -> gap > 0)
            .min()
            .orElse(0);
    return finest == 0
        ? seen
        : Math.max(
            seen,
            Math.min(
                1, finest / (2 * (sorted[3 * sorted.length / 4] - sorted[sorted.length / 4]))));
  }
}
