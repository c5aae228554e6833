package dev.countersign.guard.analysis;

import dev.countersign.guard.syntax.ColumnLabels;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Place;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells which readings of the clock are drawn once, like random values. One that becomes text or a
 * number is, since nothing could recognise it afterwards. One that is stored as a time stays live,
 * and so does one that is compared, so that an expired coupon is not redeemed.
 */
final class ClockUses {
  private static final Set<String> TO_TEXT_OR_NUMBER =
      Set.of("to_char", "extract", "date_part", "age", "concat", "concat_ws", "format", "text");
  private static final Set<String> TEXT_TYPES = Set.of("text", "varchar", "bpchar", "citext");
  private static final Set<String> TIME_TO_TIME =
      Set.of("date", "date_trunc", "date_bin", "date_add", "date_subtract", "timezone");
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
          "sortClause");
  private static final Set<String> COMPARISONS =
      Set.of("<", "<=", "=", "<>", ">=", ">", "@>", "<@", "&&");

  private final List<Place> places;
  private final Predicate<Node> mayCompare;
  private final Predicate<String> isTimeColumn;
  private @Nullable Set<String> comparedColumns;

  /**
   * {@code mayCompare} holds for a call of a function that could compare its argument with rows.
   */
  ClockUses(List<Place> places, Predicate<Node> mayCompare, Predicate<String> isTimeColumn) {
    this.places = places;
    this.mayCompare = mayCompare;
    this.isTimeColumn = isTimeColumn;
  }

  boolean isDrawn(Place reading) {
    return (ColumnLabels.of(reading.node()).equals("timeofday") || stopsBeingATime(reading))
        && !isCompared(reading, comparedColumns());
  }

  private boolean stopsBeingATime(Place time) {
    Node around = time.up().node();
    String name = ColumnLabels.of(around);
    if (around.is("TypeCast")) {
      return ClockReadings.isTimeType(around.get("typeName"))
          ? stopsBeingATime(time.up())
          : TEXT_TYPES.contains(last(around.get("typeName").names("names")));
    }
    if (around.is("FuncCall")) {
      return TIME_TO_TIME.contains(name)
          ? stopsBeingATime(time.up())
          : TO_TEXT_OR_NUMBER.contains(name);
    }
    if (around.is("A_Expr")) {
      String operator = last(around.names("name"));
      Node right = around.get("rexpr");
      boolean fromATime =
          time.field().equals("rexpr")
              || (right.is("ColumnRef") && isTimeColumn.test(ColumnLabels.of(right)));
      return operator.equals("||")
          || (operator.equals("-") && fromATime)
          || ((operator.equals("+") || operator.equals("-")) && stopsBeingATime(time.up()));
    }
    return CHOICES.contains(around.type()) && stopsBeingATime(time.up());
  }

  /** The names of the columns that are compared, directly or through the subqueries above them. */
  private Set<String> comparedColumns() {
    if (comparedColumns == null) {
      Set<String> names = new HashSet<>();
      places.stream()
          .filter(place -> place.node().is("JoinExpr"))
          .forEach(join -> names.addAll(join.node().names("usingClause")));
      for (boolean grew = true; grew; ) {
        grew = false;
        for (Place place : places) {
          grew |=
              place.node().is("ColumnRef")
                  && isCompared(place, names)
                  && names.add(ColumnLabels.of(place.node()));
        }
      }
      comparedColumns = names;
    }
    return comparedColumns;
  }

  private boolean isCompared(Place value, Set<String> columns) {
    int position = 0;
    String label = "";
    for (Place at = value; at.parent() != null; at = at.up()) {
      Node around = at.up().node();
      if (CONDITIONS.contains(at.field())
          || (around.is("CaseWhen") && at.field().equals("expr"))
          || (around.is("CaseExpr") && at.field().equals("arg"))
          || isComparison(around)
          || mayCompare.test(around)) {
        return true;
      }
      if (at.node().is("ResTarget")) {
        position = at.index();
        label =
            at.node().has("name") ? at.node().text("name") : ColumnLabels.of(at.node().get("val"));
      } else if (at.up().field().equals("valuesLists")) {
        position = at.index();
        label = "column" + (position + 1);
      } else if (around.is("CommonTableExpr") || around.is("RangeSubselect")) {
        List<String> aliases =
            around.has("alias")
                ? around.get("alias").names("colnames")
                : around.names("aliascolnames");
        return columns.contains(position < aliases.size() ? aliases.get(position) : label);
      }
      if (around.has("relation") && around.type().endsWith("Stmt")) {
        // The value is written to a table here, and goes no further.
        return false;
      }
    }
    return false;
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
