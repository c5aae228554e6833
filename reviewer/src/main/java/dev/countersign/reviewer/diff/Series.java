package dev.countersign.reviewer.diff;

import dev.countersign.model.Row;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One column's values across a group, on one side of the change. */
final class Series {
  /** Enough for any amount. A longer number would make sums slow, so it is read as text. */
  private static final int LONGEST_NUMBER = 400;

  private final @Nullable String[] texts;
  private final @Nullable BigDecimal[] numbers;
  private final boolean isAmount;

  Series(List<Row> rows, String column, boolean isAmount) {
    this.isAmount = isAmount;
    texts = new String[rows.size()];
    numbers = new BigDecimal[rows.size()];
    for (int i = 0; i < texts.length; i++) {
      String text = rows.get(i).has(column) ? rows.get(i).get(column) : null;
      texts[i] = text;
      // NaN and Infinity end in a letter, and so does the mark of a masked value.
      if (isAmount
          && text != null
          && text.length() <= LONGEST_NUMBER
          && text.length() > 0
          && Character.isDigit(text.charAt(text.length() - 1))) {
        numbers[i] = parse(text);
      }
    }
  }

  int size() {
    return texts.length;
  }

  boolean isAmount() {
    return isAmount;
  }

  @Nullable String text(int i) {
    return texts[i];
  }

  @Nullable BigDecimal number(int i) {
    return numbers[i];
  }

  /** NaN where there is no number. */
  double approximate(int i) {
    BigDecimal number = numbers[i];
    return number == null ? Double.NaN : number.doubleValue();
  }

  boolean isMasked() {
    return Arrays.asList(texts).contains(Row.MASKED);
  }

  /** Exact, and like SQL's it passes over NULL. Null if any value is not a finite number. */
  @Nullable BigDecimal sum() {
    BigDecimal sum = BigDecimal.ZERO;
    for (int i = 0; i < texts.length; i++) {
      BigDecimal number = numbers[i];
      if (number != null) {
        sum = sum.add(number);
      } else if (texts[i] != null) {
        return null;
      }
    }
    return isAmount ? sum : null;
  }

  /** The column may have had another type when the row was recorded. */
  private static @Nullable BigDecimal parse(String text) {
    try {
      BigDecimal number = new BigDecimal(text);
      return Math.abs((long) number.scale()) <= LONGEST_NUMBER ? number : null;
    } catch (NumberFormatException e) {
      return null;
    }
  }
}
