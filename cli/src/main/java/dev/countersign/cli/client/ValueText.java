package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.cli.shell.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Cells as text, so that NULL, the word NULL, empty text and a masked value all look different. */
final class ValueText {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");

  private ValueText() {}

  /** Anything but a number is in quotes, as SQL would have it. */
  static String quoted(JsonNode value) {
    if (value.isNull() || value.isMissingNode()) {
      return "NULL";
    }
    if (!value.isTextual()) {
      return value.path("masked").asBoolean() && value.size() == 1 ? "(masked)" : value.toString();
    }
    String text = value.textValue();
    return NUMBER.matcher(text).matches() ? text : "'" + text.replace("'", "''") + "'";
  }

  /** In quotes only where the bare text could mislead. */
  private static String bare(JsonNode value) {
    String text = value.asText();
    boolean clear =
        value.isTextual()
            && !text.isEmpty()
            && text.equals(text.strip())
            && !text.equals("NULL")
            && "'(".indexOf(text.charAt(0)) < 0;
    return clear ? text : quoted(value);
  }

  /** Rows that are JSON objects, under their column names. */
  static void table(Terminal terminal, String indent, JsonNode rows) {
    List<String> columns = new ArrayList<>();
    rows.path(0).fieldNames().forEachRemaining(columns::add);
    List<List<String>> lines = new ArrayList<>();
    for (JsonNode row : rows) {
      lines.add(columns.stream().map(column -> bare(row.path(column))).toList());
    }
    if (!lines.isEmpty()) {
      lines.add(0, columns);
    }
    terminal.table(indent, lines);
  }

  static List<String> texts(JsonNode array) {
    List<String> texts = new ArrayList<>();
    array.forEach(item -> texts.add(item.isValueNode() ? item.asText() : item.toString()));
    return texts;
  }

  static String joined(JsonNode array) {
    return String.join(", ", texts(array));
  }
}
