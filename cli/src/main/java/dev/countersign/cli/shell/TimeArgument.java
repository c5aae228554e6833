package dev.countersign.cli.shell;

import dev.countersign.platform.settings.Durations;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;

/**
 * Reads a TIME argument. One without a zone is in UTC, as every time that Countersign prints is.
 */
public final class TimeArgument {
  private TimeArgument() {}

  /**
   * Takes ISO 8601, PostgreSQL's own form, a date, or an age such as {@code 2h}. Throws {@link
   * IllegalArgumentException} with a message for the user.
   */
  public static Instant parse(String text, Clock clock) {
    String iso = text.strip().replaceFirst("^(\\d{4}-\\d\\d-\\d\\d) ", "$1T");
    try {
      if (iso.matches("\\d{4}-\\d\\d-\\d\\d")) {
        return LocalDate.parse(iso).atStartOfDay().toInstant(ZoneOffset.UTC);
      } else if (iso.matches(".*T[\\d:.]+")) {
        return LocalDateTime.parse(iso).toInstant(ZoneOffset.UTC);
      } else if (iso.contains("T")) {
        return OffsetDateTime.parse(iso.replaceFirst("([+-]\\d\\d)(\\d\\d)$", "$1:$2")).toInstant();
      }
      return clock.instant().minus(Durations.parse(iso));
    } catch (DateTimeParseException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not a time; write 2027-01-31T09:00:00Z, 2027-01-31, or an age such as 2h",
          e);
    }
  }
}
