package dev.countersign.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.countersign.api.ProposalBody;
import dev.countersign.api.ProposalView;
import dev.countersign.model.Problem;
import dev.countersign.model.effect.Change;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.http.OpenApiResource;
import dev.countersign.proposer.catalog.CatalogAnswer;
import dev.countersign.proposer.statement.Answer;
import dev.countersign.proposer.statement.QueryRequest;
import dev.countersign.proposer.statement.StatementRequest;
import jakarta.ws.rs.Path;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.glassfish.jersey.server.model.Resource;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The description must have every route of the API, and every field of its bodies. */
class OpenApiTest {
  private static JsonNode description;

  @BeforeAll
  static void read() {
    description = new OpenApiResource().describe();
  }

  @Test
  void listsExactlyTheRoutesThatExist() {
    List<String> served = new ArrayList<>();
    for (JavaClass type :
        new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(
                "dev.countersign.platform",
                "dev.countersign.api",
                "dev.countersign.proposer",
                "dev.countersign.reviewer")) {
      if (type.isAnnotatedWith(Path.class)) {
        collect(Resource.from(type.reflect()), "", served);
      }
    }
    List<String> described = new ArrayList<>();
    description
        .get("paths")
        .properties()
        .forEach(
            path ->
                path.getValue()
                    .fieldNames()
                    .forEachRemaining(
                        method ->
                            described.add(method.toUpperCase(Locale.ROOT) + " " + path.getKey())));
    // The rest are the review page's own.
    assertThat(served)
        .filteredOn(route -> route.matches("\\w+ /(v1/.*|.*mcp|health|metrics|openapi.json)"))
        .containsExactlyInAnyOrderElementsOf(described);
  }

  @Test
  void eachSchemaHasExactlyItsRecordsFields() {
    Map.ofEntries(
            Map.entry("StatementRequest", StatementRequest.class),
            Map.entry("QueryRequest", QueryRequest.class),
            Map.entry("ProposalRequest", ProposalBody.class),
            Map.entry("Check", Answer.Check.class),
            Map.entry("Rows", Answer.Rows.class),
            Map.entry("Refused", Answer.Refused.class),
            Map.entry("Problem", Problem.class),
            Map.entry("Catalog", CatalogAnswer.class),
            Map.entry("Relation", CatalogAnswer.RelationEntry.class),
            Map.entry("Attribute", CatalogAnswer.AttributeEntry.class),
            Map.entry("Proposal", ProposalView.class),
            Map.entry("Effect", ProposalView.EffectView.class),
            Map.entry("Change", Change.class))
        .forEach(
            (name, type) ->
                assertThat(
                        description.at("/components/schemas/" + name + "/properties").fieldNames())
                    .toIterable()
                    .as(name)
                    .containsExactlyInAnyOrderElementsOf(fields(type).toList()));
    assertThat(description.at("/components/schemas/State/enum"))
        .map(JsonNode::asText)
        .containsExactlyInAnyOrderElementsOf(Stream.of(State.values()).map(State::code).toList());
  }

  @Test
  void everyReferenceLeadsSomewhere() {
    assertThat(description.findValuesAsText("$ref"))
        .isNotEmpty()
        .allMatch(reference -> description.at(reference.substring(1)).isObject());
  }

  private static void collect(Resource resource, String prefix, List<String> routes) {
    String path = (prefix + "/" + resource.getPath()).replaceAll("/+", "/");
    resource
        .getResourceMethods()
        .forEach(method -> routes.add(method.getHttpMethod() + " " + path));
    resource.getChildResources().forEach(child -> collect(child, path, routes));
  }

  private static Stream<String> fields(Class<?> type) {
    return Stream.of(type.getRecordComponents())
        .flatMap(
            field ->
                field.getAccessor().isAnnotationPresent(JsonUnwrapped.class)
                    ? fields(field.getType())
                    : Stream.of(name(field)));
  }

  private static String name(RecordComponent field) {
    JsonProperty renamed = field.getAccessor().getAnnotation(JsonProperty.class);
    return renamed != null
        ? renamed.value()
        : field.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
  }
}
