package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Failure;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Sql;
import dev.countersign.model.text.Nouns;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "catalog",
    description = "Shows the tables and columns that the agent can see.",
    footer = {"  countersign catalog", "  countersign catalog public.orders"})
public final class CatalogCommand extends ClientCommand {
  private static final Map<String, String> KINDS =
      Map.of(
          "r",
          "table",
          "p",
          "partitioned table",
          "v",
          "view",
          "m",
          "materialized view",
          "f",
          "foreign table");

  @Parameters(
      paramLabel = "RELATION",
      arity = "0..1",
      description = "One table or view; without a schema, the first on the search path.")
  private @Nullable String relation;

  @Option(names = "--schemas", paramLabel = "A,B", description = "Only these schemas.")
  private @Nullable String schemas;

  @Override
  public Integer call() {
    JsonNode answer = api().get(path());
    json.print(terminal(), answer, () -> describe(answer));
    return 0;
  }

  private String path() {
    if (relation == null) {
      return "/v1/catalog" + (schemas == null ? "" : "?schemas=" + Api.encode(schemas));
    }
    try {
      List<String> parts = QualifiedName.split(relation);
      if (parts.size() == 1) {
        return "/v1/catalog/" + Api.encode(Sql.identifier(parts.get(0)));
      }
      QualifiedName name = QualifiedName.parse(relation);
      return "/v1/catalog/" + Api.encode(name.schema()) + "/" + Api.encode(name.name());
    } catch (IllegalArgumentException e) {
      throw Failure.usage(e.getMessage() + ".");
    }
  }

  private void describe(JsonNode answer) {
    if (answer.findValue("attributes") == null) {
      terminal()
          .line("The agent can see no table. Check its role's grants and its allowed_schemas.");
    }
    for (JsonNode schema : answer.path("schemas")) {
      for (JsonNode each : schema.path("relations")) {
        relation(
            new QualifiedName(schema.path("name").asText(), each.path("name").asText()).toString(),
            each);
        terminal().line("");
      }
    }
    for (JsonNode function : answer.path("functions")) {
      terminal()
          .line(
              "Function %s(%s) returns %s"
                  .formatted(
                      function.path("name").asText(),
                      function.path("arguments").asText(),
                      function.path("returns").asText()));
    }
    answer
        .path("named_statements")
        .properties()
        .forEach(
            each ->
                terminal()
                    .line("Named statement " + each.getKey() + ": " + each.getValue().asText()));
  }

  private void relation(String name, JsonNode relation) {
    String size =
        relation.hasNonNull("estimated_rows")
            ? ", about " + Nouns.count(relation.path("estimated_rows").asLong(), "row")
            : "";
    terminal()
        .line(
            (name
                    + " ("
                    + KINDS.getOrDefault(relation.path("relkind").asText(), "relation")
                    + size
                    + ") "
                    + remarks(relation))
                .strip());
    List<List<String>> rows = new ArrayList<>();
    for (JsonNode column : relation.path("attributes")) {
      rows.add(
          List.of(
              column.path("name").asText(),
              column.path("type").asText(),
              (facts(column) + " " + remarks(column)).strip()));
    }
    terminal().table("  ", rows);
    terminal().line("  privileges: " + ValueText.joined(relation.path("privileges")));
    for (JsonNode index : relation.path("indexes")) {
      terminal()
          .line(
              "  index "
                  + index.path("name").asText()
                  + " ("
                  + ValueText.joined(index.path("columns"))
                  + ")");
    }
  }

  private static String facts(JsonNode column) {
    List<String> facts = new ArrayList<>();
    if (column.path("primary_key").asBoolean()) {
      facts.add("primary key");
    } else if (!column.path("nullable").asBoolean(true)) {
      facts.add("not null");
    }
    for (String field : List.of("default", "references")) {
      if (column.hasNonNull(field)) {
        facts.add(field + " " + column.path(field).asText());
      }
    }
    if (!column.path("enum_labels").isEmpty()) {
      facts.add("one of " + ValueText.joined(column.path("enum_labels")));
    }
    if (column.has("privileges")) {
      facts.add("only " + ValueText.joined(column.path("privileges")));
    }
    return String.join("; ", facts);
  }

  private static String remarks(JsonNode object) {
    String annotations =
        object.path("annotations").isEmpty() ? "" : object.path("annotations") + " ";
    return (annotations
            + (object.hasNonNull("comment")
                ? "-- " + object.path("comment").path("text").asText()
                : ""))
        .strip();
  }
}
