package dev.countersign.cli.bench;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One measured number, with the bound that it is meant to keep, if it has one. */
@JsonInclude(JsonInclude.Include.NON_NULL)
record Figure(
    String name, double value, String unit, @Nullable Double atLeast, @Nullable Double atMost) {
  static Figure of(String name, double value, String unit) {
    return new Figure(name, value, unit, null, null);
  }

  Figure atLeast(double bound) {
    return new Figure(name, value, unit, bound, null);
  }

  Figure atMost(double bound) {
    return new Figure(name, value, unit, null, bound);
  }

  List<String> cells() {
    String target =
        atLeast != null
            ? "target " + text(atLeast) + " or more: " + (value >= atLeast ? "met" : "MISSED")
            : atMost != null
                ? "target " + text(atMost) + " or less: " + (value <= atMost ? "met" : "MISSED")
                : "";
    return List.of(name, text(value) + " " + unit, target);
  }

  private static String text(double number) {
    return String.format(
        Locale.ROOT,
        number >= 100 ? "%,.0f" : number >= 10 ? "%.1f" : number >= 1 ? "%.2f" : "%.3f",
        number);
  }

  static double median(double... values) {
    double[] sorted = values.clone();
    Arrays.sort(sorted);
    return sorted[sorted.length / 2];
  }
}
