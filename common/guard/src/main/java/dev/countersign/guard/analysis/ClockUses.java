package dev.countersign.guard.analysis;

import dev.countersign.guard.syntax.ColumnLabels;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Place;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells which readings of the clock are drawn once, like random values. One that becomes text or a
 * number is, since nothing could recognise it afterwards. One that is stored as a time stays live,
 * and so does one that is compared, so that an expired coupon is not redeemed.
 */
final class ClockUses {
  /** Bounds the work for one reading, in a statement that may hold thousands. */
  private static final int MOST_STEPS = 200;

  private static final Set<String> TO_TEXT_OR_NUMBER =
      Set.of("to_char", "extract", "date_part", "age", "concat", "concat_ws", "format", "text");
  private static final Set<String> TEXT_TYPES = Set.of("text", "varchar", "bpchar", "citext");
  private static final Set<String> TIME_TO_TIME =
      Set.of("date", "date_trunc", "date_add", "date_subtract", "timezone");
  private static final Set<String> CHOICES =
      Set.of("CoalesceExpr", "MinMaxExpr", "CaseExpr", "CaseWhen", "NamedArgExpr");
  private static final Set<String> CONDITIONS =
      Set.of(
          "whereClause",
          "havingClause",
          "quals",
          "joinCondition",
          "condition",
          "agg_filter",
          "testexpr",
          "sortClause",
          "usingClause");
  private static final Set<String> COMPARISONS =
      Set.of("<", "<=", "=", "<>", ">=", ">", "@>", "<@", "&&");

  /**
   * Where following a value outwards ends.
   *
   * @param found whether it met the use that was looked for
   * @param column the subquery's column that it became instead, if it did
   */
  private record Trail(boolean found, @Nullable String column) {
    static Trail ends(boolean found) {
      return new Trail(found, null);
    }
  }

  private final Map<String, List<Place>> references = new HashMap<>();
  private final Predicate<Node> mayCompare;
  private final Predicate<Node> isRandom;
  private final Predicate<String> isTimeColumn;

  /**
   * {@code mayCompare} holds for a call of a function that could compare its argument with rows.
   */
  ClockUses(
      List<Place> places,
      Predicate<Node> mayCompare,
      Predicate<Node> isRandom,
      Predicate<String> isTimeColumn) {
    this.mayCompare = mayCompare;
    this.isRandom = isRandom;
    this.isTimeColumn = isTimeColumn;
    for (Place place : places) {
      Node node = place.node();
      if (node.is("ColumnRef") || (node.is("String") && place.field().equals("usingClause"))) {
        String name = node.is("String") ? node.text("sval") : ColumnLabels.of(node);
        references.computeIfAbsent(name, any -> new ArrayList<>()).add(place);
      }
    }
  }

  boolean isDrawn(Place reading) {
    return (ColumnLabels.of(reading.node()).equals("timeofday")
            || leadsTo(reading, this::conversion))
        && !leadsTo(reading, this::comparison);
  }

  /** Follows a value through subqueries and WITH queries, whose columns are known by name alone. */
  private boolean leadsTo(Place start, Function<Place, Trail> follow) {
    Set<String> seen = new HashSet<>();
    Deque<Place> pending = new ArrayDeque<>(List.of(start));
    for (int steps = 0; !pending.isEmpty(); steps++) {
      if (steps > MOST_STEPS) {
        // As both a conversion and a comparison, the reading stays live.
        return true;
      }
      Trail trail = follow.apply(pending.remove());
      if (trail.found()) {
        return true;
      }
      if (trail.column() != null && seen.add(trail.column())) {
        references.getOrDefault(trail.column(), List.of()).stream()
            .limit(MOST_STEPS + 1L)
            .forEach(pending::add);
      }
    }
    return false;
  }

