package dev.countersign.model.text;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Sql;
import java.util.Locale;
import java.util.regex.Pattern;

/** Counts things in English. */
public final class Nouns {
  private static final Pattern WORDS = Pattern.compile("[a-z]{2,}(_[a-z]{2,})*");

  /** Names whose other number cannot be guessed, or that do not name one row. */
  private static final Pattern IRREGULAR =
      Pattern.compile(
          ".*(us|is|as|[^s]ses|ies|ves|oes|ches|ics|news|data|info|media|staff|stock|history|inventory|log|audit"
              + "|people|person|child|children|man|men|ed|ing|[^aeiou]o|z)");

  private Nouns() {}

  /** "1 row", "1,000 rows". The noun's plural must be regular. */
  public static String count(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }

  public static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** "6 order lines" where the table's name is a plain noun, and else "6 rows in audit.log". */
  public static String rowsOf(long count, QualifiedName table) {
    String name = table.name();
    boolean inPublic = table.schema().equals("public");
    boolean plural = name.endsWith("s") && !name.matches(".*(ss|us|is|as)");
    if (!inPublic
        || !WORDS.matcher(name).matches()
        || (IRREGULAR.matcher(name).matches() && !(plural && count != 1))) {
      return count(count, "row")
          + " in "
          + Glyphs.plain(inPublic ? Sql.identifier(name) : table.toString());
    }
    if (count == 1 && plural) {
      name = name.replaceFirst("(?<=ss|x|sh)es$|s$", "");
    } else if (count != 1 && !plural) {
      name = name.replaceFirst("(?<=[^aeiou])y$", "ie").replaceFirst("(s|x|ch|sh)$", "$1e") + "s";
    }
    return number(count) + " " + name.replace('_', ' ');
  }
}
