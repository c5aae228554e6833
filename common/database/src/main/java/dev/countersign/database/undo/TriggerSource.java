package dev.countersign.database.undo;

import java.util.Collection;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what a PL/pgSQL trigger does from its text. */
final class TriggerSource {
  /** Comments, and strings other than the values of TG_OP. */
  private static final Pattern INERT =
      Pattern.compile(
          "('(?:INSERT|UPDATE|DELETE)')|'[^']*+'|--[^\\n]*+|/\\*.*?\\*/", Pattern.DOTALL);

  private static final Pattern WRITE =
      Pattern.compile("(?i)(?<!')\\b(?:insert|update|delete|merge|perform|execute|call)\\b");
  private static final Pattern SKIP =
      Pattern.compile("(?i)\\breturn\\b\\s*+(?!(?:new|old|coalesce\\s*\\([newold,\\s]*\\))\\s*;)");
  private static final Pattern RETURN_OLD = Pattern.compile("(?i)\\breturn\\b[^;]*\\bold\\b");
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "(?:;|\\b(?:begin|then|else|loop)\\b)\\s*+new\\s*+\\.\\s*+(\"[^\"]++\"|[\\w$]++)\\s*+:?=([^;]*+)",
          Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS);

  private TriggerSource() {}

  /** Tidying a value, as in {@code NEW.email := lower(NEW.email)}, is not filling it. */
  static Set<String> filledColumns(Collection<String> sources) {
    Set<String> columns = new HashSet<>();
    for (String source : sources) {
      Matcher assignment = ASSIGNMENT.matcher(code(source));
      while (assignment.find()) {
        String name = assignment.group(1);
        Pattern itself =
            Pattern.compile(
                "\\bnew\\s*\\.\\s*" + Pattern.quote(name) + "(?![\\w$])", Pattern.CASE_INSENSITIVE);
        if (!itself.matcher(assignment.group(2)).find()) {
          columns.add(column(name));
        }
      }
    }
    return columns;
  }

  /** Whether a BEFORE trigger can skip the statement's write and make one of its own. */
  static boolean mayDivert(String source, boolean onDelete) {
    String code = code(source);
    // NEW is null in a delete, so returning it skips the row too.
    boolean skips = SKIP.matcher(code).find() || (onDelete && !RETURN_OLD.matcher(code).find());
    return skips && WRITE.matcher(code).find();
  }

  static boolean mentions(String source, String name) {
    return Pattern.compile("(?i)(?<![\\w$])" + Pattern.quote(name) + "(?![\\w$])")
        .matcher(code(source))
        .find();
  }

  /** The source without its comments and strings. */
  static String code(String source) {
    return INERT.matcher(source).replaceAll(found -> found.group(1) == null ? " " : "$1");
  }

  static String column(String written) {
    return written.startsWith("\"")
        ? written.substring(1, written.length() - 1)
        : written.toLowerCase(Locale.ROOT);
  }
}
