package dev.countersign.audit.chain;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An event as a line of an export.
 *
 * @param startsRange marks the first line of an export that does not begin at seq 1
 */
public record ExportLine(Event event, boolean startsRange) {

  /** Refuses a field that it does not know, since no hash would cover it. */
  public static ExportLine parse(String line) throws IOException {
    try (JsonParser in = CanonicalJson.parser(line)) {
      expect(in, in.nextToken() == JsonToken.START_OBJECT, "it is not a JSON object");
      Map<String, @Nullable String> fields = new HashMap<>();
      while (in.nextToken() == JsonToken.FIELD_NAME) {
        String name = in.currentName();
        expect(in, !fields.containsKey(name), "a field is repeated");
        expect(in, fits(name, in.nextToken()), "a field is unknown or of the wrong type");
        fields.put(name, name.equals("record") ? CanonicalJson.record(in) : in.getValueAsString());
        if (name.equals("seq")) {
          expect(in, in.getLongValue() > 0, "seq is not positive");
        }
      }
      expect(in, in.nextToken() == null, "text follows the event");
      expect(in, fields.containsKey("proposal_id"), "it has no proposal_id");
      return new ExportLine(
          new Event(
              Long.parseLong(required(in, fields, "seq")),
              required(in, fields, "prev"),
              required(in, fields, "type"),
              fields.get("proposal_id"),
              required(in, fields, "record_hash"),
              required(in, fields, "hash"),
              fields.get("salt"),
              fields.get("record"),
              fields.get("signature"),
              null),
          fields.containsKey("starts_range"));
    }
  }

  private static boolean fits(String name, JsonToken token) {
    return switch (name) {
      case "seq" -> token == JsonToken.VALUE_NUMBER_INT;
      case "prev", "type", "record_hash", "hash", "salt", "signature" ->
          token == JsonToken.VALUE_STRING;
      case "proposal_id" -> token == JsonToken.VALUE_STRING || token == JsonToken.VALUE_NULL;
      case "record" -> token == JsonToken.START_OBJECT;
      case "starts_range" -> token == JsonToken.VALUE_TRUE;
      default -> false;
    };
  }

  private static String required(JsonParser in, Map<String, @Nullable String> fields, String name)
      throws JsonParseException {
    String value = fields.get(name);
    if (value == null) {
      throw new JsonParseException(in, "it has no " + name);
    }
    return value;
  }

  private static void expect(JsonParser in, boolean holds, String otherwise)
      throws JsonParseException {
    if (!holds) {
      throw new JsonParseException(in, otherwise);
    }
  }

  /** The line, without its end. */
  public String text() {
    StringBuilder line = new StringBuilder(1024).append("{\"seq\":").append(event.seq());
    add(line, "prev", event.prev());
    add(line, "type", event.type());
    add(line, "proposal_id", event.proposalId());
    add(line, "record_hash", event.recordHash());
    add(line, "hash", event.hash());
    if (event.record() != null) {
      add(line, "salt", event.salt());
      appendVisibly(line.append(",\"record\":"), event.record());
    }
    if (event.signature() != null) {
      add(line, "signature", event.signature());
    }
    return line.append(startsRange ? ",\"starts_range\":true}" : "}").toString();
  }

  private static void add(StringBuilder line, String name, @Nullable String value) {
    line.append(",\"").append(name).append("\":").append(CanonicalJson.string(value));
  }

  /** Escapes what a terminal would act on, and what some tools take for the end of a line. */
  private static void appendVisibly(StringBuilder line, String json) {
    int plain = 0;
    for (int i = 0; i < json.length(); i++) {
      char c = json.charAt(i);
      if (c >= 0x7F
          && (c <= 0x9F || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069))) {
        line.append(json, plain, i).append("\\u%04x".formatted((int) c));
        plain = i + 1;
      }
    }
    line.append(plain == 0 ? json : json.substring(plain));
  }
}
