package dev.countersign.guard.analysis;

import dev.countersign.guard.syntax.ColumnLabels;
import dev.countersign.guard.syntax.Node;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Recognises expressions that give the transaction's time, and leave the agent no choice of it. */
final class ClockReadings {
  private static final Set<String> INSTANTS =
      Set.of("now", "transaction_timestamp", "current_timestamp", "localtimestamp");
  private static final Set<String> PARTS = Set.of("current_date", "current_time", "localtime");
  private static final Set<String> CONVERSIONS = Set.of("date", "date_trunc", "timezone");
  private static final Set<String> TIME_TYPES =
      Set.of("date", "time", "timetz", "timestamp", "timestamptz");
  private static final Set<String> SPAN_TYPES = Set.of("interval", "int2", "int4");

  /** Text that a date or time type reads as the present. */
  private static final Pattern PRESENT =
      Pattern.compile("\\s*(now|today|tomorrow|yesterday)\\s*", Pattern.CASE_INSENSITIVE);

  private ClockReadings() {}

  /**
   * The node that reads the clock, if the value is that reading and at most shifted by a constant,
   * truncated, or put in another zone or time type. It is never a number.
   */
  static Optional<Node> reading(Node value) {
    if (isCall(value, INSTANTS) || isCall(value, PARTS) || isPresent(value)) {
      return Optional.of(value);
    }
    if (value.is("TypeCast") && isTimeType(value.get("typeName"))) {
      return reading(value.get("arg"));
    }
    if (isCall(value, CONVERSIONS)) {
      return readingAmong(value.list("args"));
    }
    Node left = value.get("lexpr");
    Node right = value.get("rexpr");
    if (isOperator(value, "+")) {
      return readingAmong(List.of(left, right));
    }
    // A date less another date is a number.
    return isOperator(value, "-") && isFixed(right) && (isCall(left, INSTANTS) || isSpan(right))
        ? reading(left)
        : Optional.empty();
  }

  static boolean isPresent(Node value) {
    return value.is("A_Const") && PRESENT.matcher(value.get("sval").text("sval")).matches();
  }

  static boolean isTimeType(Node typeName) {
    return TIME_TYPES.contains(lastName(typeName));
  }

  private static Optional<Node> readingAmong(List<Node> operands) {
    List<Node> others = operands.stream().filter(operand -> !isFixed(operand)).toList();
    return others.size() == 1 ? reading(others.get(0)) : Optional.empty();
  }

  private static boolean isFixed(Node value) {
    if (value.is("TypeCast") || value.is("NamedArgExpr")) {
      return isFixed(value.get("arg"));
    }
    if (isOperator(value, "*")) {
      return isFixed(value.get("lexpr")) && isFixed(value.get("rexpr"));
    }
    return isCall(value, Set.of("make_interval"))
        ? value.list("args").stream().allMatch(ClockReadings::isFixed)
        : value.is("ParamRef") || (value.is("A_Const") && !isPresent(value));
  }

  /** Whether a fixed value is a number or an interval, whatever stands beside it. */
  private static boolean isSpan(Node fixed) {
    return fixed.is("TypeCast")
        ? SPAN_TYPES.contains(lastName(fixed.get("typeName")))
        : fixed.has("ival") || fixed.is("A_Expr") || fixed.is("FuncCall");
  }

  private static boolean isCall(Node value, Set<String> names) {
    return (value.is("FuncCall") || value.is("SQLValueFunction"))
        && names.contains(ColumnLabels.of(value));
  }

  private static boolean isOperator(Node value, String operator) {
    return value.is("A_Expr")
        && value.text("kind").equals("AEXPR_OP")
        && value.names("name").equals(List.of(operator));
  }

  private static String lastName(Node typeName) {
    List<String> parts = typeName.names("names");
    return parts.get(parts.size() - 1);
  }
}
