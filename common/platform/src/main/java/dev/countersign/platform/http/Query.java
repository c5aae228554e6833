package dev.countersign.platform.http;

import dev.countersign.model.Coded;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.core.UriInfo;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a request's query parameters. An empty one counts as absent, and a bad one is a 400. */
public final class Query {
  private final MultivaluedMap<String, String> parameters;

  public Query(UriInfo uri) {
    try {
      parameters = uri.getQueryParameters();
    } catch (IllegalArgumentException e) {
      throw invalid("query string", "percent-encoded");
    }
  }

  public @Nullable String text(String name) {
    String value = parameters.getFirst(name);
    if (value != null && value.indexOf('\0') >= 0) {
      throw invalid(name, "text without a NUL character");
    }
    return value == null || value.isEmpty() ? null : value;
  }

  public int number(String name, int absent, int least, int most) {
    String expected = "a whole number from " + least + " to " + most;
    Integer value = parsed(name, Integer::valueOf, expected);
    if (value != null && (value < least || value > most)) {
      throw invalid(name, expected);
    }
    return value == null ? absent : value;
  }

  public @Nullable Boolean flag(String name) {
    String text = text(name);
    return switch (text == null ? "" : text.toLowerCase(Locale.ROOT)) {
      case "" -> null;
      case "true", "1" -> true;
      case "false", "0" -> false;
      default -> throw invalid(name, "true or false");
    };
  }

  /** A time with its zone, or a date, which starts at midnight UTC. */
  public @Nullable Instant time(String name) {
    return parsed(name, Query::parseTime, "a time such as 2027-01-02T10:00:00Z");
  }

  /** Throws {@link IllegalArgumentException} or {@link DateTimeParseException}. */
  public static Instant parseTime(String text) {
    // An unencoded plus sign arrives as a space.
    Instant time =
        text.contains("T")
            ? OffsetDateTime.parse(text.replace(' ', '+')).toInstant()
            : LocalDate.parse(text).atStartOfDay().toInstant(ZoneOffset.UTC);
    if (!Character.isDigit(text.charAt(0))) {
      throw new IllegalArgumentException("the year is out of range");
    }
    return time;
  }

  /** The parameters whose names have this prefix, without it. Here an empty value is a value. */
  public Map<String, String> startingWith(String prefix) {
    Map<String, String> found = new LinkedHashMap<>();
    parameters.forEach(
        (name, values) -> {
          if (name.startsWith(prefix)) {
            if (values.size() > 1 || name.indexOf('\0') >= 0) {
              throw invalid(prefix + " parameters", "given once each");
            }
            found.put(name.substring(prefix.length()), Objects.requireNonNullElse(text(name), ""));
          }
        });
    return found;
  }

  public <E extends Enum<E> & Coded> @Nullable E choice(String name, Class<E> type) {
    return parsed(
        name,
        text -> Coded.find(type, text).orElseThrow(IllegalArgumentException::new),
        "one of "
            + Arrays.stream(type.getEnumConstants())
                .map(each -> each.code())
                .collect(Collectors.joining(", ")));
  }

  /**
   * {@code parser} throws {@link IllegalArgumentException} for text that is not {@code expected}.
   */
  public <T> @Nullable T parsed(String name, Function<String, T> parser, String expected) {
    String text = text(name);
    try {
      return text == null ? null : parser.apply(text);
    } catch (IllegalArgumentException | DateTimeParseException e) {
      throw invalid(name, expected);
    }
  }

  public static Refusal invalid(String name, String expected) {
    return new Refusal(
        Reason.INVALID_REQUEST,
        "The " + name + " in the URL must be " + expected + ".",
        "Correct it and send the request again.");
  }
}
