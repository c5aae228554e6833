package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.countersign.cli.shell.Terminal;
import dev.countersign.model.text.Nouns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Row changes by table, old to new, with the statements' own targets first. */
final class DiffText {
  private static final int LONGEST_VALUE = 400;
  private static final int CONTEXT = 40;
  private static final Map<String, String> MARKS =
      Map.of("insert", "+", "update", "~", "delete", "-");

  private final Terminal terminal;
  private final boolean wholeValues;

  DiffText(Terminal terminal, boolean wholeValues) {
    this.terminal = terminal;
    this.wholeValues = wholeValues;
  }

  void print(List<JsonNode> changes) {
    Map<String, List<JsonNode>> byTable = new LinkedHashMap<>();
    for (JsonNode change :
        changes.stream().sorted(Comparator.comparing(DiffText::isSideEffect)).toList()) {
      String heading =
          change.path("table").asText() + (isSideEffect(change) ? " (side effect)" : "");
      byTable.computeIfAbsent(heading, any -> new ArrayList<>()).add(change);
    }
    byTable.forEach(
        (heading, rows) -> {
          terminal.line("");
          terminal.line(heading);
          rows.forEach(this::row);
        });
  }

  private static boolean isSideEffect(JsonNode change) {
    return change.path("side_effect").asBoolean();
  }

  /**
   * An update shows its changed columns; a row without a key shows the others too, to tell it
   * apart.
   */
  void row(JsonNode change) {
    String operation = change.path("operation").asText();
    boolean update = operation.equals("update");
    List<String> changed = ValueText.texts(change.path("changed"));
    List<String> unsettled = ValueText.texts(change.path("set_at_commit"));
    List<String> key = new ArrayList<>();
    for (Map.Entry<String, JsonNode> part : change.path("key").properties()) {
      key.add(
          part.getKey()
              + " = "
              + cell(part.getValue(), 0)
              + (!update && unsettled.contains(part.getKey()) ? " (set at commit)" : ""));
    }
    terminal.line(
        ("  " + MARKS.getOrDefault(operation, "?") + " " + operation + " " + String.join(", ", key))
            .stripTrailing());
    List<List<String>> lines = new ArrayList<>();
    for (Map.Entry<String, JsonNode> cell :
        change.path(change.hasNonNull("new") ? "new" : "old").properties()) {
      String column = cell.getKey();
      String note = unsettled.contains(column) ? "  (set at commit)" : "";
      if (update && changed.contains(column)) {
        lines.add(
            List.of(column, oldToNew(change.path("old").path(column), cell.getValue()) + note));
      } else if (key.isEmpty() || (!update && !change.path("key").has(column))) {
        lines.add(List.of(column, cell(cell.getValue(), 0) + note));
      }
    }
    terminal.table("      ", lines);
  }

  private String oldToNew(JsonNode before, JsonNode after) {
    int firstDifference =
        Arrays.mismatch(before.asText().toCharArray(), after.asText().toCharArray());
    int from = Math.max(0, firstDifference - CONTEXT);
    return cell(before, from) + " -> " + cell(after, from);
  }

  /** A long value is cut to a window that starts at {@code from}, and says so. */
  private String cell(JsonNode value, int from) {
    String text = value.asText();
    if (wholeValues || !value.isTextual() || text.length() <= LONGEST_VALUE) {
      return ValueText.quoted(value);
    }
    int end = Math.min(text.length(), from + LONGEST_VALUE);
    return (from > 0 ? "..." : "")
        + ValueText.quoted(TextNode.valueOf(text.substring(from, end)))
        + (end < text.length() ? "..." : "")
        + " (part of "
        + Nouns.count(text.codePointCount(0, text.length()), "character")
        + "; --all shows them)";
  }
}
