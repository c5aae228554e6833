package dev.countersign.model.suggest;

import dev.countersign.model.ColumnName;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.highlight.ColumnRoles;
import dev.countersign.model.highlight.Series;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the narrowest simple condition that some rows of one kind all meet. */
final class Clause {
  private static final int MOST_LABELS = 5;

  /** A value is a category, and not somebody's own text, once it has been seen this often. */
  private static final int ROWS_PER_LABEL = 3;

  /** What can be pasted into YAML and CEL as it stands. */
  private static final Pattern PLAIN = Pattern.compile("[\\p{L}\\p{N} _./:-]{0,40}");

  private final List<Change> rows;
  private final ColumnRoles roles;
  private final List<String> conditions = new ArrayList<>();
  private final List<String> unbounded = new ArrayList<>();

  /** The values of {@code personal} columns are never copied into a condition. */
  Clause(List<Change> rows, ColumnRoles roles, BiPredicate<QualifiedName, String> personal) {
    this.rows = rows;
    this.roles = roles;
    Change sample = rows.get(0);
    for (String column : sample.changed()) {
      if (rows.stream().allMatch(row -> row.setAtCommit().contains(column))) {
        continue;
      }
      int before = conditions.size();
      if (!personal.test(sample.table(), column) && !roles.isIdentifier(column)) {
        bound(column);
      }
      if (conditions.size() == before) {
        unbounded.add(new ColumnName(sample.table(), column).toString());
      }
    }
  }

  List<String> conditions() {
    return conditions;
  }

  /** The changed columns about which it says nothing. */
  List<String> unbounded() {
    return unbounded;
  }

  /** "new.amount", or "new['Unit Price']". */
  static String cell(String side, String column) {
    return column.matches("[a-z_][a-z0-9_]*")
            && !Set.of("in", "as", "null", "true", "false").contains(column)
        ? side + "." + column
        : side + "[" + Json.write(column) + "]";
  }

  private void bound(String column) {
    Operation operation = rows.get(0).operation();
    String now = cell(operation == Operation.DELETE ? "old" : "new", column);
    Series values = Series.of(rows.stream().map(Change::row).toList(), column, roles.type(column));
    Series old =
        operation == Operation.UPDATE
            ? Series.of(rows.stream().map(Change::before).toList(), column, values.type())
            : null;
    switch (values.type()) {
      case AMOUNT -> {
        List<BigDecimal> steps = old == null ? List.of() : steps(old, values);
        // A counter that always moves by one step may stand anywhere.
        if (steps.isEmpty() || steps.get(0).compareTo(steps.get(steps.size() - 1)) != 0) {
          range(now, values);
        }
        if (!steps.isEmpty() && !isConstant(values)) {
          conditions.add(
              between(now + " - " + cell("old", column), steps, BigDecimal::toPlainString));
        }
      }
      case TIME -> {
        List<BigDecimal> steps = old == null ? List.of() : steps(old, values);
        if (!steps.isEmpty()) {
          conditions.add(
              between(
                  now + " - " + cell("old", column), steps, hours -> "duration('" + hours + "h')"));
        }
      }
      case TEXT, LABEL -> {
        if (old != null) {
          labels(cell("old", column), old, column);
        }
        labels(now, values, column);
      }
    }
  }

  private static boolean isConstant(Series values) {
    return IntStream.range(0, values.size()).mapToObj(values::text).distinct().count() == 1;
  }

  /** In ascending order, with times in hours, rounded both ways. None if any row has no step. */
  private static List<BigDecimal> steps(Series old, Series values) {
    List<BigDecimal> steps = new ArrayList<>();
    for (int i = 0; i < values.size(); i++) {
      BigDecimal from = old.number(i);
      BigDecimal to = values.number(i);
      double hours = Math.rint(24 * 3600 * (values.measure(i) - old.measure(i))) / 3600;
      if (from != null && to != null) {
        steps.add(to.subtract(from));
      } else if (Double.isFinite(hours)) {
        steps.add(BigDecimal.valueOf((long) Math.floor(hours)));
        steps.add(BigDecimal.valueOf((long) Math.ceil(hours)));
      } else {
        return List.of();
      }
    }
    Collections.sort(steps);
    return steps;
  }

  private void range(String cell, Series values) {
    List<BigDecimal> amounts =
        IntStream.range(0, values.size())
            .mapToObj(values::number)
            .filter(Objects::nonNull)
            .sorted()
            .toList();
    if (amounts.isEmpty()) {
      conditions.add(cell + " == null");
    } else {
      String within = between(cell, amounts, BigDecimal::toPlainString);
      conditions.add(
          amounts.size() == values.size() ? within : "(" + cell + " == null || " + within + ")");
    }
  }

  private static String between(
      String term, List<BigDecimal> ascending, Function<BigDecimal, String> literal) {
    BigDecimal least = ascending.get(0);
    BigDecimal most = ascending.get(ascending.size() - 1);
    return least.compareTo(most) == 0
        ? term + " == " + literal.apply(least)
        : "%s >= %s && %s <= %s".formatted(term, literal.apply(least), term, literal.apply(most));
  }

  private void labels(String cell, Series values, String column) {
    TableShape.Kind kind = roles.kind(column);
    List<@Nullable String> seen =
        IntStream.range(0, values.size())
            .<@Nullable String>mapToObj(values::text)
            .distinct()
            .toList();
    if (kind == TableShape.Kind.JSON
        || seen.size() > Math.min(MOST_LABELS, values.size() / ROWS_PER_LABEL)
        || !seen.stream().allMatch(text -> text == null || PLAIN.matcher(text).matches())) {
      return;
    }
    boolean padded =
        roles
            .shape()
            .column(column)
            .filter(each -> each.type().startsWith("character("))
            .isPresent();
    List<String> tests =
        seen.stream()
            .map(
                text ->
                    text == null
                        ? "null"
                        : kind == TableShape.Kind.BOOLEAN
                            ? Boolean.toString(text.startsWith("t"))
                            : "'" + (padded ? text.stripTrailing() : text) + "'")
            .sorted()
            .map(literal -> cell + " == " + literal)
            .toList();
    conditions.add(tests.size() == 1 ? tests.get(0) : "(" + String.join(" || ", tests) + ")");
  }
}
