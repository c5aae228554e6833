package dev.countersign.undo.plan;

import dev.countersign.model.Row;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Compares and combines rows of one table. A row may lack the value of a column: one that was added
 * after the row was recorded, or one that was too large to record.
 */
final class Cells {
  /** No text of PostgreSQL's holds a NUL. */
  private static final String UNKNOWN = "\0unknown";

  private Cells() {}

  /** The row with exactly these columns, of which those that it lacks are unknown. */
  static Row widen(Row row, List<String> columns) {
    if (row.columns().equals(columns)) {
      return row;
    }
    @Nullable String[] values = new String[columns.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = row.has(columns.get(i)) ? row.get(columns.get(i)) : UNKNOWN;
    }
    return new Row(columns, values);
  }

  static boolean isKnown(Row row, String column) {
    return !UNKNOWN.equals(row.get(column));
  }

  /** Whether both values are known, and they are not the same. */
  static boolean differ(@Nullable String one, @Nullable String other) {
    return !Objects.equals(one, other) && !UNKNOWN.equals(one) && !UNKNOWN.equals(other);
  }

  static boolean differ(Row one, Row other, String column) {
    return differ(one.get(column), other.get(column));
  }

  /** {@code row}, with these columns taken from {@code source}. */
  static Row with(Row row, Row source, Collection<String> columns) {
    if (columns.isEmpty()) {
      return row;
    }
    @Nullable String[] values = new String[row.columns().size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = (columns.contains(row.columns().get(i)) ? source : row).get(i);
    }
    return new Row(row.columns(), values);
  }

  /** By how much a number grew. Null unless both rows hold a finite number. */
  static @Nullable BigDecimal growth(Row from, Row to, String column) {
    String start = from.get(column);
    String end = to.get(column);
    try {
      return start == null || end == null
          ? null
          : new BigDecimal(end).subtract(new BigDecimal(start));
    } catch (NumberFormatException notFinite) {
      return null;
    }
  }

  /** A key's values. Null if there is no row or one is NULL, which neither refers nor collides. */
  static @Nullable List<String> key(@Nullable Row row, List<String> columns) {
    if (row == null) {
      return null;
    }
    String[] values = new String[columns.size()];
    for (int i = 0; i < values.length; i++) {
      String value = row.has(columns.get(i)) ? row.get(columns.get(i)) : null;
      if (value == null || value.equals(UNKNOWN)) {
        return null;
      }
      values[i] = value;
    }
    return List.of(values);
  }
}
