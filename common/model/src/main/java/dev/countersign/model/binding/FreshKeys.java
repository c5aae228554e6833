package dev.countersign.model.binding;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The keys that one run generated and that {@link Tokens} would not recognise by their form, such
 * as nanoids and base64. Knowing them lets their copies be found inside other values.
 */
final class FreshKeys {
  /** Outside these lengths, a key is recognised only as a whole value, not within other text. */
  private static final int SHORTEST = 6;

  private static final int LONGEST = 128;

  private final Set<String> keys = new HashSet<>();
  private final Set<Integer> lengths = new TreeSet<>(Comparator.reverseOrder());

  void add(String key, List<Tokens.Token> itsTokens) {
    if (itsTokens.size() != 1 || !itsTokens.get(0).text().equals(key)) {
      keys.add(key);
      if (key.length() >= SHORTEST && key.length() <= LONGEST) {
        lengths.add(key.length());
      }
    }
  }

  boolean isEmpty() {
    return keys.isEmpty();
  }

  /** Where the longest key that starts here ends; {@code start} if there is none. */
  int endOfKeyAt(String value, int start) {
    if (start == 0 && keys.contains(value)) {
      return value.length();
    }
    if (!isInWord(value, start - 1)) {
      for (int length : lengths) {
        int end = start + length;
        if (end <= value.length()
            && !isInWord(value, end)
            && keys.contains(value.substring(start, end))) {
          return end;
        }
      }
    }
    return start;
  }

  private static boolean isInWord(String value, int index) {
    return index >= 0 && index < value.length() && Character.isLetterOrDigit(value.charAt(index));
  }
}
