package dev.countersign.model.policy;

import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.TableShape;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A rule's {@code every_row}: CEL over {@code old} and {@code new}. CEL's own parser reads it, but
 * its runtime has only binary floating point, so {@link ConditionCompiler} evaluates it with exact
 * numbers.
 *
 * @param columns the columns that it reads by name
 */
record Condition(Term term, Set<String> columns) {
  /** Only operators write conditions, so the cache is as small as their policies. */
  private static final Map<String, Condition> COMPILED = new ConcurrentHashMap<>();

  /** A compiled expression. It throws {@link Unevaluable} rather than guess. */
  @FunctionalInterface
  interface Term {
    Object value(Map<String, Object> variables);
  }

  /** Throws {@link IllegalArgumentException}, with a message for the operator, for faulty text. */
  static Condition of(String text) {
    return COMPILED.computeIfAbsent(text, source -> ConditionCompiler.compile(source));
  }

  Truth test(Change change, TableShape shape) {
    try {
      Map<String, Object> variables =
          Map.of("old", cells(change.before(), shape), "new", cells(change.after(), shape));
      return Truth.of(Values.as(Boolean.class, term.value(variables)));
    } catch (Unevaluable e) {
      return Truth.UNKNOWN;
    }
  }

  private static Object cells(@Nullable Row row, TableShape shape) {
    return row == null ? Values.Null.NULL : new Cells(row, shape);
  }
}
