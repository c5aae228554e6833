package dev.countersign.model.binding;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Relates a time in a row to the transaction that wrote it. */
final class Times {
  private static final String CLOCK =
      "(\\d\\d):(\\d\\d):(\\d\\d)(?:\\.(\\d{1,6}))?(Z|[+-]\\d\\d(?::?\\d\\d)?)?";
  static final Pattern STAMP = Pattern.compile("(\\d{4})-(\\d\\d)-(\\d\\d)[ T]" + CLOCK);
  static final Pattern OF_DAY = Pattern.compile(CLOCK);
  private static final Pattern EPOCH = Pattern.compile("\\d{10,16}(?:\\.\\d{1,9})?");

  private static final long SECOND = 1_000_000;
  private static final long QUARTER_HOUR = 900 * SECOND;
  private static final long[] ROUND_OFFSETS = {3600 * SECOND, 60 * SECOND, 10 * SECOND};

  /** A time in microseconds, and how far it may have been rounded. */
  private record Reading(long micros, long precision) {}

  private Times() {}

  /**
   * A timestamp's offset from the transaction, in seconds; null if the text is not one. It is zero
   * within the transaction. A clock read later than {@code now()}, or a rounded one, leaves the
   * offset uncertain, so the roundest one that fits is taken.
   */
  static @Nullable Long offset(String text, SessionFacts session) {
    Reading time = stamp(text);
    if (time == null) {
      return null;
    }
    long fromStart = time.micros() - session.beganMicros();
    if (fromStart % SECOND == 0) {
      return fromStart / SECOND;
    }
    long most = fromStart + time.precision();
    long least = time.micros() - session.endedMicros() - time.precision();
    if (least <= 0 && most >= 0) {
      return 0L;
    }
    for (long unit : ROUND_OFFSETS) {
      long round = Math.floorDiv(most, unit) * unit;
      if (round >= least) {
        return round / SECOND;
      }
    }
    return Math.floorDiv(fromStart + SECOND / 2, SECOND);
  }

  /**
   * Whether the text is a time of day, in any zone, or a count since 1970, that lies within the
   * transaction.
   */
  static boolean isClockReading(String text, SessionFacts session) {
    Matcher ofDay = OF_DAY.matcher(text);
    if (ofDay.matches()) {
      Reading time = clock(ofDay, 1, 0);
      long late =
          Math.floorMod(time.micros() + time.precision() - session.beganMicros(), QUARTER_HOUR);
      return late <= session.endedMicros() - session.beganMicros() + 2 * time.precision();
    }
    if (!EPOCH.matcher(text).matches()) {
      return false;
    }
    for (long unit = SECOND; unit > 0; unit /= 1000) {
      double micros = new BigDecimal(text).doubleValue() * unit;
      if (micros >= session.beganMicros() - unit && micros <= session.endedMicros() + unit) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether the text may be a reading of the clock that two runs in quick succession would share.
   */
  static boolean isCoarse(String text, SessionFacts session) {
    Reading time = stamp(text);
    if (time != null) {
      return time.precision() > SECOND / 1000;
    }
    String month =
        YearMonth.from(
                Instant.EPOCH
                    .plus(session.beganMicros(), ChronoUnit.MICROS)
                    .atOffset(ZoneOffset.UTC))
            .toString();
    if (text.contains(month.replace("-", "")) && text.length() >= "YYYYMMDDHHMMSS".length()) {
      return true;
    }
    int point = text.indexOf('.');
    return isClockReading(text, session)
        && (point < 0 ? text.length() < 13 || text.contains(":") : text.length() - point < 4);
  }

  private static @Nullable Reading stamp(String text) {
    Matcher stamp = STAMP.matcher(text);
    if (!stamp.matches()) {
      return null;
    }
    try {
      long midnight =
          LocalDateTime.of(number(stamp, 1), number(stamp, 2), number(stamp, 3), 0, 0)
              .toEpochSecond(ZoneOffset.UTC);
      return clock(stamp, 4, midnight);
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static Reading clock(Matcher time, int first, long midnight) {
    String fraction = Objects.requireNonNullElse(time.group(first + 3), "");
    String zone = Objects.requireNonNullElse(time.group(first + 4), "Z").replace(":", "");
    long zoneSeconds =
        zone.equals("Z")
            ? 0
            : (zone.startsWith("-") ? -1 : 1)
                * (Integer.parseInt(zone, 1, 3, 10) * 3600L
                    + (zone.length() > 3 ? Integer.parseInt(zone, 3, 5, 10) * 60L : 0));
    long seconds =
        midnight
            + number(time, first) * 3600L
            + number(time, first + 1) * 60L
            + number(time, first + 2)
            - zoneSeconds;
    long precision = (long) Math.pow(10, 6 - fraction.length());
    return new Reading(
        seconds * SECOND + (fraction.isEmpty() ? 0 : Long.parseLong(fraction) * precision),
        precision);
  }

  private static int number(Matcher found, int group) {
    return Integer.parseInt(found.group(group));
  }
}
