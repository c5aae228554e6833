package dev.countersign.model.policy;

import java.util.Locale;
import java.util.regex.Pattern;

/**
 * A cell whose type may hold two different texts to be equal.
 *
 * @param caseless true for citext; false for a domain, which could be over text, char(n) or citext
 */
record LenientText(String text, boolean caseless) {
  private static final Pattern EXACT = Pattern.compile("text|name|character varying(\\(\\d+\\))?");
  private static final Pattern PADDED = Pattern.compile("bpchar|character(\\(\\d+\\))?");
  private static final Pattern CASELESS = Pattern.compile("(.+\\.)?citext");

  /** A condition's value for a cell of a string type, named as {@code format_type} writes it. */
  static Object read(String text, String type) {
    if (EXACT.matcher(type).matches()) {
      return text;
    }
    return PADDED.matcher(type).matches()
        ? unpadded(text)
        : new LenientText(text, CASELESS.matcher(type).matches());
  }

  /** Compares two texts, of which at least one is lenient. */
  static int compare(Object left, Object right) {
    String one = Values.as(String.class, left);
    String other = Values.as(String.class, right);
    if (isCaseless(left) || isCaseless(right)) {
      return Values.compare(lower(one), lower(other));
    }
    if (!one.equals(other) && lower(unpadded(one)).equals(lower(unpadded(other)))) {
      throw new Unevaluable();
    }
    return Values.compare(one, other);
  }

  private static boolean isCaseless(Object value) {
    return value instanceof LenientText lenient && lenient.caseless;
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  private static String unpadded(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }
}
