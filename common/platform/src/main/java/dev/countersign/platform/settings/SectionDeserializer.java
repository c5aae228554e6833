package dev.countersign.platform.settings;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Setting;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Checks a section's keys and fills in its defaults, and then lets Jackson build the record. */
final class SectionDeserializer extends DelegatingDeserializer {
  private static final long serialVersionUID = 1L;
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  SectionDeserializer(JsonDeserializer<?> record) {
    super(record);
  }

  @Override
  protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> record) {
    return new SectionDeserializer(record);
  }

  @Override
  public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
    return bind(context.readTree(parser), context);
  }

  /** A section with nothing after its key has all of its defaults. */
  @Override
  public Object getNullValue(DeserializationContext context) throws JsonMappingException {
    try {
      return bind(NODES.objectNode(), context);
    } catch (IOException e) {
      throw e instanceof JsonMappingException mapping
          ? mapping
          : JsonMappingException.fromUnexpectedIOE(e);
    }
  }

  private Object bind(JsonNode given, DeserializationContext context) throws IOException {
    try (JsonParser parser = completed(given).traverse()) {
      parser.nextToken();
      return _delegatee.deserialize(parser, context);
    } catch (IllegalArgumentException e) {
      throw JsonMappingException.from(context, e.getMessage(), e);
    }
  }

  private ObjectNode completed(JsonNode given) {
    if (!given.isObject()) {
      throw new IllegalArgumentException(notASection(given));
    }
    List<SettingKey> keys = SettingKey.of(handledType());
    List<String> names = keys.stream().map(SettingKey::name).toList();
    for (Map.Entry<String, JsonNode> written : given.properties()) {
      check(written.getKey(), written.getValue(), names);
    }
    ObjectNode completed = NODES.objectNode();
    for (SettingKey key : keys) {
      JsonNode value = given.path(key.name());
      if (!isEmpty(value)) {
        if (key.isMap() && !value.isObject()) {
          throw new InvalidSetting(key.name(), notASection(value));
        }
        completed.set(key.name(), value);
      } else if (key.isList() && value.isTextual()) {
        // A variable that gave nothing makes an empty list. The default might allow more.
        completed.putArray(key.name());
      } else if (!key.isNullable()) {
        completed.set(key.name(), absent(key));
      }
    }
    return completed;
  }

  private void check(String key, JsonNode value, List<String> known) {
    if (!known.contains(key)) {
      LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
      String nearest =
          Collections.min(known, Comparator.comparing(name -> distance.apply(key, name)));
      throw new InvalidSetting(
          key,
          "unknown key. Did you mean %s? The keys here are %s"
              .formatted(nearest, String.join(", ", known)));
    }
    if (handledType().isAnnotationPresent(Setting.NoEmptyKeys.class)
        && (isEmpty(value) || (value.isArray() && value.isEmpty()))) {
      throw new InvalidSetting(key, "this is empty. Give it a value, or remove the key");
    }
  }

  /** Given null, a section takes its defaults, and a single value says that it is required. */
  private static JsonNode absent(SettingKey key) {
    if (!key.defaultText().isEmpty()) {
      return NODES.textNode(key.defaultText());
    }
    if (key.isList()) {
      return NODES.arrayNode();
    }
    return key.isMap() ? NODES.objectNode() : NODES.nullNode();
  }

  static boolean isEmpty(JsonNode value) {
    return value.isMissingNode() || value.isNull() || "".equals(value.textValue());
  }

  private static String notASection(JsonNode value) {
    return value.asText().contains("\u00a0")
        ? "there is a non-breaking space in this section. Type a plain one"
        : "this must be a section of `key: value` lines, with a space after each colon";
  }
}
