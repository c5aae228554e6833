package dev.countersign.proposer.statement;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.Problem;
import dev.countersign.model.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's plan, as one agent may see it: no conditions, and no name of anything that a view or
 * a function reads on its behalf.
 */
final class Plan {
  /** PostgreSQL plans deeper than JSON writers and readers like to go. */
  private static final int DEEPEST = 100;

  /** One step of a plan. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Step(
      String nodeType,
      @Nullable String relation,
      @Nullable String index,
      long estimatedRows,
      double estimatedTotalCost,
      List<Step> children) {}

  private final AgentView view;
  private final Map<String, List<Relation>> reached;
  private final Set<String> relations = new LinkedHashSet<>();
  private final Set<String> indexes = new LinkedHashSet<>();
  private final Set<String> nodeTypes = new LinkedHashSet<>();
  private final Step root;

  /** {@code explained} is the output of EXPLAIN (FORMAT JSON). */
  Plan(JsonNode explained, CheckedStatement statement, AgentView view) {
    this.view = view;
    statement.relations().forEach(name -> relations.add(view.shortName(name)));
    reached =
        statement.relations().stream()
            .flatMap(name -> view.relation(name).stream())
            .flatMap(relation -> view.catalog().reach(relation).stream())
            .collect(Collectors.groupingBy(relation -> relation.name().name()));
    root = step(explained.path(0).path("Plan"), List.of(), 0);
  }

  Step root() {
    return root;
  }

  List<String> relations() {
    return List.copyOf(relations);
  }

  List<String> indexes() {
    return List.copyOf(indexes);
  }

  List<String> nodeTypes() {
    return List.copyOf(nodeTypes);
  }

  /** Adds to a planner limit's hint the largest table that is read whole, and its indexes. */
  Problem advise(Problem limit) {
    String advice =
        steps(root)
            .filter(step -> step.nodeType().equals("Seq Scan") && step.relation() != null)
            .max(Comparator.comparingDouble(Step::estimatedTotalCost))
            .map(step -> " The plan reads all of " + step.relation() + indexed(step) + ".")
            .orElse("");
    return new Problem(
        limit.reason(), limit.message(), limit.hint() + advice, null, null, null, null, null, null);
  }

  private String indexed(Step scan) {
    String columns =
        reached.values().stream()
            .flatMap(List::stream)
            .filter(table -> view.shortName(table.name()).equals(scan.relation()))
            .flatMap(table -> view.indexes(table).stream())
            .flatMap(index -> index.columns().stream().limit(1))
            .distinct()
            .map(Sql::identifier)
            .collect(Collectors.joining(", "));
    return columns.isEmpty() ? "" : ", which has an index on each of: " + columns;
  }

  private static Stream<Step> steps(Step step) {
    return Stream.concat(Stream.of(step), step.children().stream().flatMap(Plan::steps));
  }

  /** A bitmap index scan names no table, so it takes that of the step above it. */
  private Step step(JsonNode node, List<Relation> above, int depth) {
    List<Relation> tables =
        node.has("Relation Name")
            ? reached.getOrDefault(node.path("Relation Name").asText(), List.of())
            : above;
    // A plan gives no schema, so the name is shown only if it can mean nothing else.
    Optional<Relation> table =
        tables.stream()
            .findFirst()
            .filter(
                first ->
                    view.canSee(first.name())
                        && tables.stream().allMatch(each -> each.oid() == first.oid()));
    String relation =
        table
            .filter(any -> node.has("Relation Name"))
            .map(each -> view.shortName(each.name()))
            .orElse(null);
    String index =
        table.stream()
            .flatMap(each -> view.indexes(each).stream())
            .map(Relation.Index::name)
            .filter(node.path("Index Name").asText()::equals)
            .findFirst()
            .orElse(null);
    Stream.ofNullable(relation).forEach(relations::add);
    Stream.ofNullable(index).forEach(indexes::add);
    nodeTypes.add(node.path("Node Type").asText());
    List<Step> children = new ArrayList<>();
    if (depth < DEEPEST) {
      node.path("Plans").forEach(child -> children.add(step(child, tables, depth + 1)));
    }
    return new Step(
        node.path("Node Type").asText(),
        relation,
        index,
        (long) node.path("Plan Rows").asDouble(),
        node.path("Total Cost").asDouble(),
        children);
  }
}
