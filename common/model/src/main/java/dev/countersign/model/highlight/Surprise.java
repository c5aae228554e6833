package dev.countersign.model.highlight;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The one scale on which every trait of a row is scored: how many bits of surprise its value is,
 * given the other rows. One row that differs from n others is log2(n) bits. Zero is no surprise.
 */
final class Surprise {
  /** With fewer rows than this there are no "others". */
  static final int FEWEST_ROWS = 5;

  /** The gaps after a candidate gap from which the usual gap is estimated. */
  private static final int NEIGHBOURS = 20;

  /** Every sample has a largest value, so a gap counts only past odds of 16 to 1. */
  private static final double CHANCE_BITS = 4;

  private Surprise() {}

  /**
   * For categories. The rarest labels are surprising when the next rarest is far more common: 1
   * against 399 is, and the thin end of a long tail is not.
   */
  static double[] ofLabels(List<?> labels) {
    Map<@Nullable Object, Integer> counts = new HashMap<>();
    labels.forEach(label -> counts.merge(label, 1, Integer::sum));
    int[] ascending = counts.values().stream().mapToInt(count -> count).sorted().toArray();
    double best = 0;
    int rarest = 0;
    for (int i = 0, rare = 0; i + 1 < ascending.length; i++) {
      rare += ascending[i];
      double bits = odds(ascending[i + 1], rare);
      if (bits > best) {
        best = bits;
        rarest = ascending[i];
      }
    }
    double[] surprise = new double[labels.size()];
    for (int i = 0; i < surprise.length; i++) {
      surprise[i] = counts.getOrDefault(labels.get(i), 0) <= rarest ? best : 0;
    }
    return surprise;
  }

  /**
   * For numbers. The outermost values are surprising when the gap before them is far wider than the
   * gaps further in lead one to expect. NaN is passed over.
   *
   * @param smallestGap the narrowest gap that can be taken for usual
   */
  static double[] ofMeasures(double[] values, double smallestGap) {
    double[] surprise = new double[values.length];
    for (int sign : new int[] {1, -1}) {
      double[] sorted =
          Arrays.stream(values)
              .filter(Double::isFinite)
              .map(each -> sign * each)
              .sorted()
              .toArray();
      for (int outer = 1; outer == 1 || 4 * outer * outer <= sorted.length; outer++) {
        double bits = gap(sorted, outer, smallestGap);
        for (int i = 0; i < values.length && bits > 0; i++) {
          if (sign * values[i] <= sorted[outer - 1]) {
            surprise[i] = Math.max(surprise[i], bits);
          }
        }
      }
    }
    return surprise;
  }

  /** Amounts vary by factors, so their tails are judged on a logarithmic scale. */
  static double[] compressed(double[] values) {
    double[] sizes =
        Arrays.stream(values).map(Math::abs).filter(each -> each > 0).sorted().toArray();
    if (Arrays.stream(values).noneMatch(each -> each <= 0)) {
      return Arrays.stream(values).map(Math::log).toArray();
    }
    double unit = sizes.length == 0 ? 1 : sizes[sizes.length / 4];
    return Arrays.stream(values)
        .map(each -> Math.signum(each) * Math.log1p(Math.abs(each) / unit))
        .toArray();
  }

  /** Several rows that differ together share the surprise, and are soon no exception at all. */
  static double odds(int usual, int exceptions) {
    return log2(usual / ((double) exceptions * exceptions));
  }

  static double log2(double value) {
    return Math.log(value) / Math.log(2);
  }

  /**
   * In an exponential tail, the i-th gap from the end times i has the same mean for every i. The
   * chance that one such term is r times the sum of k others is (1 + r)^-k.
   */
  private static double gap(double[] sorted, int outer, double smallestGap) {
    int inner = sorted.length - outer;
    if (inner < FEWEST_ROWS - 1) {
      return 0;
    }
    int k = Math.min(NEIGHBOURS, Math.max(3, inner / 2));
    double usual = 0;
    for (int i = outer + 1; i <= outer + k; i++) {
      usual += i * (sorted[i] - sorted[i - 1]);
    }
    // Ties make gaps of zero, so values that come in steps are allowed one step.
    int steps = 0;
    for (int i = outer + 1; i < sorted.length; i++) {
      steps += sorted[i] > sorted[i - 1] ? 1 : 0;
    }
    double step = steps == 0 ? 0 : (sorted[sorted.length - 1] - sorted[outer]) / steps;
    usual = Math.max(usual, k * Math.max(step, smallestGap));
    double bits =
        k * log2(1 + outer * (sorted[outer] - sorted[outer - 1]) / usual)
            - CHANCE_BITS
            - 2 * log2(outer);
    // However wide the gap, the rows are little rarer than a label of their own would make them.
    double most = odds(inner, outer) + 2.0 / outer;
    return bits <= most ? bits : most + log2(1 + bits - most) / (4 * outer);
  }
}
