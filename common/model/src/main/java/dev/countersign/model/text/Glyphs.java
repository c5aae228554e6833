package dev.countersign.model.text;

import java.util.Locale;

/** Finds the characters that a reader cannot see, or that change how their neighbours are shown. */
public final class Glyphs {
  private Glyphs() {}

  /** Controls, direction marks, zero-width and blank characters, and every space but U+0020. */
  public static boolean isInvisible(int c) {
    if (c >= ' ' && c < 0x7f) {
      return false;
    }
    return switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.PRIVATE_USE,
          Character.UNASSIGNED,
          Character.SPACE_SEPARATOR,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> isBlankMark(c);
    };
  }

  public static boolean isRightToLeft(int c) {
    byte direction = Character.getDirectionality(c);
    return direction == Character.DIRECTIONALITY_RIGHT_TO_LEFT
        || direction == Character.DIRECTIONALITY_RIGHT_TO_LEFT_ARABIC;
  }

  /** The place at or just before {@code at} where a text can be cut without splitting a pair. */
  public static int boundary(String text, int at) {
    return at > 0 && at < text.length() && Character.isLowSurrogate(text.charAt(at)) ? at - 1 : at;
  }

  /** A short, visible stand-in: {@code \n}, {@code \t}, {@code U+202E}. */
  public static String label(int c) {
    return switch (c) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> String.format(Locale.ROOT, "U+%04X", c);
    };
  }

  /** The text on one line, with each invisible character spelt out in angle brackets. */
  public static String plain(String text) {
    StringBuilder plain = new StringBuilder();
    text.codePoints()
        .forEach(c -> plain.append(isInvisible(c) ? "‹" + label(c) + "›" : Character.toString(c)));
    return plain.toString();
  }

  /** Unicode classes these as letters, marks or symbols, yet they draw nothing. */
  private static boolean isBlankMark(int c) {
    return "\u034f\u115f\u1160\u17b4\u17b5\u180b\u180c\u180d\u180f\u2800\u3164\uffa0\ufffc"
                .indexOf(c)
            >= 0
        || (c >= 0xfe00 && c <= 0xfe0f)
        || (c >= 0xe0100 && c <= 0xe01ef);
  }
}
