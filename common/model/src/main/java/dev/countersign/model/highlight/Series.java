package dev.countersign.model.highlight;

import dev.countersign.model.Row;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The values of one column, or of one field inside JSON, across some rows. */
public final class Series {
  /** How the values can be compared. */
  public enum Type {
    AMOUNT,
    TIME,
    TEXT,
    /** Only for equality. */
    LABEL
  }

  /** Enough for any amount. A longer number would make sums slow, so it is read as text. */
  private static final int LONGEST_NUMBER = 400;

  private static final int LONGEST_QUOTED = 40;
  private static final double SECONDS_IN_A_DAY = 86_400;
  private static final Pattern NUMBER =
      Pattern.compile("-?\\d++(?:\\.\\d++)?(?:[eE][+-]?\\d{1,2})?");
  private static final Pattern DATE_TIME =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d:\\d\\d)|$)");

  private final Type type;
  private final List<@Nullable String> texts;
  private final @Nullable BigDecimal[] numbers;
  private final @Nullable LocalDateTime[] times;

  public Series(List<@Nullable String> texts, Type type) {
    this.type = type;
    this.texts = texts;
    numbers = new BigDecimal[texts.size()];
    times = new LocalDateTime[texts.size()];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = type == Type.AMOUNT ? parseNumber(texts.get(i)) : null;
      times[i] = type == Type.TIME ? parseTime(texts.get(i)) : null;
    }
  }

  /** A row that lacks the column counts as NULL. */
  public static Series of(List<Row> rows, String column, Type type) {
    return new Series(
        rows.stream()
            .<@Nullable String>map(row -> row.has(column) ? row.get(column) : null)
            .toList(),
        type);
  }

  /** For values that have no declared type: the type that most of them have. */
  static Type guessType(List<@Nullable String> texts) {
    long given = texts.stream().filter(Objects::nonNull).count();
    if (2 * texts.stream().filter(text -> parseNumber(text) != null).count() > given) {
      return Type.AMOUNT;
    }
    return 2 * texts.stream().filter(text -> parseTime(text) != null).count() > given
        ? Type.TIME
        : Type.TEXT;
  }

  public int size() {
    return texts.size();
  }

  public Type type() {
    return type;
  }

  public @Nullable String text(int i) {
    return texts.get(i);
  }

  public @Nullable BigDecimal number(int i) {
    return numbers[i];
  }

  @Nullable LocalDateTime time(int i) {
    return times[i];
  }

  boolean isOrdered() {
    return type == Type.AMOUNT || type == Type.TIME;
  }

  /** An amount, or a time in days. NaN for anything else. */
  public double measure(int i) {
    BigDecimal number = numbers[i];
    LocalDateTime time = times[i];
    if (time != null) {
      return time.toEpochSecond(ZoneOffset.UTC) / SECONDS_IN_A_DAY;
    }
    return number == null ? Double.NaN : number.doubleValue();
  }

  public boolean isMasked() {
    return texts.stream().anyMatch(Row.MASKED::equals);
  }

  /** Exact, and like SQL's it passes over NULL. Null unless every value is a finite amount. */
  public @Nullable BigDecimal sum() {
    BigDecimal sum = BigDecimal.ZERO;
    for (int i = 0; i < numbers.length; i++) {
      BigDecimal number = numbers[i];
      if (number != null) {
        sum = sum.add(number);
      } else if (texts.get(i) != null) {
        return null;
      }
    }
    return type == Type.AMOUNT ? sum : null;
  }

  /** One value, as it stands in a sentence. */
  public String show(int i) {
    String text = texts.get(i);
    boolean bare = numbers[i] != null || times[i] != null;
    return text != null && bare && text.length() <= LONGEST_QUOTED ? text : quoted(text);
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

  private static @Nullable BigDecimal parseNumber(@Nullable String text) {
    return text != null && text.length() <= LONGEST_NUMBER && NUMBER.matcher(text).matches()
        ? new BigDecimal(text)
        : null;
  }

  private static @Nullable LocalDateTime parseTime(@Nullable String text) {
    Matcher parts = DATE_TIME.matcher(Objects.requireNonNullElse(text, ""));
    try {
      return parts.lookingAt()
          ? LocalDateTime.parse(
              parts.group(1) + "T" + Objects.requireNonNullElse(parts.group(2), "00:00"))
          : null;
    } catch (DateTimeParseException e) {
      return null;
    }
  }
}
