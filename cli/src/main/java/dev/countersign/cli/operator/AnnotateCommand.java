package dev.countersign.cli.operator;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.admin.policy.AnnotationEdit;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import dev.countersign.store.review.Annotations;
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
      "Annotates a table or a column. {\"pii\": true} masks it for agents and reviewers without the right.",
      "The JSON is merged into what is there, and a null removes its key. Agents read annotations in the catalog."
    },
    footer = "  countersign annotate public.customer.email '{\"pii\": true}'")
public final class AnnotateCommand extends OperatorCommand {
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
    AnnotationEdit edit = AnnotationEdit.of(object, value);
    String name = edit.object();
    try (Connection connection = connect(settings())) {
      JsonNode result = edit.apply(connection, actor());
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
}
