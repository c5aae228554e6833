package dev.countersign.model.policy;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.Map;

/**
 * Bounds the work of testing one condition on one effect. It counts steps and not time, so that the
 * verifier and the executor reach the same answer. Each row and each cell that is read add steps of
 * their own, so a condition whose work grows with the data never runs out; a quadratic one does.
 */
final class CostLimit {
  /** About a second's work. No more than this is ever in hand, which also bounds memory. */
  private static final long MOST_STEPS = 20_000_000;

  private static final long STEPS_PER_ROW = 2000;
  private static final long STEPS_PER_CHARACTER = 8;

  /** Unlike {@link Unevaluable}, no other operand or list item can outweigh it. */
  static final class Exceeded extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private Exceeded() {
      super(null, null, false, false);
    }
  }

  private long left = MOST_STEPS;

  void addRow() {
    add(STEPS_PER_ROW);
  }

  void addCell(String text) {
    add(STEPS_PER_CHARACTER * text.length());
  }

  void spend(long steps) {
    if (steps > left) {
      left = 0;
      throw new Exceeded();
    }
    left -= steps;
  }

  /** Pays for one pass over a value, and returns what that cost. */
  long spendOn(Object value) {
    long before = left;
    Object plain = Values.plain(value);
    spend(1);
    if (plain instanceof String text) {
      spend(text.length() / 2);
    } else if (plain instanceof Number) {
      BigDecimal number = Values.number(plain);
      spendOnDigits(number.unscaledValue().bitLength() / 3 + Math.abs((long) number.scale()));
    } else if (plain instanceof Collection<?> items) {
      items.forEach(this::spendOn);
    } else if (plain instanceof Map<?, ?> fields) {
      spendOn(fields.keySet());
      spendOn(fields.values());
    }
    return before - left;
  }

  /** Reading, multiplying and dividing a number take time by the square of its length. */
  void spendOnDigits(long digits) {
    spend(digits * digits / 2048);
  }

  private void add(long steps) {
    left = Math.min(MOST_STEPS, left + steps);
  }
}
