package dev.countersign.guard.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The text that an expression builds, as far as its source tells. {@code 'Order ' || id} and {@code
 * format('Order %s', id)} are both the literal "Order " and then a gap.
 */
public final class TextTemplate {
  private static final Pattern FORMAT_SPECIFIER =
      Pattern.compile("%%|%(?:(\\d{1,4})\\$)?-?\\d*+([sIL])");

  /** A piece of the text. */
  public sealed interface Part {}

  /** Text that the source spells out. */
  public record Literal(String text) implements Part {}

  /** A place for a value that is known only at run time. */
  public record Gap(Node value, Quoting quoting) implements Part {}

  /** How a gap's value is written into the text. */
  public enum Quoting {
    NONE,
    IDENTIFIER,
    LITERAL
  }

  private TextTemplate() {}

  public static List<Part> of(Node expression) {
    if (expression.is("A_Const") && expression.has("sval")) {
      return List.of(new Literal(expression.get("sval").text("sval")));
    }
    if (expression.is("A_Expr") && expression.names("name").equals(List.of("||"))) {
      return joined(List.of(expression.get("lexpr"), expression.get("rexpr")));
    }
    List<Node> arguments = expression.list("args");
    return switch (expression.is("FuncCall") ? ColumnLabels.of(expression) : "") {
      case "concat" -> joined(arguments);
      case "format" -> formatted(expression, arguments);
      case "quote_ident" -> List.of(new Gap(expression, Quoting.IDENTIFIER));
      case "quote_literal", "quote_nullable" -> List.of(new Gap(expression, Quoting.LITERAL));
      default -> List.of(new Gap(expression, Quoting.NONE));
    };
  }

  private static List<Part> joined(List<Node> expressions) {
    return expressions.stream().flatMap(each -> of(each).stream()).toList();
  }

  private static List<Part> formatted(Node call, List<Node> arguments) {
    if (arguments.isEmpty() || !arguments.get(0).has("sval")) {
      return List.of(new Gap(call, Quoting.NONE));
    }
    String format = arguments.get(0).get("sval").text("sval");
    List<Part> parts = new ArrayList<>();
    int from = 0;
    int position = 0;
    for (Matcher specifier = FORMAT_SPECIFIER.matcher(format); specifier.find(); ) {
      parts.add(new Literal(format.substring(from, specifier.start())));
      from = specifier.end();
      if (specifier.group(2) == null) {
        parts.add(new Literal("%"));
        continue;
      }
      position = specifier.group(1) == null ? position + 1 : Integer.parseInt(specifier.group(1));
      parts.add(
          new Gap(
              position < arguments.size() ? arguments.get(position) : call,
              switch (specifier.group(2)) {
                case "I" -> Quoting.IDENTIFIER;
                case "L" -> Quoting.LITERAL;
                default -> Quoting.NONE;
              }));
    }
    parts.add(new Literal(format.substring(from)));
    return parts;
  }
}
