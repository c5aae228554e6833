package dev.countersign.model.effect;

import dev.countersign.model.Row;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and writes PostgreSQL's text form of a row, such as {@code (1,"a ""b""",)}. */
public final class RecordText {
  private static final Pattern UNQUOTED = Pattern.compile("[^\"\\\\(),\\s]+");

  private RecordText() {}

  /** The row as PostgreSQL writes it. */
  public static String format(Row row) {
    StringJoiner text = new StringJoiner(",", "(", ")");
    for (int i = 0; i < row.columns().size(); i++) {
      String value = row.get(i);
      text.add(
          value == null
              ? ""
              : UNQUOTED.matcher(value).matches()
                  ? value
                  : '"' + value.replace("\\", "\\\\").replace("\"", "\"\"") + '"');
    }
    return text.toString();
  }

  /** The row's values, with null for NULL. Throws unless there are exactly {@code count}. */
  public static @Nullable String[] parse(String text, int count) {
    @Nullable String[] values = new String[count];
    int at = count == 0 ? 2 : 1;
    for (int i = 0; i < count; i++) {
      if (at >= text.length()) {
        throw mismatch(count);
      }
      int end = at;
      if (text.charAt(at) == '"') {
        StringBuilder value = new StringBuilder();
        // Inside quotes, a quote and a backslash are each written twice.
        for (end++; text.charAt(end) != '"' || text.charAt(end + 1) == '"'; end++) {
          end += text.charAt(end) == '"' || text.charAt(end) == '\\' ? 1 : 0;
          value.append(text.charAt(end));
        }
        end++;
        values[i] = value.toString();
      } else {
        while (text.charAt(end) != ',' && text.charAt(end) != ')') {
          end++;
        }
        values[i] = end == at ? null : text.substring(at, end);
      }
      at = end + 1;
    }
    if (at != text.length()) {
      throw mismatch(count);
    }
    return values;
  }

  private static IllegalArgumentException mismatch(int count) {
    return new IllegalArgumentException(
        "a row does not have the " + count + " columns expected of it");
  }
}
