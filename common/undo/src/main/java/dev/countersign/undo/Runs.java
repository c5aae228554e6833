package dev.countersign.undo;

/** How surely a condition in a trigger holds, or a statement runs, from least to most. */
enum Runs {
  NEVER,
  /** The opposite of {@link #ON_EDITS}. */
  BETWEEN_EDITS,
  MAYBE,
  /** It depends on which columns an update changes, and not on their values. */
  ON_EDITS,
  ALWAYS;

  Runs and(Runs other) {
    return compareTo(other) <= 0 ? this : other;
  }

  Runs or(Runs other) {
    return compareTo(other) >= 0 ? this : other;
  }

  Runs not() {
    return switch (this) {
      case NEVER -> ALWAYS;
      case BETWEEN_EDITS -> ON_EDITS;
      case MAYBE -> MAYBE;
      case ON_EDITS -> BETWEEN_EDITS;
      case ALWAYS -> NEVER;
    };
  }
}
