package dev.countersign.cli.operator;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Refusal;
import dev.countersign.platform.http.Bodies;
import dev.countersign.store.Jdbc;
import dev.countersign.store.review.Annotation;
import dev.countersign.store.review.Annotations;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "annotate",
    description = {
      "Annotates a table or a column. {\"pii\": true} masks it for reviewers without the right.",
      "The JSON is merged into what is there, and a null removes its key. Agents read annotations in the catalog."
    },
    footer = "  countersign annotate public.customer.email '{\"pii\": true}'")
public final class AnnotateCommand extends OperatorCommand {
  private static final int LONGEST_JSON = 16 << 10;

  /** {@code now} is the object's name today, or null if it has been dropped. */
  record Entry(String object, @Nullable String now, JsonNode value) {}

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "OBJECT",
      description = "schema.table, or schema.table.column.")
  private @Nullable String object;

  @Parameters(index = "1", arity = "0..1", paramLabel = "JSON", description = "A JSON object.")
  private @Nullable String value;

  @Option(
      names = "--list",
      description = "List the annotations, and what has been renamed or dropped.")
  private boolean list;

  @Option(names = "--remove", description = "Remove the object's annotation, and with it any mask.")
  private boolean remove;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws SQLException {
    if (list && object == null && !remove) {
      return list();
    }
    if (list || object == null || remove == (value != null)) {
      throw Failure.usage("Give OBJECT and JSON, or OBJECT and --remove, or --list alone.");
    }
    List<String> parts = parts(object);
    QualifiedName table = new QualifiedName(parts.get(0), parts.get(1));
    String column = parts.size() == 3 ? parts.get(2) : null;
    String name = Annotation.name(table, column);
    ObjectNode changes = value == null ? null : parse(value);
    try (Connection connection = connect(settings())) {
      JsonNode result =
          Jdbc.transaction(
              connection,
              transaction -> {
                if (changes != null) {
                  return Annotations.merge(transaction, table, column, changes, actor());
                }
                Annotations.remove(transaction, table, column, actor());
                return Json.MAPPER.nullNode();
              });
      json.print(
          terminal(),
          Map.of("object", name, "value", result),
          () -> terminal().line(name + (remove ? " has no annotation now." : " " + result)));
      return 0;
    }
  }

  private int list() throws SQLException {
    try (Connection connection = connect(settings())) {
      List<Entry> entries =
          Annotations.load(connection).stream()
              .map(each -> new Entry(each.object(), each.objectNow().orElse(null), each.value()))
              .toList();
      json.print(
          terminal(),
          Map.of("items", entries),
          () -> {
            if (entries.isEmpty()) {
              terminal().line("Nothing is annotated.");
            } else {
              terminal().table("", entries.stream().map(AnnotateCommand::describe).toList());
            }
          });
      return 0;
    }
  }

  private static List<String> describe(Entry entry) {
    String fate =
        entry.now() == null
            ? "dropped"
            : entry.now().equals(entry.object()) ? "" : "renamed to " + entry.now();
    return List.of(entry.object(), entry.value().toString(), fate);
  }

  private static List<String> parts(String name) {
    try {
      List<String> parts = QualifiedName.split(name);
      if (parts.size() != 2 && parts.size() != 3) {
        throw Failure.usage("Name a table as schema.table, and a column as schema.table.column.");
      }
      return parts;
    } catch (IllegalArgumentException e) {
      throw Failure.usage(e.getMessage() + ".");
    }
  }

  private static ObjectNode parse(String text) {
    if (text.length() > LONGEST_JSON) {
      throw Failure.usage(
          "An annotation holds at most 16 KiB, since agents read it with every catalog. Shorten it.");
    }
    try {
      ObjectNode parsed =
          Bodies.read(Bodies.tree(text.getBytes(StandardCharsets.UTF_8)), ObjectNode.class);
      if (parsed.properties().stream()
          .map(Map.Entry::getKey)
          .anyMatch(
              key -> key.strip().equalsIgnoreCase(Annotation.PII) && !key.equals(Annotation.PII))) {
        throw Failure.usage("Only \"pii\", in lower case, masks anything. Spell it that way.");
      }
      return parsed;
    } catch (Refusal e) {
      throw Failure.usage(
          "The annotation must be one JSON object without a NUL. Put it in single quotes, such as '{\"pii\": true}'.");
    }
  }
}
