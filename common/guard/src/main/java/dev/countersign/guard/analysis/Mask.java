package dev.countersign.guard.analysis;

/** How much of a masked column's value something holds, from the least to the most restricted. */
enum Mask {
  NONE,
  /**
   * All of it, perhaps in another letter case or with text around it. To test it for equality is to
   * guess the whole value, which is allowed.
   */
  WHOLE,
  /** Something computed from it, such as its first letter. Any test of that would be a probe. */
  DERIVED;

  Mask or(Mask other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
