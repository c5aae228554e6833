package dev.countersign.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table, view or function in a schema. Its text form is SQL's: {@code public."Price List"}. */
public record QualifiedName(String schema, String name) implements Comparable<QualifiedName> {
  private static final Pattern PART =
      Pattern.compile(
          "(?:\"((?:[^\"\\x00]|\"\")++)\"|([A-Za-z_[^\\x00-\\x7f]][\\w$[^\\x00-\\x7f]]*+))(\\.(?!$)|$)");

  /**
   * Throws {@link IllegalArgumentException}, with a message for the user, unless it has two parts.
   */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static QualifiedName parse(String text) {
    List<String> parts = split(text);
    if (parts.size() != 2) {
      throw new IllegalArgumentException(
          "'" + text + "' must be a schema and a name, such as public.orders");
    }
    return new QualifiedName(parts.get(0), parts.get(1));
  }

  /** Splits a dotted SQL name, folding unquoted parts to lower case as PostgreSQL does. */
  public static List<String> split(String text) {
    List<String> parts = new ArrayList<>();
    Matcher part = PART.matcher(text);
    int at = 0;
    do {
      if (!part.region(at, text.length()).lookingAt()) {
        throw new IllegalArgumentException(
            "'"
                + text
                + "' is not an SQL name; put unusual names in double quotes, such as public.\"Price List\"");
      }
      parts.add(part.group(1) != null ? part.group(1).replace("\"\"", "\"") : fold(part.group(2)));
      at = part.end();
    } while (at < text.length());
    return parts;
  }

  private static String fold(String name) {
    StringBuilder folded = new StringBuilder();
    name.chars().forEach(c -> folded.append((char) (c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c)));
    return folded.toString();
  }

  @Override
  public int compareTo(QualifiedName other) {
    int bySchema = schema.compareTo(other.schema);
    return bySchema != 0 ? bySchema : name.compareTo(other.name);
  }

  @JsonValue
  @Override
  public String toString() {
    return Sql.identifier(schema) + "." + Sql.identifier(name);
  }
}
