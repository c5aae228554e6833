package dev.countersign.model.highlight;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Ways to sort texts by how they are spelt, from coarse to fine. */
final class TextForms {
  /** A form is read from the start of a text. */
  private static final int LONGEST = 200;

  /** In O'Brien and Smith-Jones the mark is part of the word. */
  private static final Pattern INSIDE_A_WORD = Pattern.compile("(?<=\\p{L})['’-]\\p{L}");

  private static final Pattern LAST_NUMBER = Pattern.compile("(?<!\\d)(\\d{1,18})\\D*+$");

  private TextForms() {}

  /** For each way, one label for each text. */
  static List<List<?>> of(List<String> whole) {
    List<String> texts =
        whole.stream().map(text -> text.substring(0, Math.min(text.length(), LONGEST))).toList();
    List<String> outlines = texts.stream().map(TextForms::outline).toList();
    return List.of(
        outlines,
        outlines.stream().map(TextForms::ingredients).toList(),
        texts.stream()
            .map(text -> text.substring(text.contains("@") ? text.lastIndexOf('@') : text.length()))
            .toList(),
        lengths(texts));
  }

  /** "Order 66-b" is "Aa 9-a": each run of capitals, small letters or digits becomes one. */
  private static String outline(String text) {
    StringBuilder outline = new StringBuilder();
    for (int c : INSIDE_A_WORD.matcher(text).replaceAll("").codePoints().toArray()) {
      int symbol = c;
      if (Character.isDigit(c)) {
        symbol = '9';
      } else if (Character.isLetter(c)) {
        boolean latin = Character.UnicodeScript.of(c) == Character.UnicodeScript.LATIN;
        symbol = !latin ? 'x' : Character.isUpperCase(c) ? 'A' : 'a';
      }
      if (c == ' ' || outline.isEmpty() || outline.codePointBefore(outline.length()) != symbol) {
        outline.appendCodePoint(symbol);
      }
    }
    return outline.toString();
  }

  /** Which kinds of character a text has, so that the address without an @ stands out. */
  private static List<Object> ingredients(String outline) {
    return List.of(
        Arrays.toString(outline.chars().distinct().sorted().toArray()),
        outline.equals(outline.strip()));
  }

  /** The length, but item-1000 is no longer than item-999 when both are there. */
  private static List<Integer> lengths(List<String> texts) {
    List<Long> counters =
        texts.stream()
            .map(LAST_NUMBER::matcher)
            .map(number -> number.find() ? Long.parseLong(number.group(1)) : Long.MIN_VALUE)
            .toList();
    Set<Long> present = new HashSet<>(counters);
    int usual =
        texts.stream()
            .mapToInt(String::length)
            .sorted()
            .skip(texts.size() / 2)
            .findFirst()
            .orElse(0);
    return IntStream.range(0, texts.size())
        .mapToObj(
            i ->
                present.contains(counters.get(i) - 1) || present.contains(counters.get(i) + 1)
                    ? usual
                    : texts.get(i).length())
        .toList();
  }
}
