package dev.countersign.guard.catalog;

import dev.countersign.model.Coded;
import dev.countersign.model.effect.Operation;
import java.util.List;
import java.util.Set;

/**
 * Code that PostgreSQL runs by itself when a relation is used. Hooks that call only built-in
 * functions, and Countersign's own triggers, are left out.
 *
 * @param name a trigger's name; otherwise empty
 * @param operations the writes that set it off
 * @param columns those of a trigger's {@code UPDATE OF}
 * @param functions those that it calls, a trigger's WHEN clause included
 * @param relations those that a rule's actions name
 */
public record Hook(
    long relation,
    Kind kind,
    String name,
    Set<Operation> operations,
    List<String> columns,
    List<Long> functions,
    List<Long> relations) {

  /** Where the code is attached. */
  public enum Kind implements Coded {
    /** A view's query. */
    VIEW,
    /** A default, a generated column, a check, an index, a row-level security policy or a rule. */
    WRITE,
    TRIGGER,
    /** A view's trigger that takes the write's place. */
    INSTEAD_OF
  }
}
