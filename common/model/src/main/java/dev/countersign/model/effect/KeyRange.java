package dev.countersign.model.effect;

import dev.countersign.model.Row;

/** The primary keys from {@code low} up to and including {@code high}. */
public record KeyRange(Row low, boolean includesLow, Row high) {
  /** The rest of this range, after one of its keys. */
  public KeyRange after(Row key) {
    return new KeyRange(key, false, high);
  }

  /** The start of this range, as far as one of its keys. */
  public KeyRange through(Row key) {
    return new KeyRange(low, includesLow, key);
  }

  /** Whether {@link #after} has passed the last key. */
  public boolean holdsNoKey() {
    return !includesLow && low.equals(high);
  }
}
