package dev.countersign.guard.syntax;

import dev.countersign.guard.syntax.Token.Kind;
import dev.countersign.model.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Splits a saved script into statements. It does not load the parser, so a client may use it. */
public final class SqlScript {
  private static final Set<String> OPENINGS =
      Set.of("begin", "begin work", "begin transaction", "start transaction");
  private static final Pattern CLOSING = Pattern.compile("(commit|end)( work| transaction)?");
  private static final Pattern CONTROL =
      Pattern.compile(
          "(begin|start|commit|end|rollback|abort|savepoint|release)\\b.*", Pattern.DOTALL);

  private SqlScript() {}

  /**
   * The statements, without their semicolons and without a BEGIN and COMMIT around them all. Throws
   * a {@link Failure} that names the line if the script cannot be one proposal.
   */
  public static List<String> statements(String script) {
    List<List<Token>> statements = split(script);
    if (statements.size() >= 2
        && OPENINGS.contains(opening(script, statements.get(0)))
        && CLOSING.matcher(opening(script, statements.get(statements.size() - 1))).matches()) {
      statements = statements.subList(1, statements.size() - 1);
    }
    if (statements.isEmpty()) {
      throw Failure.usage("The SQL holds no statement. Add an INSERT, UPDATE, DELETE or MERGE.");
    }
    List<String> texts = new ArrayList<>();
    for (List<Token> statement : statements) {
      Token first = statement.get(0);
      if (CONTROL.matcher(opening(script, statement)).matches()) {
        throw fault(
            script,
            first,
            "a proposal is one transaction, so "
                + first.in(script).toUpperCase(Locale.ROOT)
                + " cannot be used. Remove it, or put one plain BEGIN first and one COMMIT last.");
      }
      texts.add(script.substring(first.start(), statement.get(statement.size() - 1).end()));
    }
    return texts;
  }

  private static List<List<Token>> split(String script) {
    List<List<Token>> statements = new ArrayList<>(List.of(new ArrayList<>()));
    for (Token token : Lexer.tokens(script)) {
      if (token.kind() == Kind.UNTERMINATED) {
        throw fault(script, token, "a quote or a comment starts here and never ends. Close it.");
      } else if (token.is(script, "\\")) {
        throw fault(script, token, "psql's backslash commands are not SQL. Remove this one.");
      } else if (token.is(script, ";")) {
        statements.add(new ArrayList<>());
      } else {
        statements.get(statements.size() - 1).add(token);
      }
    }
    statements.removeIf(List::isEmpty);
    return statements;
  }

  private static String opening(String script, List<Token> statement) {
    return statement.stream()
        .limit(3)
        .map(token -> token.in(script).toLowerCase(Locale.ROOT))
        .collect(Collectors.joining(" "));
  }

  private static Failure fault(String script, Token at, String message) {
    return Failure.usage(
        "Line " + script.substring(0, at.start() + 1).lines().count() + ": " + message);
  }
}
