package dev.countersign.proposer.catalog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Origin;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.guard.catalog.Routine;
import dev.countersign.model.Annotation;
import dev.countersign.model.Json;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.proposer.catalog.CatalogAnswer.AttributeEntry;
import dev.countersign.proposer.catalog.CatalogAnswer.ForeignKeyEntry;
import dev.countersign.proposer.catalog.CatalogAnswer.FunctionEntry;
import dev.countersign.proposer.catalog.CatalogAnswer.IndexEntry;
import dev.countersign.proposer.catalog.CatalogAnswer.Notes;
import dev.countersign.proposer.catalog.CatalogAnswer.RelationEntry;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes relations to one agent, leaving out whatever would name something hidden. */
final class Describer {
  private static final String BUILT_IN = "(as PostgreSQL documents)";

  private final AgentView view;
  private final CatalogRequest.Parts parts;
  private final UnversionedFacts facts;
  private final Pattern schemasOnPath;

  Describer(AgentView view, CatalogRequest.Parts parts, UnversionedFacts facts) {
    this.view = view;
    this.parts = parts;
    this.facts = facts;
    schemasOnPath =
        Pattern.compile(
            view.path().stream()
                .map(schema -> Pattern.quote(Sql.identifier(schema) + "."))
                .collect(Collectors.joining("|", "^(?:", ")")));
  }

  RelationEntry describe(Relation relation) {
    List<Relation.ForeignKey> keys = parts.foreignKeys() ? view.foreignKeys(relation) : List.of();
    List<Annotation> annotations =
        facts.annotations().stream()
            .filter(
                each ->
                    relation.name().equals(each.table()) || relation.name().equals(each.tableNow()))
            .toList();
    List<String> columns = view.columns(relation);
    List<String> primaryKey =
        columns.containsAll(relation.shape().key()) ? relation.shape().key() : List.of();
    boolean isPartition = !relation.root().equals(relation.name()) && view.canSee(relation.root());
    Relation.Grant grant = view.grant(relation);
    List<String> privileges = privileges(grant, columns);
    return new RelationEntry(
        relation.name().name(),
        relation.kind(),
        privileges,
        isPartition ? view.shortName(relation.root()) : null,
        parts.stats() ? rows(relation) : null,
        relation.attributes().stream()
            .filter(column -> grant.shows(column.name()))
            .map(
                column ->
                    attribute(
                        column,
                        primaryKey.contains(column.name()),
                        narrower(privileges, grant, column.name()),
                        keys,
                        notes(annotations, relation, column.name(), column.comment())))
            .toList(),
        parts.indexes() ? view.indexes(relation).stream().map(Describer::index).toList() : null,
        parts.foreignKeys() ? keys.stream().map(this::foreignKey).toList() : null,
        notes(annotations, relation, null, relation.comment()));
  }

  /**
   * The functions that the agent may call, in these schemas or outside all of its own. PostgreSQL's
   * and extensions' run to thousands, so they are listed only if the policy names them.
   */
  List<FunctionEntry> functions(List<String> schemas) {
    AgentPolicy agent = view.agent();
    return view.catalog().contents().routines().stream()
        .filter(
            each -> each.origin() == Origin.USER || agent.allowedFunctions().contains(each.name()))
        .filter(
            each ->
                schemas.contains(each.name().schema())
                    || !agent.allowedSchemas().contains(each.name().schema()))
        .filter(each -> view.canSee(each) && (each.body() == null || !each.body().trigger()))
        // The guard cannot tell overloads apart, so it allows all of a name's or none.
        .filter(
            each ->
                view.catalog().routines(each.name()).stream()
                    .filter(view::canSee)
                    .allMatch(view.functions()::isAllowed))
        .map(this::function)
        .distinct()
        .sorted(Comparator.comparing(FunctionEntry::name).thenComparing(FunctionEntry::arguments))
        .toList();
  }

  private FunctionEntry function(Routine routine) {
    Routine.Body body = routine.body();
    return new FunctionEntry(
        routine.name(),
        body == null ? BUILT_IN : unlessHidden(body.arguments()),
        body == null ? BUILT_IN : unlessHidden(body.result()),
        routine.volatility() == 'v');
  }

  private String unlessHidden(String text) {
    return view.mentionsHidden(text) ? "(withheld)" : text;
  }

  private AttributeEntry attribute(
      Relation.Attribute column,
      boolean primaryKey,
      @Nullable List<String> privileges,
      List<Relation.ForeignKey> keys,
      Notes notes) {
    String value = column.defaultValue();
    String references =
        keys.stream()
            .filter(key -> key.columns().contains(column.name()))
            .findFirst()
            .map(
                key ->
                    target(key)
                        + "."
                        + Sql.identifier(
                            key.targetColumns().get(key.columns().indexOf(column.name()))))
            .orElse(null);
    return new AttributeEntry(
        column.name(),
        schemasOnPath.matcher(column.type()).replaceFirst(""),
        primaryKey,
        column.nullable(),
        value == null || value.startsWith("generated ") ? value : unlessHidden(value),
        column.generated(),
        privileges,
        references,
        column.enumLabels(),
        notes);
  }

  private static List<String> privileges(Relation.Grant grant, List<String> columns) {
    return Stream.of("select", "insert", "update", "delete")
        .filter(
            privilege ->
                grant.onTable().contains(privilege)
                    || columns.stream().anyMatch(column -> grant.holds(privilege, column)))
        .toList();
  }

  /** What the role may do to one column, if that is less than it may do to the others. */
  private static @Nullable List<String> narrower(
      List<String> ofRelation, Relation.Grant grant, String column) {
    List<String> held =
        ofRelation.stream().filter(privilege -> grant.holds(privilege, column)).toList();
    return held.equals(ofRelation) ? null : held.stream().filter(p -> !p.equals("delete")).toList();
  }

  /** A walled table's size would count other tenants' rows. Autovacuum never analyses a parent. */
  private @Nullable Long rows(Relation relation) {
    if (view.reachesWalled(relation)) {
      return null;
    }
    Stream<Relation> holders =
        relation.kind() == 'p'
            ? view.catalog().family(relation).stream().filter(each -> each.kind() != 'p')
            : Stream.of(relation);
    return holders
        .map(each -> facts.rows().get(each.oid()))
        .filter(Objects::nonNull)
        .reduce(Long::sum)
        .orElse(null);
  }

  private static IndexEntry index(Relation.Index index) {
    return new IndexEntry(
        index.name(), index.columns(), index.unique(), index.partial(), index.onExpression());
  }

  private ForeignKeyEntry foreignKey(Relation.ForeignKey key) {
    return new ForeignKeyEntry(
        key.name(),
        key.columns(),
        target(key),
        key.targetColumns(),
        key.onDelete(),
        key.onUpdate());
  }

  private String target(Relation.ForeignKey key) {
    return view.shortName(view.catalog().relation(key.target()).orElseThrow().name());
  }

  private Notes notes(
      List<Annotation> annotations,
      Relation relation,
      @Nullable String column,
      @Nullable String comment) {
    ObjectNode merged = Json.MAPPER.createObjectNode();
    annotations.stream()
        .filter(each -> each.isOn(relation.name(), column))
        .forEach(each -> merged.setAll(each.value()));
    return Notes.of(merged, parts.comments() ? comment : null);
  }
}
