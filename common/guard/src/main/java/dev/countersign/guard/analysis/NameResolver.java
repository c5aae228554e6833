package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.DataType;
import dev.countersign.guard.catalog.Origin;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.guard.catalog.Routine;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Refusals;
import dev.countersign.guard.syntax.SqlText;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Sql;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Looks up tables, functions, types and operators as PostgreSQL would if hidden ones did not exist.
 * Where a hidden one comes first on the search path, it writes the visible one's schema in.
 */
final class NameResolver {
  private final AgentView view;
  private final Catalog catalog;
  private final SqlText text;
  private final Set<QualifiedName> relations = new LinkedHashSet<>();
  private final Set<Routine> called = Collections.newSetFromMap(new IdentityHashMap<>());

  NameResolver(AgentView view, SqlText text) {
    this.view = view;
    this.catalog = view.catalog();
    this.text = text;
  }

  /** The tables and views looked up so far. */
  Set<QualifiedName> relations() {
    return Collections.unmodifiableSet(relations);
  }

  /** The functions that the statement may call itself, by name or not. */
  Set<Routine> called() {
    return Collections.unmodifiableSet(called);
  }

  Relation relation(Node name, Scope scope) {
    return relation(
        Stream.of("catalogname", "schemaname", "relname")
            .filter(name::has)
            .map(name::text)
            .toList(),
        name,
        scope);
  }

  Relation relation(List<String> parts, Node at, Scope scope) {
    List<QualifiedName> places = places(parts);
    Relation relation =
        places.stream()
            .flatMap(place -> view.relation(place).stream())
            .findFirst()
            .orElseThrow(() -> text.refuse(Suggestions.table(parts, scope, view), at));
    if (relations.add(relation.name())) {
      Optional<Problem> obstacle = view.obstacle(relation);
      if (obstacle.isPresent()) {
        throw text.refuse(obstacle.get(), at);
      }
    }
    qualifyIfShadowed(
        places,
        relation.name(),
        at,
        place ->
            catalog.relation(place).isPresent()
                || catalog.contents().otherRelations().contains(place));
    return relation;
  }

  DataType type(Node name) {
    List<String> parts = name.names("names");
    List<QualifiedName> places = places(parts);
    DataType type =
        visibleType(places).orElseThrow(() -> text.refuse(Suggestions.type(parts, view), name));
    checkUsable(type, name);
    qualifyIfShadowed(places, type.name(), name, place -> catalog.type(place).isPresent());
    return type;
  }

  /**
   * {@code shownAsText} allows pg_typeof, whose result could otherwise be used to look up names.
   */
  Callee function(Node call, boolean shownAsText) {
    List<String> parts = call.names("funcname");
    List<QualifiedName> places = places(parts);
    String name = parts.get(parts.size() - 1);
    List<Routine> all = overloads(places);
    List<Routine> visible = all.stream().filter(view::canSee).toList();
    Optional<DataType> cast =
        call.list("args").size() == 1 ? castTo(places, call) : Optional.empty();
    if (visible.isEmpty() && cast.isEmpty()) {
      throw text.refuse(Suggestions.function(parts, view), call);
    }
    for (Routine routine : visible) {
      boolean typeOf =
          shownAsText && routine.origin() == Origin.BUILT_IN && name.equals("pg_typeof");
      if (!typeOf && !view.functions().isAllowed(routine)) {
        throw forbidden(name, call);
      }
    }
    if (all.stream().anyMatch(routine -> !view.canSee(routine) && mayRun(routine))) {
      QualifiedName chosen = visible.isEmpty() ? cast.orElseThrow().name() : visible.get(0).name();
      if (parts.size() > 1) {
        throw forbidden(name, call);
      }
      text.insertBefore(text.indexOf(call), Sql.identifier(chosen.schema()) + ".");
    }
    called.addAll(visible);
    return new Callee(name, visible, cast.orElse(null));
  }

  /** What {@code x.name} calls if x has no such field. Refuses unless that is allowed. */
  Optional<Callee> field(String name, List<Source> searched, Node at) {
    List<QualifiedName> places = places(List.of(name));
    List<Routine> unary = overloads(places).stream().filter(Routine::unary).toList();
    for (Routine routine : unary) {
      if (!view.canSee(routine) && mayRun(routine)) {
        throw text.refuse(Suggestions.column(name, searched, view), at);
      } else if (view.canSee(routine)
          && (!view.functions().isAllowed(routine) || view.masks().mayReturn(routine))) {
        throw forbidden(name, at);
      }
    }
    List<Routine> visible = unary.stream().filter(view::canSee).toList();
    called.addAll(visible);
    Optional<DataType> cast = castTo(places, at).filter(DataType::uuid);
    return visible.isEmpty() && cast.isEmpty()
        ? Optional.empty()
        : Optional.of(new Callee(name, visible, cast.orElse(null)));
  }

  /** Syntax that some versions of PostgreSQL read as a call. */
  void keywordCall(String name, Node at) {
    for (Routine routine : overloads(places(List.of(name)))) {
      if (routine.origin() != Origin.BUILT_IN && !view.functions().isAllowed(routine)) {
        throw forbidden(name, at);
      }
    }
  }

