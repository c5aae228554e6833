package dev.countersign.guard.syntax;

/** A piece of SQL text, from {@code start} up to {@code end}, both counted in chars. */
public record Token(Kind kind, int start, int end) {
  public enum Kind {
    /** A keyword or a name without quotes. */
    WORD,
    QUOTED_NAME,
    STRING,
    /** Decimal digits and nothing else. */
    INTEGER,
    NUMBER,
    PARAMETER,
    /** One character of punctuation or of an operator. */
    SYMBOL,
    /** A quote or a comment that never ends. */
    UNTERMINATED
  }

  /** Whether this is the given symbol or keyword. */
  public boolean is(String sql, String text) {
    return end - start == text.length() && sql.regionMatches(true, start, text, 0, text.length());
  }

  public String in(String sql) {
    return sql.substring(start, end);
  }
}
