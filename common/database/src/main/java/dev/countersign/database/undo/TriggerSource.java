package dev.countersign.database.undo;

import java.util.Collection;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the columns that a PL/pgSQL trigger fills. One that it misses is compared like any other,
 * which can only cause a conflict.
 */
final class TriggerSource {
  private static final Pattern COMMENT = Pattern.compile("--[^\\n]*+|/\\*.*?\\*/", Pattern.DOTALL);
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "(?:;|\\b(?:begin|then|else|loop)\\b)\\s*+new\\s*+\\.\\s*+(\"[^\"]++\"|[\\w$]++)\\s*+:?=([^;]*+)",
          Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS);

  private TriggerSource() {}

  /** Tidying a value, as in {@code NEW.email := lower(NEW.email)}, is not filling it. */
  static Set<String> filledColumns(Collection<String> sources) {
    Set<String> columns = new HashSet<>();
    for (String source : sources) {
      Matcher assignment = ASSIGNMENT.matcher(COMMENT.matcher(source).replaceAll(" "));
      while (assignment.find()) {
        String name = assignment.group(1);
        Pattern itself =
            Pattern.compile(
                "\\bnew\\s*\\.\\s*" + Pattern.quote(name) + "(?![\\w$])", Pattern.CASE_INSENSITIVE);
        if (!itself.matcher(assignment.group(2)).find()) {
          columns.add(
              name.startsWith("\"")
                  ? name.substring(1, name.length() - 1)
                  : name.toLowerCase(Locale.ROOT));
        }
      }
    }
    return columns;
  }
}
