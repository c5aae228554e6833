package dev.countersign.model.text;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A kind of personal data that can be recognized in text by its form. Each kind knows the names of
 * the columns that usually hold it. Every pattern takes time in proportion to the text.
 */
public enum PersonalKind {
  EMAIL(
      "e?mail",
      "(?<![\\p{L}\\p{N}._+-])[\\p{L}\\p{N}._+-]++['\"]? ?(?:@|＠|%40|\\\\++u0040|[\\[(]at[\\])])"
          + " ?[\\p{L}\\p{N}][\\p{L}\\p{N}-]*+\\.[\\p{L}\\p{N}.-]*\\p{L}",
      "(?<![\\p{L}\\p{N}._+-])[\\p{L}\\p{N}._+-]++@[\\p{L}\\p{N}-]++"),
  PHONE(
      "(?:tele)?phone|mobile|cell|tel|fax|msisdn",
      "(?<![\\w:+.-])(?:\\+\\d(?:[ ().-]{0,2}\\d){6,14}|(?:\\(\\d{3}\\) ?|\\d{3}[.-])\\d{3}[.-]\\d{4})(?![\\w-])",
      Forms.DIGITS),
  /** A number or code that names a person or their account. */
  IDENTIFIER(
      "ssn|iban|passport|tax|vat|national|licen[cs]e|card|account|insurance|nino|number|no",
      "(?<![\\w-])(?:\\d{3}-\\d\\d-\\d{4}|\\d{4}(?:[ -]\\d{4}){3}|[A-Z]{2}\\d\\d(?: ?[A-Z\\d]{4}){3,7}(?: ?\\d{1,3})?)(?![\\w-])",
      Forms.DIGITS + "|\\b[A-Za-z]{1,4}-?\\d{5,}+[A-Za-z]?\\b"),
  IP_ADDRESS(
      "ip|ipv[46]|inet",
      "(?<![\\w.])\\d{1,3}(?:\\.\\d{1,3}){3}(?!\\.?\\d)",
      "(?<![\\w:])(?!\\d\\d:\\d\\d:\\d\\d\\b(?!:))\\p{XDigit}{1,4}(?::\\p{XDigit}{0,4}){2,7}"),
  DATE(
      "birth(?:day|date)?|born|dob|date|timestamp",
      Forms.NEVER,
      "\\b(?:\\d{4}[./-]\\d\\d?[./-]\\d\\d?|\\d\\d?[./-]\\d\\d?[./-]\\d{2,4})(?!\\d)"
          + "|\\b(?:\\d\\d?(?:st|nd|rd|th)? (?:of )?"
          + Forms.MONTH
          + "|"
          + Forms.MONTH
          + " \\d\\d?(?:st|nd|rd|th)?),? \\d{4}\\b"),
  /** A house number with its street, or a postcode. */
  ADDRESS(
      "addr(?:ess)?|street|zip(?:code)?|post(?:al|code)",
      Forms.NEVER,
      "\\b\\d{1,5}[a-z]?,?(?: \\p{Lu}[\\p{L}'-]*+){1,5}|\\b[A-Z]{1,2}\\d[A-Z\\d]? ?\\d[A-Z]{2}\\b|\\b\\d{5}(?:-\\d{4})?\\b"),
  /** Capitalized words, less one alone at the start of a sentence. */
  NAME(
      "(?:first|last|full|sur|nick)?name|addr(?:ess)?|street|city|town",
      Forms.NEVER,
      "(?<![\\p{L}\\p{N}-])(?:"
          + Forms.CAPITALIZED
          + "(?: "
          + Forms.CAPITALIZED
          + "| \\d++){1,5}|(?<=[\\p{L}\\p{N},:;] |[(\"“])"
          + Forms.CAPITALIZED
          + ")");

  private static final class Forms {
    static final String NEVER = "(?!)";
    static final String CAPITALIZED = "\\p{Lu}['’]?\\p{Lu}?\\p{Ll}[\\p{L}\\p{M}-]*+";
    static final String MONTH =
        "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\\p{L}{0,6}\\.?";

    /** Seven digits or more, however they are grouped, unless they are a date or an amount. */
    static final String DIGITS =
        "(?<![\\w:.-])(?!\\d{4}-\\d\\d-\\d\\d(?!-?\\d)|\\d++\\.\\d\\d?(?![\\d.]))[+(]?\\d(?:[ ()./-]{0,2}\\d){6,30}";
  }

  private final Pattern columnWord;
  private final Pattern unmistakable;
  private final Pattern likely;

  PersonalKind(String columnWord, String unmistakable, String likely) {
    this.columnWord = Pattern.compile("(?:" + columnWord + ")(?:e?s)?");
    this.unmistakable = Pattern.compile(unmistakable);
    this.likely = Pattern.compile(unmistakable + "|" + likely);
  }

  /** The kinds that a column with this name and type may hold. Unexplained text may hold any. */
  public static Set<PersonalKind> heldIn(String column, String type) {
    List<String> words =
        List.of(
            (column.replaceAll("(?<=\\p{Ll})(?=\\p{Lu})", " ") + " " + type)
                .toLowerCase(Locale.ROOT)
                .split("[^a-z]+", -1));
    Set<PersonalKind> kinds = EnumSet.allOf(PersonalKind.class);
    kinds.removeIf(kind -> words.stream().noneMatch(kind.columnWord.asMatchPredicate()));
    if (kinds.contains(EMAIL) || kinds.contains(IP_ADDRESS)) {
      kinds.removeAll(Set.of(ADDRESS, NAME));
    } else if (kinds.contains(ADDRESS) || words.contains("user")) {
      kinds.add(EMAIL);
    }
    boolean text = !type.matches("(?:small|big)?int.*|numeric.*|real|double.*|boolean|uuid|bytea");
    return kinds.isEmpty() && text ? EnumSet.complementOf(EnumSet.of(DATE)) : kinds;
  }

  /** Forms that can hardly be anything else, and so can be looked for in any cell. */
  public Pattern unmistakable() {
    return unmistakable;
  }

  /** Those forms and looser ones, for prose, where masking a word too many costs little. */
  public Pattern likely() {
    return likely;
  }
}