  /** The columns of a function in FROM; none if it gives one unnamed value. */
  Output result(Node call) {
    List<Output> outputs =
        (call.is("FuncCall") ? overloads(places(call.names("funcname"))) : List.<Routine>of())
            .stream()
                .filter(view::canSee)
                .map(routine -> new Output(routine.columns(), routine.polymorphic()))
                .distinct()
                .toList();
    return outputs.size() == 1 ? outputs.get(0) : Output.UNKNOWN;
  }

  void operator(Node node, String field) {
    schemaOf(node, field);
    List<Catalog.Operator> operators = catalog.contents().operators();
    if (operators.isEmpty() || !node.has(field)) {
      return;
    }
    List<QualifiedName> places = places(node.names(field));
    for (Catalog.Operator operator : operators) {
      if (places.contains(operator.name())) {
        checkUnnamed(List.of(operator.function()), "the operator " + operator.name().name(), node);
      }
    }
  }

  private void checkUnnamed(List<Long> functions, String what, Node at) {
    for (Routine routine : catalog.routines(functions)) {
      if (!view.functions().isAllowedUnnamed(routine) || view.masks().mayReturn(routine)) {
        throw text.refuse(
            Problem.of(
                Reason.FORBIDDEN_FUNCTION,
                "In this database " + what + " can call a function that is not allowed",
                "Write the statement without it, or ask an operator to add that function to allowed_functions."),
            at);
      }
      called.add(routine);
    }
  }

  /** The schema of a collation, an operator or an operator class. */
  void schemaOf(Node node, String field) {
    List<String> parts = node.has(field) ? node.names(field) : List.of();
    if (parts.size() > 1 && !view.canQualifyWith(parts.get(parts.size() - 2))) {
      throw text.refuse(Suggestions.schema(parts.get(parts.size() - 2)), node);
    }
  }

  private Optional<DataType> castTo(List<QualifiedName> places, Node at) {
    Optional<DataType> type = visibleType(places).filter(found -> found.relation() == 0);
    type.ifPresent(found -> checkUsable(found, at));
    return type;
  }

  private void checkUsable(DataType type, Node at) {
    if (type.probing()) {
      throw text.refuse(
          Problem.of(
              Reason.FORBIDDEN_FUNCTION,
              "The type " + type.name().name() + " looks up names in the system catalogs",
              "Read the catalog to learn what exists."),
          at);
    }
    checkUnnamed(type.functions(), "a cast to " + type.name().name(), at);
    Optional<Relation> table = catalog.relation(type.relation());
    if (table.isPresent() && view.columns(table.get()).size() < table.get().attributes().size()) {
      throw text.refuse(
          Refusals.needsColumnList(view.shortName(table.get().name()), view.columns(table.get())),
          at);
    }
  }

  private Optional<DataType> visibleType(List<QualifiedName> places) {
    return places.stream()
        .flatMap(place -> catalog.type(place).stream())
        .filter(view::canSee)
        .findFirst();
  }

  private List<Routine> overloads(List<QualifiedName> places) {
    return places.stream().flatMap(place -> catalog.routines(place).stream()).toList();
  }

  private boolean mayRun(Routine routine) {
    return routine.roles().contains(view.agent().role());
  }

  /** Where PostgreSQL would look for a name, in order. */
  List<QualifiedName> places(List<String> parts) {
    String name = parts.get(parts.size() - 1);
    if (parts.size() == 1) {
      return view.path().stream().map(schema -> new QualifiedName(schema, name)).toList();
    }
    boolean here =
        parts.size() == 2 || (parts.size() == 3 && parts.get(0).equals(catalog.database()));
    return here ? List.of(new QualifiedName(parts.get(parts.size() - 2), name)) : List.of();
  }

  private void qualifyIfShadowed(
      List<QualifiedName> places, QualifiedName chosen, Node at, Predicate<QualifiedName> exists) {
    if (places.subList(0, places.indexOf(chosen)).stream().anyMatch(exists)) {
      int index = at.has("location") ? text.indexOf(at) : -1;
      text.insertBefore(index, Sql.identifier(chosen.schema()) + ".");
    }
  }

  private boolean isAllowedBuiltIn(String name) {
    List<Routine> builtIns = catalog.routines(new QualifiedName(AgentView.SYSTEM_SCHEMA, name));
    return !builtIns.isEmpty()
        && builtIns.stream().allMatch(routine -> view.functions().isAllowed(routine));
  }

  private Refusal forbidden(String name, Node at) {
    String hint =
        switch (name) {
          case "nextval", "currval" ->
              "In a proposal, name a sequence that your role may use, as in nextval('orders_id_seq'). Or leave the column to its default.";
          case "lastval", "setval" ->
              "Leave the column to its default, and read the new value with RETURNING in a WITH clause.";
          case "pg_typeof" -> "Cast its result at once: pg_typeof(x)::text.";
          default ->
              isAllowedBuiltIn(name)
                  ? "This database has its own function of that name. For PostgreSQL's, write pg_catalog."
                      + name
                      + "(...)."
                  : "Write the statement without it, or ask an operator to add it to allowed_functions.";
        };
    return text.refuse(
        Problem.of(
            Reason.FORBIDDEN_FUNCTION,
            "The function " + Sql.identifier(name) + " is not allowed",
            hint),
        at);
  }
}
