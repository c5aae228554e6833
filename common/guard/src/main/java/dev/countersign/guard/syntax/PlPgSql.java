package dev.countersign.guard.syntax;

import dev.countersign.model.Refusal;
import dev.countersign.model.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Parses PL/pgSQL with PostgreSQL's own grammar. The result is a {@code PLpgSQL_function} node,
 * whose {@code action} is the outer block and whose {@code datums} are the variables, by number.
 * The SQL in it is text, in {@code PLpgSQL_expr} nodes, which {@link #sql} parses.
 */
public final class PlPgSql {
  /** The first of PostgreSQL's RawParseMode values for an expression, and for an assignment. */
  private static final int EXPRESSION = 2;

  private static final int ASSIGNMENT = 3;

  private static final List<String> AFTER_TYPE =
      List.of(";", ":", "=", "default", "not", "collate");
  private static final List<String> TYPES_TO_KEEP =
      List.of("alias", "cursor", "scroll", "no", "refcursor", "record");

  private final Parser parser;

  public PlPgSql(Parser parser) {
    this.parser = parser;
  }

  /** A trigger function, from its body. Empty if it cannot be parsed. */
  public Optional<Node> trigger(String body) {
    return function("FUNCTION f() RETURNS trigger", body);
  }

  /**
   * Any function or procedure. Empty if it cannot be parsed.
   *
   * @param header what follows CREATE, such as {@code FUNCTION f(id int) RETURNS text}
   */
  public Optional<Node> function(String header, String body) {
    try {
      return Optional.of(
          parser.parseFunction(
              "CREATE %s LANGUAGE plpgsql AS %s"
                  .formatted(header, Sql.literal(withBuiltInTypes(body)))));
    } catch (Refusal unparseable) {
      return Optional.empty();
    }
  }

  /**
   * The tree of a {@code PLpgSQL_expr}. An expression becomes {@code SELECT expression}, and an
   * assignment {@code SELECT target, value}. Throws a {@link Refusal} if it cannot be parsed.
   */
  public Node sql(Node expression) {
    String text = expression.text("query");
    int mode = expression.number("parseMode");
    if (mode >= ASSIGNMENT) {
      text = asTargetAndValue(text);
    }
    return parser.parse(mode >= EXPRESSION ? "SELECT " + text : text).get(0);
  }

  /** The value that a {@code PLpgSQL_expr} computes or assigns. */
  public Node value(Node expression) {
    List<Node> targets = sql(expression).list("targetList");
    return targets.get(targets.size() - 1).get("val");
  }

  private static String asTargetAndValue(String assignment) {
    int depth = 0;
    for (Token token : Lexer.tokens(assignment)) {
      depth += token.is(assignment, "[") ? 1 : token.is(assignment, "]") ? -1 : 0;
      if (depth == 0 && token.is(assignment, "=")) {
        int start = token.start() - (assignment.charAt(token.start() - 1) == ':' ? 1 : 0);
        return assignment.substring(0, start) + ", " + assignment.substring(token.end());
      }
    }
    return assignment;
  }

  /**
   * The parser has no catalog, so it takes an enum for a record and {@code t%ROWTYPE} for a scalar,
   * and then refuses ordinary uses of both. This declares each variable as a record if the body
   * names a field of it, and otherwise as text.
   */
  private static String withBuiltInTypes(String body) {
    List<Token> tokens = Lexer.tokens(body);
    Set<String> withFields = new HashSet<>();
    for (int i = 1; i < tokens.size(); i++) {
      if (tokens.get(i).is(body, ".")) {
        withFields.add(name(tokens.get(i - 1), body));
      }
    }
    SqlText text = new SqlText(body, tokens);
    boolean declaring = false;
    for (int i = 0; i < tokens.size(); i++) {
      declaring = text.is(i, "declare") || (declaring && !text.is(i, "begin"));
      boolean startsDeclaration =
          declaring && !text.is(i, "declare") && (text.is(i - 1, "declare") || text.is(i - 1, ";"));
      int first = i + (text.is(i + 1, "constant") ? 2 : 1);
      if (startsDeclaration && first < tokens.size() && !isAny(text, first, TYPES_TO_KEEP)) {
        int last =
            Stream.iterate(first, at -> at + 1)
                .filter(at -> at + 1 >= tokens.size() || isAny(text, at + 1, AFTER_TYPE))
                .findFirst()
                .orElseThrow();
        text.replace(
            first, last, withFields.contains(name(tokens.get(i), body)) ? "record" : "text");
      }
    }
    return text.edited();
  }

  private static boolean isAny(SqlText text, int index, List<String> words) {
    return words.stream().anyMatch(word -> text.is(index, word));
  }

  private static String name(Token token, String body) {
    return token.in(body).replace("\"", "").toLowerCase(Locale.ROOT);
  }
}
