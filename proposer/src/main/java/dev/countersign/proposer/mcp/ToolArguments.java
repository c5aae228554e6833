package dev.countersign.proposer.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.countersign.model.Json;
import dev.countersign.model.Refusal;
import dev.countersign.platform.http.Bodies;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;

/**
 * A tool's arguments, brought from the forms in which hosts send them to the form of its schema: an
 * empty text or list stands for an omitted value, {@code 5.0} and {@code "5"} for 5, and a text of
 * JSON for a list. A host's own extra field is set aside, but one that may be meant to limit the
 * call is refused.
 */
final class ToolArguments {
  /** Words that ask for a check, a limit or an identity, in a name that is in snake case. */
  private static final Pattern RESTRICTING =
      Pattern.compile(
          "(^|_)(row|expect|assert|idempot|dry|limit|max|rollback|preview|simulat|read_?only|param|tenant)"
              + "|^(role|workspace(_id)?|on_behalf_of)$");

  private static final Pattern WORD_START = Pattern.compile("(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]+");

  /** Past this, a host that holds numbers as doubles may have changed the digits. */
  private static final BigDecimal LARGEST_EXACT = BigDecimal.valueOf(1L << 53);

  private static final int LONGEST_NAME = 40;
  private static final int MOST_NAMES = 1000;
  private static final int MOST_REPORTED = 10;

  private final Set<String> ignored = new LinkedHashSet<>();
  private final ObjectNode values;

  /** Throws {@code invalid_request} for a field that must not be ignored. */
  ToolArguments(JsonNode sent, JsonNode schema) {
    values = object(sent, schema);
  }

  /** The names of the extra fields, or the first few. */
  List<String> ignored() {
    return ignored.stream().limit(MOST_REPORTED).toList();
  }

  /** Takes out these arguments, which a route has in its URL, and reads them as {@code type}. */
  <T> T take(Class<T> type, String... names) {
    T taken = Bodies.read(values.objectNode().<ObjectNode>setAll(values).retain(names), type);
    values.remove(List.of(names));
    return taken;
  }

  /** Reads all that have not been taken. */
  <T> T rest(Class<T> type) {
    return Bodies.read(values, type);
  }

  private ObjectNode object(JsonNode sent, JsonNode schema) {
    ObjectNode object = Json.MAPPER.createObjectNode();
    JsonNode known = schema.path("properties");
    for (Map.Entry<String, JsonNode> field : sent.properties()) {
      if (isEmpty(field.getValue())) {
        continue;
      }
      if (known.has(field.getKey())) {
        JsonNode value = converted(field.getValue(), known.path(field.getKey()));
        if (!isEmpty(value)) {
          object.set(field.getKey(), value);
        }
      } else {
        ignore(AnswerLimit.clip(field.getKey(), LONGEST_NAME), known);
      }
    }
    return object;
  }

  /** A value that cannot be converted is left as it is, for the tool to refuse. */
  private JsonNode converted(JsonNode value, JsonNode schema) {
    return switch (schema.path("type").asText()) {
      case "string" -> value.isNumber() ? TextNode.valueOf(whole(value).asText()) : value;
      case "integer", "boolean" -> whole(parsed(value));
      case "array" -> list(value, schema.path("items"));
      case "object" -> value.isObject() ? object(value, schema) : value;
      default -> whole(value);
    };
  }

  private JsonNode list(JsonNode sent, JsonNode items) {
    String type = items.path("type").asText();
    JsonNode given = parsed(sent);
    if (sent.isTextual() && !given.isArray() && type.equals("string")) {
      given =
          Json.MAPPER.valueToTree(
              Arrays.stream(sent.textValue().split(",", MOST_NAMES)).map(String::strip).toList());
    }
    if (!given.isArray()) {
      return sent;
    }
    ArrayNode list = Json.MAPPER.createArrayNode();
    given
        .valueStream()
        .map(item -> converted(item, items))
        // A statement's params have several types, and there null and '' are values.
        .filter(item -> type.isEmpty() || !isEmpty(item))
        .forEach(list::add);
    return list;
  }

  private void ignore(String name, JsonNode known) {
    String words = WORD_START.matcher(name).replaceAll("_").toLowerCase(Locale.ROOT);
    List<String> names = known.propertyStream().map(Map.Entry::getKey).toList();
    if (RESTRICTING.matcher(words).find()
        || names.stream()
            .anyMatch(each -> new LevenshteinDistance(each.length() / 3).apply(words, each) >= 0)) {
      throw Bodies.invalid(
          "This tool has no argument "
              + name
              + ", and it looks too important to ignore. Nothing ran.",
          "Correct it or leave it out. The arguments here are " + String.join(", ", names) + ".");
    }
    ignored.add(name);
  }

  private static JsonNode parsed(JsonNode value) {
    try {
      return value.isTextual()
          ? Bodies.tree(value.textValue().getBytes(StandardCharsets.UTF_8))
          : value;
    } catch (Refusal notJson) {
      return value;
    }
  }

  /** A double is written as 5.0 or 1.0E7. More zeros, as in 5.00, are the sender's own and stay. */
  private static JsonNode whole(JsonNode value) {
    if (value instanceof ArrayNode list) {
      return list.arrayNode().addAll(list.valueStream().map(ToolArguments::whole).toList());
    }
    return value.isFloatingPointNumber()
            && value.decimalValue().scale() <= 1
            && value.decimalValue().abs().compareTo(LARGEST_EXACT) < 0
            && value.canConvertToExactIntegral()
        ? LongNode.valueOf(value.longValue())
        : value;
  }

  private static boolean isEmpty(JsonNode value) {
    return value.isNull()
        || "".equals(value.textValue())
        || (value.isContainerNode() && value.isEmpty());
  }
}
