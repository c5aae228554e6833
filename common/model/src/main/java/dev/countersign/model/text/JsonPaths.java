package dev.countersign.model.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Names the places inside a JSON value, as in {@code .lines[2].price}. */
public final class JsonPaths {
  private static final Pattern PLAIN_KEY = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*");

  private JsonPaths() {}

  /** Empty unless the text is a JSON object or array with no repeated key. */
  static Optional<JsonNode> container(@Nullable String text) {
    if (text == null || !(text.startsWith("{") || text.startsWith("["))) {
      return Optional.empty();
    }
    try {
      return Optional.of(Json.MAPPER.readTree(text));
    } catch (JsonProcessingException | NumberFormatException e) {
      return Optional.empty();
    }
  }

  /** Each scalar's text, by its path. Anything but an object or array is one scalar. */
  public static Map<String, @Nullable String> leaves(@Nullable String text) {
    Map<String, @Nullable String> leaves = new LinkedHashMap<>();
    container(text).ifPresentOrElse(root -> collect("", root, leaves), () -> leaves.put("", text));
    return leaves;
  }

  static String child(String path, String key) {
    return path + "." + (PLAIN_KEY.matcher(key).matches() ? key : Json.write(key));
  }

  private static void collect(String path, JsonNode node, Map<String, @Nullable String> leaves) {
    if (node.isObject()) {
      node.properties()
          .forEach(each -> collect(child(path, each.getKey()), each.getValue(), leaves));
    } else if (node.isArray()) {
      for (int i = 0; i < node.size(); i++) {
        collect(path + "[" + i + "]", node.get(i), leaves);
      }
    } else {
      // The string "12" keeps its quotes, so that it is not taken for the number.
      boolean quoted = node.isTextual() && node.textValue().matches("-?[\\d.]+|true|false");
      leaves.put(path, node.isNull() ? null : quoted ? node.toString() : node.asText());
    }
  }
}
