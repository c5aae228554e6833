package dev.countersign.guard.syntax;

import dev.countersign.guard.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tokens in SQL text as PostgreSQL's scanner does, leaving out comments. It never fails
 * and permits nothing: where the guard leans on it, the parser's own positions must agree.
 */
public final class Lexer {
  private static final Pattern NUMBER =
      Pattern.compile("[0-9_]*+(?:\\.(?!\\.)[0-9_]*+)?(?:[eE][-+]?[0-9]++)?\\w*+");

  private final String sql;
  private int at;

  private Lexer(String sql) {
    this.sql = sql;
  }

  public static List<Token> tokens(String sql) {
    Lexer lexer = new Lexer(sql);
    List<Token> tokens = new ArrayList<>();
    while (lexer.at < sql.length()) {
      int start = lexer.at;
      Kind kind = lexer.next();
      if (kind != null) {
        tokens.add(new Token(kind, start, lexer.at));
      }
    }
    return tokens;
  }

  /** Whether PostgreSQL would receive this text exactly as it is. */
  public static boolean isStorable(String text) {
    for (int i = 0; i < text.length(); ) {
      int c = text.codePointAt(i);
      if (c == 0 || (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE)) {
        return false;
      }
      i += Character.charCount(c);
    }
    return true;
  }

  /** Moves past one token, or returns null after moving past a space or a comment. */
  private @Nullable Kind next() {
    char c = peek(0);
    if (isSpace(c)) {
      at++;
      return null;
    } else if (c == '-' && peek(1) == '-') {
      skipLine();
      return null;
    } else if (c == '/' && peek(1) == '*') {
      return blockComment();
    } else if (c == '\'' || c == '"') {
      return quoted(false);
    } else if (c == '$') {
      return dollar();
    } else if (isDigit(c) || (c == '.' && isDigit(peek(1)))) {
      return number();
    } else if (isLetter(c)) {
      return word();
    }
    at++;
    return Kind.SYMBOL;
  }

  private Kind word() {
    char first = peek(0);
    if (peek(1) == '\'' && "eEbBxX".indexOf(first) >= 0) {
      at++;
      return quoted(first == 'e' || first == 'E');
    }
    if ((first == 'u' || first == 'U') && peek(1) == '&' && (peek(2) == '\'' || peek(2) == '"')) {
      at += 2;
      return quoted(false);
    }
    while (isLetter(peek(0)) || isDigit(peek(0)) || peek(0) == '$') {
      at++;
    }
    return Kind.WORD;
  }

  private Kind number() {
    int start = at;
    skipDigits();
    if (peek(0) != '.' && !isLetter(peek(0))) {
      return Kind.INTEGER;
    }
    Matcher number = NUMBER.matcher(sql).region(start, sql.length());
    if (number.lookingAt()) {
      at = number.end();
    }
    return Kind.NUMBER;
  }

  private Kind quoted(boolean backslashes) {
    char quote = sql.charAt(at++);
    while (at < sql.length()) {
      char c = sql.charAt(at++);
      if ((c == '\\' && backslashes) || (c == quote && peek(0) == quote)) {
        at++;
      } else if (c == quote && (quote == '"' || !continues())) {
        return quote == '"' ? Kind.QUOTED_NAME : Kind.STRING;
      }
    }
    return unterminated();
  }

  /** A string goes on, under the same rules, if a line break and another quote follow it. */
  private boolean continues() {
    int end = at;
    boolean lineBreak = false;
    while (isSpace(peek(0)) || (peek(0) == '-' && peek(1) == '-')) {
      if (peek(0) == '-') {
        skipLine();
      } else {
        lineBreak |= peek(0) == '\n' || peek(0) == '\r';
        at++;
      }
    }
    boolean more = lineBreak && peek(0) == '\'';
    at = more ? at + 1 : end;
    return more;
  }

  private Kind dollar() {
    int start = at++;
    if (isDigit(peek(0))) {
      skipDigits();
      return Kind.PARAMETER;
    }
    while (isLetter(peek(0)) || isDigit(peek(0))) {
      at++;
    }
    if (peek(0) != '$') {
      at = start + 1;
      return Kind.SYMBOL;
    }
    // Comparing at dollar signs only keeps a long tag from making the search quadratic.
    int length = ++at - start;
    for (int close = sql.indexOf('$', at); close >= 0; close = sql.indexOf('$', close + 1)) {
      if (sql.regionMatches(close, sql, start, length)) {
        at = close + length;
        return Kind.STRING;
      }
    }
    return unterminated();
  }

  private @Nullable Kind blockComment() {
    int depth = 0;
    while (at < sql.length()) {
      if (peek(0) == '/' && peek(1) == '*') {
        depth++;
        at += 2;
      } else if (peek(0) == '*' && peek(1) == '/') {
        at += 2;
        if (--depth == 0) {
          return null;
        }
      } else {
        at++;
      }
    }
    return unterminated();
  }

  private Kind unterminated() {
    at = sql.length();
    return Kind.UNTERMINATED;
  }

  private void skipLine() {
    while (at < sql.length() && peek(0) != '\n' && peek(0) != '\r') {
      at++;
    }
  }

  private void skipDigits() {
    while (isDigit(peek(0))) {
      at++;
    }
  }

  private char peek(int ahead) {
    return at + ahead < sql.length() ? sql.charAt(at + ahead) : 0;
  }

  private static boolean isSpace(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  private static boolean isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c >= 0x80;
  }
}
