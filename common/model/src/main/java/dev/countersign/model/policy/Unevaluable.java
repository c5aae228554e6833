package dev.countersign.model.policy;

/** A condition met a NULL, a NaN, a missing column or a value of the wrong type. */
final class Unevaluable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Unevaluable() {
    super(null, null, false, false);
  }
}
