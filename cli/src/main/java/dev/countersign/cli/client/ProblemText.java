package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.text.Glyphs;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** A problem from the API, in words. */
final class ProblemText {
  private static final Pattern PASTED = Pattern.compile("[\u00a0\u2018\u2019\u201c\u201d]");

  private ProblemText() {}

  static List<String> lines(JsonNode problem) {
    List<String> about = new ArrayList<>(List.of(problem.path("reason").asText()));
    if (problem.hasNonNull("statement")) {
      about.add("statement " + problem.path("statement").asText());
    }
    if (problem.hasNonNull("position")) {
      about.add("character " + problem.path("position").asText());
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        Glyphs.plain(problem.path("message").asText() + " (" + String.join(", ", about) + ")"));
    problem.path("conflicts").forEach(conflict -> lines.add(Glyphs.plain(conflict(conflict))));
    if (problem.hasNonNull("hint")) {
      lines.add(Glyphs.plain(problem.path("hint").asText()));
    }
    if (PASTED.matcher(problem.path("message").asText()).find()) {
      lines.add(
          "The SQL has a non-breaking space or a curly quote, as text from a web page or a word processor does. Type a plain one.");
    }
    return lines;
  }

  private static String conflict(JsonNode conflict) {
    StringJoiner line = new StringJoiner(" ", "  ", "");
    line.add(conflict.path("kind").asText().replace('_', ' ') + ":")
        .add(conflict.path("table").asText());
    conflict
        .path("key")
        .properties()
        .forEach(part -> line.add(part.getKey() + "=" + ValueText.quoted(part.getValue())));
    if (!conflict.path("columns").isEmpty()) {
      line.add("(" + ValueText.joined(conflict.path("columns")) + ")");
    }
    for (String moment : List.of("before", "committed", "now")) {
      if (conflict.has(moment)) {
        StringJoiner values = new StringJoiner(", ", moment + " ", moment.equals("now") ? "" : ";");
        conflict.get(moment).forEach(value -> values.add(ValueText.quoted(value)));
        line.add(values.toString());
      }
    }
    return line.add(conflict.path("detail").asText()).toString().stripTrailing();
  }
}
