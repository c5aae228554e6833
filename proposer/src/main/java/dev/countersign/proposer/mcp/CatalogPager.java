package dev.countersign.proposer.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Json;
import dev.countersign.platform.http.Bodies;
import dev.countersign.proposer.catalog.CatalogAnswer;
import dev.countersign.proposer.catalog.CatalogAnswer.RelationEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Searches and pages a catalog, for the tools {@code catalog} and {@code describe}.
 *
 * @param search a part of a name, in any case
 * @param cursor the {@code next_cursor} of the page before
 */
record CatalogPager(@Nullable String search, @Nullable String cursor) {
  CatalogPager {
    search = search == null ? null : search.strip().toLowerCase(Locale.ROOT);
  }

  /** A catalog that is too large lists only its relations' names, unless it is searched. */
  ObjectNode catalog(CatalogAnswer catalog, AnswerLimit limit) {
    List<Consumer<ObjectNode>> detailed = entries(catalog, true);
    if (search != null) {
      return page(detailed.size(), limit, (from, to) -> build(detailed.subList(from, to)));
    }
    if (cursor == null
        && limit.mostThatFit(detailed.size(), count -> build(detailed.subList(0, count)))
            == detailed.size()) {
      return Json.MAPPER.valueToTree(catalog);
    }
    List<Consumer<ObjectNode>> names = entries(catalog, false);
    return page(
        names.size(),
        limit,
        (from, to) ->
            AnswerLimit.truncated(
                build(names.subList(from, to)),
                "The catalog is large, so these are names only. Call describe for one table, or catalog with search."));
  }

  /** One relation, with a page of its columns. */
  ObjectNode relation(CatalogAnswer described, AnswerLimit limit) {
    ObjectNode answer = Json.MAPPER.valueToTree(described);
    List<JsonNode> columns =
        columns(answer)
            .valueStream()
            .filter(column -> matches(column.path("name").asText()))
            .toList();
    columns(answer).removeAll();
    return page(
        columns.size(),
        limit,
        (from, to) -> {
          ObjectNode page = answer.deepCopy();
          columns(page).addAll(columns.subList(from, to));
          return page;
        });
  }

  private static ArrayNode columns(ObjectNode described) {
    return (ArrayNode) described.at("/schemas/0/relations/0/attributes");
  }

  /** Each entry adds itself to an answer. */
  private List<Consumer<ObjectNode>> entries(CatalogAnswer catalog, boolean detailed) {
    List<Consumer<ObjectNode>> entries = new ArrayList<>();
    catalog
        .namedStatements()
        .forEach(
            (name, sql) -> {
              if (matches(name)) {
                entries.add(answer -> answer.withObjectProperty("named_statements").put(name, sql));
              }
            });
    for (CatalogAnswer.FunctionEntry function : catalog.functions()) {
      if (matches(function.name().toString())) {
        entries.add(
            answer ->
                answer
                    .withArrayProperty("functions")
                    .add(Json.MAPPER.<JsonNode>valueToTree(function)));
      }
    }
    for (CatalogAnswer.SchemaEntry schema : catalog.schemas()) {
      for (RelationEntry relation : schema.relations()) {
        if (matches(schema.name() + "." + relation.name())
            || relation.attributes().stream().anyMatch(column -> matches(column.name()))) {
          entries.add(
              answer ->
                  relations(answer, schema.name())
                      .add(detailed ? Json.MAPPER.valueToTree(relation) : nameOnly(relation)));
        }
      }
    }
    return entries;
  }

  private static JsonNode nameOnly(RelationEntry relation) {
    return Json.MAPPER
        .createObjectNode()
        .put("name", relation.name())
        .put("relkind", String.valueOf(relation.relkind()));
  }

  private static ArrayNode relations(ObjectNode answer, String schema) {
    ArrayNode schemas = answer.withArrayProperty("schemas");
    JsonNode last = schemas.path(schemas.size() - 1);
    return (schema.equals(last.path("name").textValue())
            ? last
            : schemas.addObject().put("name", schema))
        .withArrayProperty("relations");
  }

  private static ObjectNode build(List<Consumer<ObjectNode>> entries) {
    ObjectNode answer = Json.MAPPER.createObjectNode();
    answer.putArray("schemas");
    entries.forEach(entry -> entry.accept(answer));
    return answer;
  }

  private ObjectNode page(
      int total, AnswerLimit limit, BiFunction<Integer, Integer, ObjectNode> slice) {
    if (cursor != null && !cursor.matches("\\d{1,9}")) {
      throw Bodies.invalid(
          "cursor is not one that this tool gave.", "Send a next_cursor, or leave it out.");
    }
    int from = cursor == null ? 0 : Math.min(Integer.parseInt(cursor), total);
    IntFunction<ObjectNode> page =
        count -> {
          ObjectNode answer = slice.apply(from, from + count);
          return from + count == total
              ? answer
              : AnswerLimit.truncated(answer, AnswerLimit.NEXT_PAGE)
                  .put("next_cursor", Integer.toString(from + count));
        };
    return page.apply(limit.mostThatFit(total - from, page));
  }

  private boolean matches(String name) {
    return search == null || name.toLowerCase(Locale.ROOT).contains(search);
  }
}
