package dev.countersign.model.policy;

/** A condition's result. UNKNOWN is one that could not be evaluated. */
enum Truth {
  TRUE,
  FALSE,
  UNKNOWN;

  static Truth of(boolean value) {
    return value ? TRUE : FALSE;
  }
}
