package dev.countersign.model.binding;

import dev.countersign.model.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * What a value that differs between runs may stand for. Except for {@code FRESH}, each is checked
 * against the run, so a value that is anything else keeps its own text in the digest.
 *
 * @param key for a reference, the column whose fresh values it names
 */
public record ValueOrigin(Kind kind, @Nullable ColumnName key) {
  /** In order of preference, where several explain a value. */
  public enum Kind {
    /** A timestamp, bound by its offset from the transaction's time. */
    TIME,
    /** A time of day, or a count of seconds or smaller units since 1970, within the transaction. */
    CLOCK,
    REFERENCE,
    TRANSACTION,
    PROCESS,
    PORT,
    /** The database made the whole value up, and the agent had no say in it. */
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
