package dev.countersign.guard.analysis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Routine;
import dev.countersign.guard.syntax.ColumnLabels;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Place;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.TableShape;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the calls in a statement whose values are drawn once: those that give a random value or a
 * sequence's next, and readings of the clock that become text or a number.
 */
final class DrawSites {
  private static final Set<String> TRANSACTION_CLOCKS =
      Set.of(
          "now",
          "transaction_timestamp",
          "statement_timestamp",
          "current_timestamp",
          "localtimestamp",
          "current_time",
          "localtime",
          "current_date");
  private static final Set<String> RUNNING_CLOCKS = Set.of("clock_timestamp", "timeofday");

  /** Which calls share values, and how they are handed out again. */
  enum Kind {
    /** Each evaluation has a value of its own. */
    EACH_TIME,
    /** One value serves the whole proposal. */
    CLOCK,
    NEXT_IN_SEQUENCE,
    /** Stays live, but follows a drawn {@code nextval} of its sequence. */
    CURRENT_IN_SEQUENCE
  }

  record Site(Place call, Kind kind, @Nullable QualifiedName sequence) {}

  private final Catalog catalog;
  private final Map<JsonNode, Callee> callees = new IdentityHashMap<>();
  private final Map<JsonNode, QualifiedName> sequences = new IdentityHashMap<>();
  private boolean any;

  DrawSites(Catalog catalog) {
    this.catalog = catalog;
  }

  /** Whether the node is a call of a built-in function that reads the clock. */
  static boolean readsClock(Node node) {
    return (node.is("FuncCall") || node.is("SQLValueFunction")) && isClock(ColumnLabels.of(node));
  }

  static boolean isClock(String function) {
    return TRANSACTION_CLOCKS.contains(function) || RUNNING_CLOCKS.contains(function);
  }

  void call(Node call, Callee callee) {
    callees.put(call.body(), callee);
    any |= callee.isRandom(catalog) || readsClock(call);
  }

  void clockKeyword() {
    any = true;
  }

  void sequenceCall(Node call, QualifiedName sequence) {
    sequences.put(call.body(), sequence);
    any = true;
  }

  /** The sites, inner ones first. Call it once the statement's names have been resolved. */
  List<Site> in(Node statement, Set<QualifiedName> relations) {
    if (!any) {
      return List.of();
    }
    List<Place> places = Place.all(statement);
    ClockUses clockUses =
        new ClockUses(
            places, this::mayReadRows, this::isRandom, column -> isTimeColumn(column, relations));
    List<Site> sites = new ArrayList<>();
    for (Place place : places) {
      Kind kind = kind(place, clockUses);
      if (kind != null && canBeWrapped(place)) {
        sites.add(new Site(place, kind, sequences.get(place.node().body())));
      }
    }
    return sites;
  }

  private @Nullable Kind kind(Place place, ClockUses clockUses) {
    Node node = place.node();
    if (sequences.containsKey(node.body())) {
      return ColumnLabels.of(node).equals("nextval")
          ? Kind.NEXT_IN_SEQUENCE
          : Kind.CURRENT_IN_SEQUENCE;
    }
    Callee callee = callees.get(node.body());
    if (isRandom(node)) {
      return Kind.EACH_TIME;
    }
    if (readsClock(node) && (callee == null || callee.isBuiltIn()) && clockUses.isDrawn(place)) {
      return RUNNING_CLOCKS.contains(ColumnLabels.of(node)) ? Kind.EACH_TIME : Kind.CLOCK;
    }
    return null;
  }

  /** In FROM, a wrapper would rename a call that has no alias, and cannot take a set of rows. */
  private boolean canBeWrapped(Place call) {
    Callee callee = callees.get(call.node().body());
    return !call.up().field().equals("functions")
        || (call.up().up().node().has("alias")
            && (callee == null || callee.overloads().stream().noneMatch(Routine::returnsSet)));
  }

  private boolean isRandom(Node node) {
    Callee callee = callees.get(node.body());
    return callee != null && callee.isRandom(catalog);
  }

  private boolean mayReadRows(Node node) {
    Callee callee = callees.get(node.body());
    return callee != null && callee.mayRead() && !callee.isRandom(catalog);
  }

  private boolean isTimeColumn(String name, Set<QualifiedName> relations) {
    return relations.stream()
        .flatMap(relation -> catalog.relation(relation).stream())
        .flatMap(relation -> relation.shape().column(name).stream())
        .anyMatch(column -> column.kind() == TableShape.Kind.TIME);
  }
}
