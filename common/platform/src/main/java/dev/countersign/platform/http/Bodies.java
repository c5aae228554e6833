package dev.countersign.platform.http;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import dev.countersign.model.Json;
import dev.countersign.model.Limits;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Reads a caller's JSON object into a record, strictly: no unknown field, no value of the wrong
 * type, and no text that PostgreSQL cannot store. An empty body is an empty object.
 */
public final class Bodies {
  /** Each name, value and bracket counts. As objects, 4 MiB of them would take 100 MiB. */
  private static final int MOST_TOKENS = 250_000;

  private static final ObjectMapper STRICT = strict();
  private static final int LONGEST_QUOTED = 80;

  /** An oversized body is read this far, so that its sender sees the answer and not a reset. */
  private static final long MOST_DISCARDED = 8L * Limits.REQUEST_BYTES;

  private Bodies() {}

  private static ObjectMapper strict() {
    ObjectMapper mapper =
        Json.MAPPER
            .copy()
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS);
    JsonFactory factory = mapper.getFactory();
    factory.setStreamReadConstraints(
        factory.streamReadConstraints().rebuild().maxTokenCount(MOST_TOKENS).build());
    for (CoercionInputShape shape :
        List.of(CoercionInputShape.Integer, CoercionInputShape.Float, CoercionInputShape.Boolean)) {
      mapper.coercionConfigFor(String.class).setCoercion(shape, CoercionAction.Fail);
    }
    for (Class<?> type : List.of(Long.class, Integer.class, Boolean.class)) {
      mapper
          .coercionConfigFor(type)
          .setCoercion(CoercionInputShape.String, CoercionAction.Fail)
          .setCoercion(CoercionInputShape.EmptyString, CoercionAction.Fail);
    }
    return mapper;
  }

  public static <T> T read(InputStream body, Class<T> type) {
    return read(bytes(body), type);
  }

  /** Any JSON value, within the size limit. */
  public static JsonNode tree(InputStream body) {
    return tree(bytes(body));
  }

  static void discard(InputStream body) throws IOException {
    body.skip(MOST_DISCARDED);
  }

  private static byte[] bytes(InputStream body) {
    try {
      byte[] bytes = body.readNBytes(Limits.REQUEST_BYTES + 1);
      if (bytes.length > Limits.REQUEST_BYTES) {
        discard(body);
      }
      return bytes;
    } catch (IOException e) {
      throw invalid("The request's body ended early.", "Send the request again.");
    }
  }

  public static <T> T read(byte[] body, Class<T> type) {
    JsonNode tree = tree(body);
    return read(tree.isMissingNode() ? STRICT.createObjectNode() : tree, type);
  }

  public static JsonNode tree(byte[] body) {
    if (body.length > Limits.REQUEST_BYTES) {
      throw new Refusal(
          Reason.TOO_LARGE,
          "The request is larger than 4 MiB.",
          "Split it into smaller proposals.");
    }
    try {
      return STRICT.readTree(body);
    } catch (JsonProcessingException e) {
      if (e instanceof StreamConstraintsException
          && e.getOriginalMessage().contains("getMaxTokenCount")) {
        throw new Refusal(
            Reason.TOO_LARGE,
            "The request has more than 250,000 JSON values.",
            "Split it into smaller proposals, or send a long array as one string.");
      }
      JsonLocation at = e.getLocation();
      String cause =
          String.valueOf(e.getOriginalMessage())
              .replaceAll(
                  "(?s)( \\(start marker| \\(bound as|, from `|: was expecting \\(JSON|: enable `).*",
                  "");
      throw invalid(
          "The body is not valid JSON"
              + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr())
              + ": "
              + brief(cause)
              + ".",
          "Send one JSON object, in UTF-8.");
    } catch (IOException | NumberFormatException e) {
      throw invalid("The body cannot be read as JSON text.", "Send one JSON object, in UTF-8.");
    }
  }

  public static <T> T read(JsonNode tree, Class<T> type) {
    if (!tree.isObject()) {
      throw invalid(
          "The body must be a JSON object.", "Send an object such as {\"sql\": \"...\"}.");
    }
    checkText(tree, 0);
    try {
      return STRICT.treeToValue(tree, type);
    } catch (UnrecognizedPropertyException e) {
      throw invalid(
          "The field " + path(e) + " is unknown.",
          "The fields here are "
              + e.getKnownPropertyIds().stream()
                  .map(String::valueOf)
                  .sorted()
                  .collect(Collectors.joining(", "))
              + ".");
    } catch (JsonProcessingException e) {
      throw invalid(
          (e instanceof JsonMappingException mapping ? "The field " + path(mapping) : "A field")
              + " has a value that it cannot take.",
          "GET /openapi.json gives each field's type.");
    }
  }

  private static void checkText(JsonNode node, int depth) {
    if (depth > Limits.NESTING) {
      throw invalid(
          "The body is nested more than " + Limits.NESTING + " levels deep.",
          "Send a deep value as a string of JSON.");
    }
    if (node.isTextual()) {
      checkText(node.textValue());
    }
    for (Map.Entry<String, JsonNode> field : node.properties()) {
      checkText(field.getKey());
    }
    for (JsonNode child : node) {
      checkText(child, depth + 1);
    }
  }

  private static void checkText(String text) {
    if (text.codePoints().anyMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE)) {
      throw invalid(
          "A string holds a NUL character or half of a surrogate pair, which PostgreSQL cannot store.",
          "Remove it, or send bytes in bytea's hex form.");
    }
  }

  private static String path(JsonMappingException failure) {
    return brief(
        failure.getPath().stream()
            .map(
                step ->
                    step.getFieldName() != null
                        ? "." + step.getFieldName()
                        : "[" + step.getIndex() + "]")
            .collect(Collectors.joining())
            .replaceFirst("^\\.", ""));
  }

  private static String brief(String text) {
    return text.length() <= LONGEST_QUOTED
        ? text
        : text.substring(0, text.offsetByCodePoints(0, LONGEST_QUOTED / 2)) + "…";
  }

  public static Refusal invalid(String message, String hint) {
    return new Refusal(Reason.INVALID_REQUEST, message, hint);
  }
}
