package dev.countersign.model.binding;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the parts of a value that could differ between runs: times, uuids, and words with digits.
 */
final class Tokens {
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<![A-Za-z0-9])(?:"
              + Times.STAMP.pattern()
              + "|"
              + Times.OF_DAY.pattern()
              + "|\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|[A-Za-z]*+\\d[A-Za-z0-9]*+(?:\\.\\d++)?)");
  private static final int CONTEXT_CHARACTERS = 24;

  /**
   * {@code mark} identifies the token together with the text just before it, such as a JSON key.
   */
  record Token(int start, int end, String text, long mark) {}

  private Tokens() {}

  static List<Token> of(String value) {
    List<Token> tokens = new ArrayList<>(1);
    addBetween(tokens, value, 0, value.length());
    return tokens;
  }

  /** The same, but each of the keys is one token wherever it stands. */
  static List<Token> of(String value, FreshKeys keys) {
    List<Token> tokens = new ArrayList<>(1);
    int previous = 0;
    int at = 0;
    while (!keys.isEmpty() && at < value.length()) {
      int end = keys.endOfKeyAt(value, at);
      if (end > at) {
        addBetween(tokens, value, previous, at);
        add(tokens, value, at, end);
        previous = end;
      }
      at = Math.max(end, at + 1);
    }
    addBetween(tokens, value, previous, value.length());
    return tokens;
  }

  private static void addBetween(List<Token> tokens, String value, int from, int to) {
    Matcher found = TOKEN.matcher(value).region(from, to);
    while (found.find()) {
      add(tokens, value, found.start(), found.end());
    }
  }

  private static void add(List<Token> tokens, String value, int start, int end) {
    int previous = tokens.isEmpty() ? 0 : tokens.get(tokens.size() - 1).end();
    long mark = mark(value, Math.max(previous, start - CONTEXT_CHARACTERS), end);
    tokens.add(new Token(start, end, value.substring(start, end), mark));
  }

  /** The mark of a whole value. */
  static long mark(String value) {
    return mark(value, 0, value.length());
  }

  /** FNV-1a. A collision only makes a value stay exact, so it need not resist an attacker. */
  private static long mark(String value, int from, int to) {
    long hash = 0xcbf29ce484222325L;
    for (int i = from; i < to; i++) {
      hash = (hash ^ value.charAt(i)) * 0x100000001b3L;
    }
    return hash;
  }
}
