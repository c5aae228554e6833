package dev.countersign.guard.syntax;

import dev.countersign.guard.syntax.Token.Kind;
import dev.countersign.model.Hashes;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement with its constants and comments removed, fit for a log that is kept for good.
 *
 * @param id the same for statements that differ only in constants, case and spacing
 */
public record NormalizedQuery(String text, String id) {
  private static final int LONGEST = 8192;

  /** The form to record, or none if the refusal leaves it unknown which parts are values. */
  public static Optional<NormalizedQuery> forRecord(String sql, @Nullable Problem refusal) {
    if (refusal != null
        && Stream.of(Reason.UNPARSEABLE_SQL, Reason.TOO_COMPLEX, Reason.FORBIDDEN)
            .anyMatch(refusal::is)) {
      return Optional.empty();
    }
    // A value in double quotes is a common slip, and reads as a column that does not exist.
    boolean slip =
        refusal != null
            && refusal.is(Reason.UNDEFINED_COLUMN)
            && sql.contains("\"" + refusal.missingName());
    return Optional.of(of(sql, slip));
  }

  /**
   * Pass only text that parses: where quotes are unbalanced, a value looks like a name. Constants
   * become parameters numbered after the statement's own, as in pg_stat_statements.
   */
  public static NormalizedQuery of(String sql) {
    return of(sql, false);
  }

  private static NormalizedQuery of(String sql, boolean quotedNamesAreValues) {
    List<Token> tokens = Lexer.tokens(sql);
    long next =
        tokens.stream()
            .filter(token -> token.kind() == Kind.PARAMETER && token.end() - token.start() < 10)
            .mapToLong(token -> Long.parseLong(sql, token.start() + 1, token.end(), 10))
            .max()
            .orElse(0);
    StringBuilder text = new StringBuilder();
    StringBuilder shape = new StringBuilder();
    int end = 0;
    for (Token token : tokens) {
      text.append(token.start() > end && !text.isEmpty() ? " " : "");
      end = token.end();
      String piece = token.in(sql);
      boolean constant =
          switch (token.kind()) {
            case STRING, INTEGER, NUMBER, UNTERMINATED -> true;
            case WORD -> (token.is(sql, "true") || token.is(sql, "false")) && !endsInIs(shape);
            case QUOTED_NAME -> quotedNamesAreValues;
            case PARAMETER, SYMBOL -> false;
          };
      text.append(constant ? "$" + ++next : piece);
      if (constant || token.kind() == Kind.PARAMETER) {
        shape.append(" ?");
      } else if (!piece.equals(";")) {
        shape
            .append(' ')
            .append(token.kind() == Kind.WORD ? piece.toLowerCase(Locale.ROOT) : piece);
      }
    }
    if (text.codePointCount(0, text.length()) > LONGEST) {
      text.setLength(text.offsetByCodePoints(0, LONGEST));
      text.append("...");
    }
    return new NormalizedQuery(text.toString(), Hashes.sha256(shape.toString()).substring(0, 16));
  }

  private static boolean endsInIs(StringBuilder shape) {
    String tail = shape.substring(Math.max(0, shape.length() - " is not".length()));
    return tail.endsWith(" is") || tail.equals(" is not");
  }
}
