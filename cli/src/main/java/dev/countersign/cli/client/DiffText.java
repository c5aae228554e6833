package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.countersign.cli.shell.Terminal;
import dev.countersign.model.text.Excerpt;
import dev.countersign.model.text.Glyphs;
import dev.countersign.model.text.Nouns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Row changes by table, old to new, with the statements' own targets first. */
final class DiffText {
  private static final int LONGEST_VALUE = 400;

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

  /** The rows that stand out, each with its reason. */
  void highlights(List<JsonNode> items) {
    List<List<String>> lines = new ArrayList<>();
    for (JsonNode item : items) {
      String key =
          item.path("key")
              .propertyStream()
              .map(part -> part.getKey() + " = " + cell(part.getValue()))
              .collect(Collectors.joining(", "));
      lines.add(List.of(item.path("table").asText(), key, item.path("reason").asText()));
    }
    if (!lines.isEmpty()) {
      terminal.line("");
      terminal.line("Rows that stand out");
      terminal.table("  ", lines);
    }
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
              + cell(part.getValue())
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
        addEdits(lines, column, change.path("old").path(column), cell.getValue(), note);
      } else if (key.isEmpty() || (!update && !change.path("key").has(column))) {
        lines.add(List.of(column, cell(cell.getValue()) + note));
      }
    }
    terminal.table("      ", lines);
  }

  /** A long value gets one line for each place in which it changes. */
  private void addEdits(
      List<List<String>> lines, String column, JsonNode before, JsonNode after, String note) {
    List<Excerpt> excerpts = Excerpt.between(before.textValue(), after.textValue());
    for (Excerpt excerpt : excerpts) {
      lines.add(
          List.of(
              column + excerpt.path(),
              passage(excerpt.before()) + " -> " + passage(excerpt.after()) + note));
    }
    if (excerpts.isEmpty() || wholeValues) {
      lines.add(List.of(column, cell(before) + " -> " + cell(after) + note));
    }
  }

  private String passage(@Nullable String text) {
    return text == null ? "(absent)" : cell(TextNode.valueOf(text));
  }

  /** A long value is cut short, and says so. */
  private String cell(JsonNode value) {
    String text = value.asText();
    if (wholeValues || !value.isTextual() || text.length() <= LONGEST_VALUE) {
      return ValueText.quoted(value);
    }
    return ValueText.quoted(
            TextNode.valueOf(text.substring(0, Glyphs.boundary(text, LONGEST_VALUE))))
        + "... (part of "
        + Nouns.count(text.codePointCount(0, text.length()), "character")
        + "; --all shows them)";
  }
}
