package dev.countersign.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A row's values in PostgreSQL's text form, with null for NULL. In JSON it is an object. Rows of
 * one table share their list of columns, which keeps a large effect small.
 */
@JsonSerialize(using = Row.Writer.class)
public final class Row {
  /**
   * Takes the place of a value that a reviewer may not see. No text of PostgreSQL's holds a NUL.
   */
  public static final String MASKED = "\0masked";

  private final List<String> columns;
  private final @Nullable String[] values;

  /** Takes over {@code values}, which the caller must not change afterwards. */
  public Row(List<String> columns, @Nullable String[] values) {
    if (columns.size() != values.length) {
      throw new IllegalArgumentException(
          values.length + " values for " + columns.size() + " columns");
    }
    this.columns = columns;
    this.values = values;
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Row of(Map<String, @Nullable String> cells) {
    return new Row(List.copyOf(cells.keySet()), cells.values().toArray(new String[0]));
  }

  public List<String> columns() {
    return columns;
  }

  public boolean has(String column) {
    return columns.contains(column);
  }

  public @Nullable String get(int index) {
    return values[index];
  }

  /** Throws {@link IllegalArgumentException} for a column that the row lacks. */
  public @Nullable String get(String column) {
    int index = columns.indexOf(column);
    if (index < 0) {
      throw new IllegalArgumentException("the row has no column " + column);
    }
    return values[index];
  }

  /** The length of this row's JSON in UTF-8, found without writing it. */
  public long jsonBytes() {
    long bytes = Math.max(2, 1 + 2L * values.length);
    for (int i = 0; i < values.length; i++) {
      String value = values[i];
      bytes += Json.quotedBytes(columns.get(i)) + (value == null ? 4 : Json.quotedBytes(value));
    }
    return bytes;
  }

  /** The given columns alone, in the given order. */
  public Row project(List<String> wanted) {
    @Nullable String[] picked = new String[wanted.size()];
    for (int i = 0; i < picked.length; i++) {
      picked[i] = get(wanted.get(i));
    }
    return new Row(wanted, picked);
  }

  /** A copy with {@link #MASKED} in the chosen columns. */
  public Row masking(Predicate<String> hidden) {
    @Nullable String[] shown = values.clone();
    for (int i = 0; i < shown.length; i++) {
      if (hidden.test(columns.get(i))) {
        shown[i] = MASKED;
      }
    }
    return new Row(columns, shown);
  }

  public Map<String, @Nullable String> toMap() {
    Map<String, @Nullable String> cells = new LinkedHashMap<>();
    for (int i = 0; i < values.length; i++) {
      cells.put(columns.get(i), values[i]);
    }
    return cells;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row row
        && Arrays.equals(values, row.values)
        && columns.equals(row.columns);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(values);
  }

  @Override
  public String toString() {
    return toMap().toString();
  }

  static final class Writer extends JsonSerializer<Row> {
    @Override
    public void serialize(Row row, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeStartObject();
      for (int i = 0; i < row.values.length; i++) {
        if (MASKED.equals(row.values[i])) {
          out.writeObjectFieldStart(row.columns.get(i));
          out.writeBooleanField("masked", true);
          out.writeEndObject();
        } else {
          out.writeStringField(row.columns.get(i), row.values[i]);
        }
      }
      out.writeEndObject();
    }
  }
}