  /** Looks for a use after which a time is no longer the present plus a steady offset. */
  private Trail conversion(Place time) {
    Node around = time.up().node();
    if (around.is("TypeCast")) {
      return ClockReadings.isTimeType(around.get("typeName"))
          ? conversion(time.up())
          : Trail.ends(TEXT_TYPES.contains(last(around.get("typeName").names("names"))));
    }
    if (around.is("FuncCall")) {
      String name = ColumnLabels.of(around);
      boolean converts = TO_TEXT_OR_NUMBER.contains(name) || roundsToMinutesOrHours(around);
      return !converts && TIME_TO_TIME.contains(name)
          ? conversion(time.up())
          : Trail.ends(converts);
    }
    if (around.is("A_Expr")) {
      return arithmetic(time, last(around.names("name")));
    }
    if (CHOICES.contains(around.type())) {
      return conversion(time.up());
    }
    Place selected = around.is("ResTarget") ? time.up() : time;
    return selected.field().equals("targetList") && selected.up().field().equals("subselect")
        ? conversion(selected.up().up())
        : new Trail(false, columnOf(selected));
  }

  private Trail arithmetic(Place time, String operator) {
    Node expression = time.up().node();
    if (!operator.equals("+") && !operator.equals("-")) {
      return Trail.ends(operator.equals("||"));
    }
    Node other = expression.get(time.field().equals("lexpr") ? "rexpr" : "lexpr");
    boolean givesASpan =
        operator.equals("-")
            && (time.field().equals("rexpr")
                || (other.is("ColumnRef") && isTimeColumn.test(ColumnLabels.of(other))));
    return givesASpan || Place.all(other).stream().map(Place::node).anyMatch(isRandom)
        ? Trail.ends(true)
        : conversion(time.up());
  }

  /** Such a value stands still in the dry runs, and has moved by the end of the review. */
  private static boolean roundsToMinutesOrHours(Node call) {
    String name = ColumnLabels.of(call);
    return name.equals("date_bin")
        || (name.equals("date_trunc")
            && call.list("args").stream()
                .anyMatch(unit -> unit.get("sval").text("sval").matches("(?i)min(ute)?s?|hours?")));
  }

  private Trail comparison(Place value) {
    for (Place at = value; at.parent() != null; at = at.up()) {
      Node around = at.up().node();
      if (CONDITIONS.contains(at.field())
          || (around.is("CaseWhen") && at.field().equals("expr"))
          || (around.is("CaseExpr") && at.field().equals("arg"))
          || isComparison(around)
          || mayCompare.test(around)) {
        return Trail.ends(true);
      }
      String column = columnOf(at);
      if (column != null) {
        return new Trail(false, column);
      }
    }
    return Trail.ends(false);
  }

  /** The name under which a WITH query or a subquery in FROM offers this selected value. */
  private static @Nullable String columnOf(Place value) {
    boolean inValues = value.parent() != null && value.up().field().equals("valuesLists");
    if (!inValues && !(value.node().is("ResTarget") && !value.up().node().has("relation"))) {
      return null;
    }
    Place query = inValues ? value.up().up() : value.up();
    while (Set.of("larg", "rarg", "returningClause").contains(query.field())) {
      query = query.up();
    }
    if (!query.field().equals("ctequery") && !query.field().equals("subquery")) {
      return null;
    }
    Node holder = query.up().node();
    List<String> aliases =
        holder.has("alias") ? holder.get("alias").names("colnames") : holder.names("aliascolnames");
    if (value.index() < aliases.size()) {
      return aliases.get(value.index());
    }
    Node node = value.node();
    return inValues
        ? "column" + (value.index() + 1)
        : node.has("name") ? node.text("name") : ColumnLabels.of(node.get("val"));
  }

  private static boolean isComparison(Node node) {
    return node.is("A_Expr")
        && (!node.text("kind").equals("AEXPR_OP")
            || COMPARISONS.contains(last(node.names("name"))));
  }

  private static String last(List<String> parts) {
    return parts.get(parts.size() - 1);
  }
}
