package dev.countersign.model.text;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds any of a great many values inside other text. Both are read as runs of words, without case,
 * spaces or punctuation, so a value is still found after it was quoted into JSON, a row literal or
 * SQL. A search takes time in proportion to the text, however many values there are.
 */
public final class Phrases {
  /** A longer value is known by its first words. */
  private static final int MOST_WORDS = 6;

  private static final long PRIME = 0x100000001b3L;

  /** Backslashes, however often they were doubled, and what they escape. */
  private static final Pattern ESCAPE = Pattern.compile("(?i)\\\\++(?:u(\\p{XDigit}{4})|[nrtbf])?");

  private record Word(long hash, int start, int end) {}

  /** From the hash of a value's first words to its length in words. */
  private final Map<Long, Integer> lengths = new HashMap<>();

  public void add(String value) {
    List<Word> words = words(value);
    long hash = 0;
    for (int i = 0; i < Math.min(words.size(), MOST_WORDS); i++) {
      hash = extend(hash, words.get(i));
    }
    if (!words.isEmpty()) {
      lengths.merge(hash, words.size(), Math::max);
    }
  }

  public boolean occursIn(String text) {
    if (lengths.isEmpty()) {
      return false;
    }
    List<Word> words = words(text);
    return IntStream.range(0, words.size()).anyMatch(i -> matchAt(words, i) > 0);
  }

  /** Hands over the start and end of each place in the text where one of the values stands. */
  public void find(String text, BiConsumer<Integer, Integer> spans) {
    List<Word> words = lengths.isEmpty() ? List.of() : words(text);
    for (int i = 0; i < words.size(); i++) {
      int length = matchAt(words, i);
      if (length > 0) {
        spans.accept(words.get(i).start(), words.get(Math.min(i + length, words.size()) - 1).end());
      }
    }
  }

  private int matchAt(List<Word> words, int first) {
    int longest = 0;
    long hash = 0;
    for (int i = first; i < Math.min(words.size(), first + MOST_WORDS); i++) {
      hash = extend(hash, words.get(i));
      longest = Math.max(longest, lengths.getOrDefault(hash, 0));
    }
    return longest;
  }

  private static long extend(long hash, Word word) {
    return (Long.rotateLeft(hash, 23) ^ word.hash()) * PRIME + 1;
  }

  private static List<Word> words(String text) {
    List<Word> words = new ArrayList<>();
    int start = -1;
    long hash = 0;
    char before = ' ';
    for (int at = 0, end; at < text.length(); at = end) {
      char c = text.charAt(at);
      end = at + 1;
      if (c == '\\') {
        Matcher escape = ESCAPE.matcher(text).region(at, text.length());
        end = escape.lookingAt() ? escape.end() : end;
        c = escape.group(1) == null ? ' ' : (char) Integer.parseInt(escape.group(1), 16);
      }
      // JSON puts a T between the date and the time, where PostgreSQL's text has a space.
      boolean joinsTime =
          Character.toLowerCase(c) == 't'
              && Character.isDigit(before)
              && end < text.length()
              && Character.isDigit(text.charAt(end));
      boolean inWord = (Character.isLetterOrDigit(c) || Character.isSurrogate(c)) && !joinsTime;
      if (start >= 0 && (!inWord || standsAlone(c) || standsAlone(before))) {
        words.add(new Word(hash, start, at));
        start = -1;
      }
      if (inWord) {
        hash = ((start < 0 ? 0 : hash) + Character.toLowerCase(Character.toUpperCase(c))) * PRIME;
        start = start < 0 ? at : start;
      }
      before = c;
    }
    if (start >= 0) {
      words.add(new Word(hash, start, text.length()));
    }
    return words;
  }

  /** Scripts that put no spaces between words. */
  private static boolean standsAlone(char c) {
    return (c >= 0x0e00 && c <= 0x0eff) || (c >= 0x2e80 && c <= 0xdfff);
  }
}
