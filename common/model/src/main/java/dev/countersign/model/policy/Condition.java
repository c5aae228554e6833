package dev.countersign.model.policy;

import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.TableShape;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A rule's {@code every_row}: CEL over {@code old} and {@code new}. CEL's own parser reads it, but
 * its runtime has only binary floating point, so {@link ConditionCompiler} evaluates it with exact
 * numbers.
 *
 * @param columns the columns that it reads by name
 * @param usesWholeRow whether it could read others too, as {@code new[new.field]} does
 */
record Condition(Term term, Set<String> columns, boolean usesWholeRow) {
  /** A compiled expression. It throws {@link Unevaluable} rather than guess. */
  @FunctionalInterface
  interface Term {
    Object value(Scope scope);
  }

  /** The values that names have at one place in a condition, and the work that is left. */
  record Scope(Map<String, Object> variables, CostLimit cost) {}

  /** Throws {@link IllegalArgumentException}, with a message for the operator, for faulty text. */
  static Condition of(String text) {
    return ConditionCompiler.compile(text);
  }

  Truth test(Change change, TableShape shape, CostLimit cost) {
    cost.addRow();
    try {
      Map<String, Object> variables =
          Map.of(
              "old",
              cells(change.before(), shape, cost),
              "new",
              cells(change.after(), shape, cost));
      return Truth.of(Values.as(Boolean.class, term.value(new Scope(variables, cost))));
    } catch (Unevaluable | CostLimit.Exceeded e) {
      return Truth.UNKNOWN;
    }
  }

  private static Object cells(@Nullable Row row, TableShape shape, CostLimit cost) {
    return row == null ? Values.Null.NULL : new Cells(row, shape, cost);
  }
}
