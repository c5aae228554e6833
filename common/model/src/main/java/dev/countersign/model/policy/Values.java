package dev.countersign.model.policy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * How a condition's values compare. They are BigInteger, BigDecimal, Boolean, String, Instant,
 * Duration, List, Map, {@link LenientText}, {@link Cells} and {@link Null}. Values of different
 * types are not unequal but {@link Unevaluable}, so that {@code !=} cannot approve by accident.
 */
final class Values {
  /** Wider than PostgreSQL's numeric, yet too narrow for 1e999999999 in JSON to fill the heap. */
  private static final int WIDEST_SCALE = 150_000;

  /** NULL from a row, and the word null in the condition. */
  enum Null {
    NULL,
    WRITTEN
  }

  private Values() {}

  static <T> T as(Class<T> type, Object value) {
    Object plain = plain(value);
    if (!type.isInstance(plain)) {
      throw new Unevaluable();
    }
    return type.cast(plain);
  }

  /** Only a comparison is lenient. Everything else takes the text as it is stored. */
  static Object plain(Object value) {
    return value instanceof LenientText lenient ? lenient.text() : value;
  }

  static BigDecimal decimal(String text) {
    try {
      BigDecimal number = new BigDecimal(text);
      if (Math.abs((long) number.scale()) > WIDEST_SCALE) {
        throw new Unevaluable();
      }
      return number;
    } catch (NumberFormatException notFinite) {
      throw new Unevaluable();
    }
  }

  static BigDecimal number(Object value) {
    return value instanceof BigInteger whole ? new BigDecimal(whole) : as(BigDecimal.class, value);
  }

  /** Reads PostgreSQL's form or RFC 3339. A date, or a time without a zone, is taken as UTC. */
  static Instant instant(Object value) {
    if (value instanceof Instant instant) {
      return instant;
    }
    String text = as(String.class, value).replace(' ', 'T');
    try {
      int time = text.indexOf('T');
      if (time < 0) {
        return LocalDate.parse(text).atStartOfDay().toInstant(ZoneOffset.UTC);
      }
      boolean zoned =
          text.endsWith("Z") || text.indexOf('+', time) > 0 || text.indexOf('-', time) > 0;
      return zoned
          ? OffsetDateTime.parse(text).toInstant()
          : LocalDateTime.parse(text).toInstant(ZoneOffset.UTC);
    } catch (DateTimeException e) {
      throw new Unevaluable();
    }
  }

  static int compare(Object left, Object right) {
    if (left instanceof Number) {
      return number(left).compareTo(number(right));
    }
    if (left instanceof Instant || right instanceof Instant) {
      return instant(left).compareTo(instant(right));
    }
    if (left instanceof Duration duration) {
      return duration.compareTo(as(Duration.class, right));
    }
    if (left instanceof Boolean flag) {
      return flag.compareTo(as(Boolean.class, right));
    }
    if (left instanceof LenientText || right instanceof LenientText) {
      return LenientText.compare(left, right);
    }
    return Arrays.compare(
        as(String.class, left).codePoints().toArray(),
        as(String.class, right).codePoints().toArray());
  }

  /** NULL equals NULL, and anything can be tested against the word null. */
  static boolean equal(Object left, Object right) {
    if (left == Null.WRITTEN
        || right == Null.WRITTEN
        || (left == Null.NULL && right == Null.NULL)) {
      return left instanceof Null && right instanceof Null;
    }
    if (left instanceof List<?> items) {
      List<?> others = as(List.class, right);
      boolean same = items.size() == others.size();
      for (int i = 0; same && i < items.size(); i++) {
        same = equal(items.get(i), others.get(i));
      }
      return same;
    }
    if (left instanceof Map<?, ?> fields) {
      Map<?, ?> others = as(Map.class, right);
      return fields.keySet().equals(others.keySet())
          && fields.entrySet().stream()
              .allMatch(field -> equal(field.getValue(), member(others, field.getKey())));
    }
    return compare(left, right) == 0;
  }

  /** A row's column, a map's value or a list's item. */
  static Object member(Object container, Object key) {
    if (container instanceof Cells cells) {
      return cells.get(as(String.class, key));
    }
    if (container instanceof List<?> items) {
      BigInteger index = as(BigInteger.class, key);
      if (index.signum() < 0 || index.compareTo(BigInteger.valueOf(items.size())) >= 0) {
        throw new Unevaluable();
      }
      return items.get(index.intValue());
    }
    Object value = as(Map.class, container).get(plain(key));
    if (value == null) {
      throw new Unevaluable();
    }
    return value;
  }

  /** Whether a map has the key, or a row has a value other than NULL in the column. */
  static boolean has(Object container, String field) {
    return container instanceof Cells cells
        ? cells.get(field) != Null.NULL
        : as(Map.class, container).containsKey(field);
  }

  /** A list's items or a map's keys. */
  static Iterable<?> items(Object container) {
    return container instanceof Map<?, ?> map ? map.keySet() : as(List.class, container);
  }

  static boolean isIn(Object wanted, Object container) {
    boolean doubt = false;
    for (Object item : items(container)) {
      try {
        if (equal(wanted, item)) {
          return true;
        }
      } catch (Unevaluable e) {
        doubt = true;
      }
    }
    if (doubt) {
      throw new Unevaluable();
    }
    return false;
  }
}
