package dev.countersign.audit.chain;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * RFC 8785 for JSON whose only numbers are small integers. Libraries for it pass numbers through
 * doubles, and parse whole documents where the auditor has a record's columns one by one.
 */
public final class CanonicalJson {
  /** Whatever PostgreSQL stored as JSON must be readable, or one record could stop the log. */
  static final JsonFactory PARSERS =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private static final long LARGEST_INTEGER = (1L << 53) - 1;
  private static final int LONGEST_INTEGER = 17;
  private static final int DEEPEST = 100;
  private static final char REPLACEMENT = 0xFFFD;

  private final JsonParser in;
  private final boolean mend;

  private CanonicalJson(JsonParser in, boolean mend) {
    this.in = in;
    this.mend = mend;
  }

  /**
   * The form in which a JSON column is logged. Any other number becomes a string of its digits, a
   * value nested too deep a string of its JSON, and half a surrogate pair U+FFFD.
   */
  public static String column(String json) {
    if (json.equals("[]")) {
      return json;
    }
    try (JsonParser in = PARSERS.createParser(json)) {
      in.nextToken();
      return column(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The same, for the value at the parser's token. */
  public static String column(JsonParser in) throws IOException {
    StringBuilder out = new StringBuilder(128);
    new CanonicalJson(in, true).value(out, 1);
    return out.toString();
  }

  /** The same, for each member of the object at the parser's token. */
  public static SortedMap<String, String> columns(JsonParser in) throws IOException {
    return new CanonicalJson(in, true).readMembers(new StringBuilder(128), 0);
  }

  /** The form of the record at the parser's token. What the auditor never writes is an error. */
  static String record(JsonParser in) throws IOException {
    StringBuilder out = new StringBuilder(512);
    new CanonicalJson(in, false).value(out, 0);
    return out.toString();
  }

  public static JsonParser parser(String json) throws IOException {
    return PARSERS.createParser(json);
  }

  /** Reads a record, which may be longer and deeper than Jackson allows by default. */
  public static JsonNode tree(String record) {
    try {
      return Json.MAPPER.readTree(parser(record));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String integer(long number) {
    return number >= -LARGEST_INTEGER && number <= LARGEST_INTEGER
        ? Long.toString(number)
        : "\"" + number + "\"";
  }

  public static String string(@Nullable String text) {
    return text == null ? "null" : quote(new StringBuilder(text.length() + 2), text).toString();
  }

  /** An object of members whose values are in canonical form already. */
  public static String object(SortedMap<String, String> members) {
    return members(new StringBuilder(512), members).toString();
  }

  private static StringBuilder members(StringBuilder out, SortedMap<String, String> members) {
    out.append('{');
    String separator = "";
    for (Map.Entry<String, String> member : members.entrySet()) {
      quote(out.append(separator), member.getKey()).append(':').append(member.getValue());
      separator = ",";
    }
    return out.append('}');
  }

  private static StringBuilder quote(StringBuilder out, String text) {
    out.append('"');
    int plain = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c == '"' || c == '\\') {
        out.append(text, plain, i).append(escape(c));
        plain = i + 1;
      }
    }
    return (plain == 0 ? out.append(text) : out.append(text, plain, text.length())).append('"');
  }

  private static String escape(char c) {
    return switch (c) {
      case '"' -> "\\\"";
      case '\\' -> "\\\\";
      case '\b' -> "\\b";
      case '\f' -> "\\f";
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> (c < 16 ? "\\u000" : "\\u00") + Integer.toHexString(c);
    };
  }

  private void value(StringBuilder out, int depth) throws IOException {
    JsonToken token = in.currentToken();
    if (token.isStructStart() && depth > DEEPEST) {
      mending("a value is nested too deep");
      quote(out, flattened());
    } else if (token == JsonToken.START_OBJECT) {
      members(out, readMembers(out, depth));
    } else if (token == JsonToken.START_ARRAY) {
      out.append('[');
      for (String separator = ""; in.nextToken() != JsonToken.END_ARRAY; separator = ",") {
        value(out.append(separator), depth + 1);
      }
      out.append(']');
    } else if (token == JsonToken.VALUE_STRING) {
      quote(out, text());
    } else if (token.isNumeric()) {
      String form =
          token == JsonToken.VALUE_NUMBER_INT && in.getTextLength() <= LONGEST_INTEGER
              ? integer(in.getLongValue())
              : string(in.getText());
      if (form.charAt(0) == '"') {
        mending("a number is not a small integer");
      }
      out.append(form);
    } else {
      out.append(token.asString());
    }
  }

  /** Leaves {@code out} as it was. */
  private SortedMap<String, String> readMembers(StringBuilder out, int depth) throws IOException {
    SortedMap<String, String> members = new TreeMap<>();
    int start = out.length();
    while (in.nextToken() != JsonToken.END_OBJECT) {
      String name = text();
      in.nextToken();
      value(out, depth + 1);
      if (members.put(name, out.substring(start)) != null) {
        mending("a name is repeated");
      }
      out.setLength(start);
    }
    return members;
  }

  private String flattened() throws IOException {
    StringBuilder out = new StringBuilder();
    int open = 0;
    boolean first = true;
    for (JsonToken token = in.currentToken(); ; token = in.nextToken()) {
      out.append(first || token.isStructEnd() ? "" : ",");
      if (token == JsonToken.FIELD_NAME || token == JsonToken.VALUE_STRING) {
        quote(out, text()).append(token == JsonToken.FIELD_NAME ? ":" : "");
      } else {
        out.append(in.getText());
      }
      first = token.isStructStart() || token == JsonToken.FIELD_NAME;
      open += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      if (open == 0) {
        return out.toString();
      }
    }
  }

  private String text() throws IOException {
    String text = in.getText();
    char[] mended = null;
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        if (Character.isSupplementaryCodePoint(text.codePointAt(i))) {
          i++;
        } else {
          mending("a string has half a surrogate pair");
          mended = mended == null ? text.toCharArray() : mended;
          mended[i] = REPLACEMENT;
        }
      }
    }
    return mended == null ? text : new String(mended);
  }

  private void mending(String what) throws JsonParseException {
    if (!mend) {
      throw new JsonParseException(in, what);
    }
  }
}
