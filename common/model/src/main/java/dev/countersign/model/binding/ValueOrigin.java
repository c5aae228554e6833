package dev.countersign.model.binding;

import dev.countersign.model.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * Where a value that differs between runs comes from. Except for {@code FRESH} and {@code DERIVED},
 * the claim is checked against each run, and a value that fails it keeps its own text in the
 * digest.
 *
 * @param key for a reference, the column whose generated values it copies
 */
public record ValueOrigin(Kind kind, @Nullable ColumnName key) {
  /** In order of preference, where several explain a value. */
  public enum Kind {
    /** A timestamp, bound by its offset from the transaction's time. */
    TIME,
    /** A time of day, or a count of seconds or smaller units since 1970, within the transaction. */
    CLOCK,
    /** A copy of a key that this run generated, such as a new order's id in its lines. */
    REFERENCE,
    TRANSACTION,
    PROCESS,
    PORT,
    /** A default or a trigger generated the whole value, and the agent had no say in it. */
    FRESH,
    /** A generated column, which follows from the row's other cells. */
    DERIVED
  }

  static ValueOrigin of(Kind kind) {
    return new ValueOrigin(kind, null);
  }

  boolean takesWholeCell() {
    return kind == Kind.FRESH || kind == Kind.DERIVED;
  }
}
