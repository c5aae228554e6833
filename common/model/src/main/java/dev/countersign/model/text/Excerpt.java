package dev.countersign.model.text;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One place in which two long values differ: a field of JSON, or a passage of text with some
 * context. The page and the terminal both show long values as lists of these.
 *
 * @param path where in the JSON; empty in plain text
 * @param before null for a field or item that is new
 * @param after null for one that is gone
 */
public record Excerpt(String path, @Nullable String before, @Nullable String after) {
  /** A text up to this long is shown whole. */
  public static final int SHORT = 160;

  private static final int CONTEXT = 30;

  /** Every difference between two values. Empty if both are short enough to be read whole. */
  public static List<Excerpt> between(@Nullable String before, @Nullable String after) {
    List<Excerpt> excerpts = new ArrayList<>();
    if (before == null || after == null || Math.max(before.length(), after.length()) <= SHORT) {
      return excerpts;
    }
    Optional<JsonNode> old = JsonPaths.container(before);
    Optional<JsonNode> now = JsonPaths.container(after);
    if (old.isPresent() && now.isPresent()) {
      inJson("", old.get(), now.get(), excerpts);
    }
    if (excerpts.isEmpty()) {
      inText("", before, after, excerpts);
    }
    return excerpts;
  }

  private static void inJson(
      String path, @Nullable JsonNode before, @Nullable JsonNode after, List<Excerpt> excerpts) {
    if (before == null || after == null) {
      excerpts.add(
          new Excerpt(path, Objects.toString(before, null), Objects.toString(after, null)));
    } else if (before.isObject() && after.isObject()) {
      Set<String> keys = new LinkedHashSet<>();
      before.fieldNames().forEachRemaining(keys::add);
      after.fieldNames().forEachRemaining(keys::add);
      keys.forEach(
          key -> inJson(JsonPaths.child(path, key), before.get(key), after.get(key), excerpts));
    } else if (before.isArray() && after.isArray()) {
      inArray(path, before, after, excerpts);
    } else {
      inText(path, before.toString(), after.toString(), excerpts);
    }
  }

  /** Items are aligned first, so that one new item does not make all after it look changed. */
  private static void inArray(
      String path, JsonNode before, JsonNode after, List<Excerpt> excerpts) {
    List<String> old = before.valueStream().map(JsonNode::toString).toList();
    List<String> now = after.valueStream().map(JsonNode::toString).toList();
    for (TextDiff.Edit edit : TextDiff.edits(old, now)) {
      for (int i = edit.before().start(), j = edit.after().start();
          i < edit.before().end() || j < edit.after().end();
          i++, j++) {
        JsonNode was = i < edit.before().end() ? before.get(i) : null;
        JsonNode is = j < edit.after().end() ? after.get(j) : null;
        inJson(path + "[" + (is == null ? i : j) + "]", was, is, excerpts);
      }
    }
  }

  private static void inText(String path, String before, String after, List<Excerpt> excerpts) {
    if (before.equals(after)) {
      return;
    }
    if (Math.max(before.length(), after.length()) <= SHORT) {
      excerpts.add(new Excerpt(path, before, after));
      return;
    }
    List<TextDiff.Edit> edits = TextDiff.edits(before, after);
    for (int first = 0, last = 0; first < edits.size(); first = ++last) {
      // Edits that are close share an excerpt, for as long as it stays short.
      while (last + 1 < edits.size()
          && edits.get(last + 1).after().start() - edits.get(last).after().end() <= CONTEXT
          && edits.get(last + 1).after().end() - edits.get(first).after().start() <= SHORT) {
        last++;
      }
      excerpts.add(
          new Excerpt(
              path,
              passage(before, edits.get(first).before().start(), edits.get(last).before().end()),
              passage(after, edits.get(first).after().start(), edits.get(last).after().end())));
    }
  }

  private static String passage(String text, int start, int end) {
    int from = Glyphs.boundary(text, Math.max(0, start - CONTEXT));
    int to = Glyphs.boundary(text, Math.min(text.length(), end + CONTEXT));
    return (from > 0 ? "…" : "") + text.substring(from, to) + (to < text.length() ? "…" : "");
  }
}
