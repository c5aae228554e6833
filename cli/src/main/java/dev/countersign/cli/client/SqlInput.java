package dev.countersign.cli.client;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.guard.syntax.SqlScript;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.Limits;
import dev.countersign.platform.settings.TextFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The ways to give a statement, as a picocli mixin: in place, by name, or in a file. */
final class SqlInput {
  /** UTF-32 takes four bytes for what the request sends as one. */
  private static final int LARGEST_FILE = 4 * Limits.REQUEST_BYTES;

  @Parameters(paramLabel = "SQL", arity = "0..1", description = "The SQL, in quotes.")
  private @Nullable String sql;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "F",
      order = 1,
      description = "Read SQL, or the request's JSON, from a file; - is standard input.")
  private @Nullable String file;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      order = 2,
      description = "Use one of the agent's named statements.")
  private @Nullable String name;

  @Option(
      names = {"-p", "--param"},
      paramLabel = "VALUE",
      order = 3,
      description = "The value of $1; repeat it for $2 and so on.")
  private List<String> values = new ArrayList<>();

  @Option(
      names = "--params",
      paramLabel = "JSON",
      order = 4,
      description = "All the values as a JSON array, which can hold null.")
  private @Nullable String params;

  /** The request's body: one statement's fields at the top level, or several in statements. */
  ObjectNode body(InputStream standardInput) throws IOException {
    if (Stream.of(sql, file, name).filter(Objects::nonNull).count() != 1) {
      throw Failure.usage("Give exactly one of SQL in quotes, --file F and --name NAME.");
    }
    ObjectNode body;
    if (file != null) {
      body =
          file.equals("-")
              ? parse(
                  "standard input", TextFile.read(standardInput, "standard input", LARGEST_FILE))
              : parse(file, TextFile.read(Path.of(file), LARGEST_FILE));
    } else if (sql != null) {
      if (sql.toLowerCase(Locale.ROOT).matches("\\S+\\.(sql|json)")) {
        throw Failure.usage(sql + " looks like a file's name. Give it as --file " + sql + ".");
      }
      body = script("The SQL", sql);
    } else {
      body = ClientCommand.object().put("name", name);
    }
    if (params != null || !values.isEmpty()) {
      single(
              body,
              "Parameters are for one statement. For several, give each its params in a JSON file.")
          .set("params", parameters());
    }
    return body;
  }

  /** Refuses a body of several statements with {@code otherwise}. */
  static ObjectNode single(ObjectNode body, String otherwise) {
    if (body.has("statements")) {
      throw Failure.usage(otherwise);
    }
    return body;
  }

  private JsonNode parameters() {
    if (params == null) {
      ArrayNode texts = Json.MAPPER.createArrayNode();
      values.forEach(texts::add);
      return texts;
    }
    JsonNode parsed = json("--params", params);
    if (!parsed.isArray() || !values.isEmpty()) {
      throw Failure.usage(
          "Give either --params with a JSON array, such as '[7, null]', or --param for each value.");
    }
    return parsed;
  }

  private static ObjectNode parse(String source, String text) {
    String start = text.stripLeading();
    if (start.isEmpty()) {
      throw Failure.usage(source + " is empty. Put SQL, or the request's JSON, in it.");
    }
    if (!start.startsWith("{")
        && !start.startsWith("[")
        && !source.toLowerCase(Locale.ROOT).endsWith(".json")) {
      return script(source, withPlainLineEnds(text));
    }
    JsonNode parsed = json(source, text);
    if (parsed instanceof ObjectNode object) {
      return object;
    }
    throw Failure.usage(
        source + " must hold one JSON object, such as {\"statements\": [{\"sql\": \"...\"}]}.");
  }

  /**
   * When every line ends in CRLF, or in CR, that is the editor's habit and no part of a string that
   * spans lines. In a file with mixed ends, each is taken as meant.
   */
  private static String withPlainLineEnds(String text) {
    if (text.indexOf('\n') < 0) {
      return text.replace('\r', '\n');
    }
    return text.replace("\r\n", "").indexOf('\n') < 0 ? text.replace("\r\n", "\n") : text;
  }

  private static ObjectNode script(String source, String text) {
    List<String> statements;
    try {
      statements = SqlScript.statements(text);
    } catch (Failure e) {
      throw Failure.usage(
          String.valueOf(e.getMessage())
              .replaceFirst("^Line", Matcher.quoteReplacement(source) + ", line"));
    }
    ObjectNode body = ClientCommand.object();
    if (statements.size() == 1) {
      return body.put("sql", statements.get(0));
    }
    ArrayNode listed = body.putArray("statements");
    statements.forEach(statement -> listed.addObject().put("sql", statement));
    return body;
  }

  private static JsonNode json(String source, String text) {
    try {
      return Json.MAPPER.readTree(text);
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String where = at == null ? "" : ", line " + at.getLineNr() + ", column " + at.getColumnNr();
      throw Failure.usage(source + where + ": " + cause(String.valueOf(e.getOriginalMessage())));
    }
  }

  private static String cause(String message) {
    if (message.contains("comment")) {
      return "JSON has no comments. Remove this one.";
    }
    if (message.contains("Trailing token")) {
      return "more follows the end of the JSON. Keep one object, with every statement in its \"statements\".";
    }
    if (message.contains("end-of-input")) {
      return "the JSON ends before its last quote or bracket is closed. Check that the file is whole.";
    }
    if (message.matches("(?s)Unexpected character \\('[}\\]]'.*")) {
      return "JSON allows no comma or colon just before a closing bracket. Remove it, or add the value.";
    }
    return "this is not valid JSON: "
        + message.replaceAll("(?s) \\((for |from ).*|: enable `.*", "")
        + ". Correct it.";
  }
}
