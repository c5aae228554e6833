package dev.countersign.platform.settings;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as operators write them: 500ms, 5s, 1h30m, 7d. */
public final class Durations {
  private static final Pattern PART = Pattern.compile("\\G(\\d{1,9}) ?(ms|s|min|m|h|d) ?");
  private static final Duration LONGEST = Duration.ofDays(3650);
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "ms", ChronoUnit.MILLIS,
          "s", ChronoUnit.SECONDS,
          "m", ChronoUnit.MINUTES,
          "min", ChronoUnit.MINUTES,
          "h", ChronoUnit.HOURS,
          "d", ChronoUnit.DAYS);

  private Durations() {}

  /** Throws {@link IllegalArgumentException}, with a message for the user. */
  public static Duration parse(String text) {
    if (text.equals("0")) {
      return Duration.ZERO;
    }
    Matcher part = PART.matcher(text);
    Duration total = Duration.ZERO;
    int end = -1;
    while (part.find() && total.compareTo(LONGEST) <= 0) {
      total =
          total.plus(
              Long.parseLong(part.group(1)), Objects.requireNonNull(UNITS.get(part.group(2))));
      end = part.end();
    }
    if (end != text.length() || total.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' must be a whole number with a unit, such as 500ms, 5s, 10m, 24h or 7d, up to ten years");
    }
    return total;
  }
}
