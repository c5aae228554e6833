package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Origin;
import dev.countersign.guard.catalog.Routine;
import dev.countersign.guard.syntax.ColumnLabels;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.SqlText;
import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Sql;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Recognises {@code nextval} and {@code currval} of a named sequence that the agent may use. */
final class SequenceCalls {
  private final AgentView view;
  private final SqlText text;
  private final NameResolver names;

  SequenceCalls(AgentView view, SqlText text, NameResolver names) {
    this.names = names;
    this.view = view;
    this.text = text;
  }

  /**
   * The call's sequence. Empty for any other call, and alike for a hidden and a missing sequence.
   */
  Optional<QualifiedName> sequence(Node call) {
    if (!(isBuiltIn(call, "nextval", 1) || isBuiltIn(call, "currval", 1))) {
      return Optional.empty();
    }
    Node argument = call.list("args").get(0);
    if (isBuiltIn(argument, "pg_get_serial_sequence", 2)) {
      String column = string(argument.list("args").get(1));
      return find(argument.list("args").get(0), view::canSee)
          .flatMap(
              table ->
                  usable()
                      .filter(sequence -> new ColumnName(table, column).equals(sequence.owner()))
                      .map(Catalog.Sequence::name)
                      .findFirst());
    }
    List<String> type = argument.get("typeName").names("names");
    boolean cast =
        type.equals(List.of("regclass"))
            || type.equals(List.of(AgentView.SYSTEM_SCHEMA, "regclass"));
    return find(
        cast ? argument.get("arg") : argument,
        name -> usable().anyMatch(sequence -> sequence.name().equals(name)));
  }

  private Stream<Catalog.Sequence> usable() {
    return view.catalog().contents().sequences().stream()
        .filter(sequence -> sequence.roles().contains(view.agent().role()))
        .filter(
            sequence ->
                view.canSeeSchema(sequence.name().schema()) && !view.isDenied(sequence.name()))
        .filter(sequence -> sequence.owner() == null || view.canSee(sequence.owner().table()));
  }

  /** Looks up the name in a string. One that a hidden relation would shadow gets its schema. */
  private Optional<QualifiedName> find(Node literal, Predicate<QualifiedName> visible) {
    List<QualifiedName> places;
    try {
      places = names.places(QualifiedName.split(string(literal)));
    } catch (IllegalArgumentException notAName) {
      return Optional.empty();
    }
    Optional<QualifiedName> found = places.stream().filter(visible).findFirst();
    Catalog catalog = view.catalog();
    if (found.isPresent()
        && places.subList(0, places.indexOf(found.get())).stream()
            .anyMatch(
                place ->
                    catalog.relation(place).isPresent()
                        || catalog.contents().otherRelations().contains(place))) {
      int index = text.indexOf(literal);
      text.replace(index, index, Sql.literal(found.get().toString()));
    }
    return found;
  }

  private boolean isBuiltIn(Node call, String name, int arguments) {
    if (!call.is("FuncCall")
        || !ColumnLabels.of(call).equals(name)
        || call.list("args").size() != arguments) {
      return false;
    }
    List<Routine> overloads =
        names.places(call.names("funcname")).stream()
            .flatMap(place -> view.catalog().routines(place).stream())
            .toList();
    return !overloads.isEmpty()
        && overloads.stream().allMatch(routine -> routine.origin() == Origin.BUILT_IN)
        && Stream.of("over", "agg_filter", "agg_order").noneMatch(call::has);
  }

  private static String string(Node literal) {
    return literal.is("A_Const") ? literal.get("sval").text("sval") : "";
  }
}
