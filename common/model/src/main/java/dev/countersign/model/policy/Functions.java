package dev.countersign.model.policy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** CEL's operators and functions, by the names that its parser gives them, on exact numbers. */
final class Functions {
  static final Map<String, UnaryOperator<Object>> UNARY =
      Map.ofEntries(
          Map.entry("!_", a -> !Values.as(Boolean.class, a)),
          Map.entry(
              "-_",
              a -> a instanceof Duration time ? time.negated() : subtract(BigInteger.ZERO, a)),
          Map.entry("size", a -> BigInteger.valueOf(size(a))),
          Map.entry("int", a -> toNumber(a).toBigInteger()),
          Map.entry("double", Functions::toNumber),
          Map.entry("string", Functions::toText),
          Map.entry("timestamp", Values::instant),
          Map.entry("duration", a -> duration(text(a))),
          Map.entry("lowerAscii", a -> shift(text(a), 'A', 'a')),
          Map.entry("upperAscii", a -> shift(text(a), 'a', 'A')),
          Map.entry("trim", a -> text(a).strip()),
          Map.entry("dyn", a -> a));

  static final Map<String, BinaryOperator<Object>> BINARY =
      Map.ofEntries(
          Map.entry("_==_", Values::equal),
          Map.entry("_!=_", (a, b) -> !Values.equal(a, b)),
          Map.entry("_<_", (a, b) -> Values.compare(a, b) < 0),
          Map.entry("_<=_", (a, b) -> Values.compare(a, b) <= 0),
          Map.entry("_>_", (a, b) -> Values.compare(a, b) > 0),
          Map.entry("_>=_", (a, b) -> Values.compare(a, b) >= 0),
          Map.entry("_+_", Functions::add),
          Map.entry("_-_", Functions::subtract),
          Map.entry("_*_", (a, b) -> arithmetic(a, b, BigDecimal::multiply)),
          Map.entry("_/_", Functions::divide),
          Map.entry("_%_", (a, b) -> arithmetic(a, b, BigDecimal::remainder)),
          Map.entry("_[_]", Values::member),
          Map.entry("@in", Values::isIn),
          Map.entry("contains", (a, b) -> text(a).contains(text(b))),
          Map.entry("startsWith", (a, b) -> text(a).startsWith(text(b))),
          Map.entry("endsWith", (a, b) -> text(a).endsWith(text(b))));

  private static final Pattern DURATION_PART =
      Pattern.compile("\\G(\\d{1,18}(?:\\.\\d{1,18})?)(h|ms|m|s|us|ns)");
  private static final Map<String, Long> NANOS =
      Map.of(
          "h",
          3_600_000_000_000L,
          "m",
          60_000_000_000L,
          "s",
          1_000_000_000L,
          "ms",
          1_000_000L,
          "us",
          1000L,
          "ns",
          1L);
  private static final int SPARE_DIGITS = 100;
  private static final int LETTERS = 26;

  private Functions() {}

  /** Pays for a call before it is made. Most functions pass over each operand once. */
  static void pay(String function, List<Object> operands, CostLimit cost) {
    Object first = Values.plain(operands.get(0));
    Object last = Values.plain(operands.get(operands.size() - 1));
    if (function.equals("_[_]")) {
      cost.spendOn(last);
    } else if (function.equals("size") && !(first instanceof String)) {
      cost.spend(1);
    } else if (function.equals("_+_") && first instanceof List<?> items) {
      // What map and filter do for each item: the list so far is copied, but not read.
      cost.spend(items.size() / 16 + cost.spendOn(last));
    } else if (function.equals("@in") || function.equals("contains")) {
      cost.spend(cost.spendOn(first) * cost.spendOn(last) / 16);
    } else if (first instanceof String text && List.of("int", "double").contains(function)) {
      cost.spendOnDigits(text.length());
    } else {
      operands.forEach(cost::spendOn);
    }
  }

  static String text(Object value) {
    return Values.as(String.class, value);
  }

  private static int size(Object value) {
    if (Values.plain(value) instanceof String text) {
      return text.codePointCount(0, text.length());
    }
    return value instanceof Map<?, ?> map ? map.size() : Values.as(List.class, value).size();
  }

  private static BigDecimal toNumber(Object value) {
    if (value instanceof Instant instant) {
      return BigDecimal.valueOf(instant.getEpochSecond());
    }
    return Values.plain(value) instanceof String text ? Values.decimal(text) : Values.number(value);
  }

  private static String toText(Object value) {
    return Values.plain(value) instanceof String
            || value instanceof Boolean
            || value instanceof Instant
        ? Values.plain(value).toString()
        : Values.number(value).toPlainString();
  }

  private static String shift(String text, char from, char to) {
    StringBuilder shifted = new StringBuilder();
    text.chars()
        .forEach(c -> shifted.append((char) (c >= from && c < from + LETTERS ? c - from + to : c)));
    return shifted.toString();
  }

  private static Duration duration(String text) {
    String unsigned = text.startsWith("-") ? text.substring(1) : text;
    Matcher part = DURATION_PART.matcher(unsigned);
    BigDecimal nanos = BigDecimal.ZERO;
    int end = -1;
    while (part.find()) {
      nanos =
          nanos.add(
              new BigDecimal(part.group(1))
                  .multiply(BigDecimal.valueOf(NANOS.getOrDefault(part.group(2), 1L))));
      end = part.end();
    }
    if (end != unsigned.length() || nanos.toBigInteger().bitLength() >= Long.SIZE) {
      throw new Unevaluable();
    }
    return Duration.ofNanos(text.startsWith("-") ? -nanos.longValue() : nanos.longValue());
  }

  private static Object add(Object left, Object right) {
    if (Values.plain(left) instanceof String start) {
      return start + text(right);
    }
    if (left instanceof List<?> items) {
      List<?> more = Values.as(List.class, right);
      List<Object> joined = new ArrayList<>(items);
      joined.addAll(more);
      return joined;
    }
    if (left instanceof Duration && right instanceof Instant) {
      return add(right, left);
    }
    if (right instanceof Duration span) {
      try {
        return left instanceof Instant time
            ? time.plus(span)
            : Values.as(Duration.class, left).plus(span);
      } catch (ArithmeticException | DateTimeException e) {
        throw new Unevaluable();
      }
    }
    return arithmetic(left, right, BigDecimal::add);
  }

  private static Object subtract(Object left, Object right) {
    if (right instanceof Instant time) {
      return Duration.between(time, Values.as(Instant.class, left));
    }
    return right instanceof Duration span
        ? add(left, span.negated())
        : arithmetic(left, right, BigDecimal::subtract);
  }

  /** Whole numbers truncate, as in CEL and SQL. Others get far more digits than they brought. */
  private static Object divide(Object left, Object right) {
    return arithmetic(
        left,
        right,
        (a, b) -> a.divide(b, new MathContext(a.precision() + b.precision() + SPARE_DIGITS)));
  }

  private static Object arithmetic(
      Object left, Object right, BinaryOperator<BigDecimal> operation) {
    try {
      BigDecimal result = operation.apply(Values.number(left), Values.number(right));
      return left instanceof BigInteger && right instanceof BigInteger
          ? result.toBigInteger()
          : result;
    } catch (ArithmeticException e) {
      throw new Unevaluable();
    }
  }
}
