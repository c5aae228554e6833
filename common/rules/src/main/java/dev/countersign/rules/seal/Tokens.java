package dev.countersign.rules.seal;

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
    int previous = 0;
    for (Matcher found = TOKEN.matcher(value); found.find(); previous = found.end()) {
      long mark = mark(value, Math.max(previous, found.start() - CONTEXT_CHARACTERS), found.end());
      tokens.add(new Token(found.start(), found.end(), found.group(), mark));
    }
    return tokens;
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
