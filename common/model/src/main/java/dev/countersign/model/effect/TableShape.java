package dev.countersign.model.effect;

import dev.countersign.model.QualifiedName;
import java.util.List;
import java.util.Optional;

/**
 * What reading an effect needs to know of a table.
 *
 * @param key the primary key's columns; empty for a table that is a bag of rows
 */
public record TableShape(QualifiedName name, List<Column> columns, List<String> key) {

  /** The broad kind of a column's type, looking through domains. */
  public enum Kind {
    INTEGER,
    /** numeric, real and double precision. */
    DECIMAL,
    BOOLEAN,
    /** date, time and timestamp, with or without a zone. */
    TIME,
    UUID,
    JSON,
    TEXT,
    OTHER;

    public boolean isNumber() {
      return this == INTEGER || this == DECIMAL;
    }
  }

  /** Where a column's value comes from when no statement gives one. */
  public enum Filling {
    /** No default, or one that is the same throughout a transaction. */
    STEADY,
    /** A default that calls a volatile function, or an identity that a statement may override. */
    VOLATILE_DEFAULT,
    ALWAYS_IDENTITY,
    /** A stored generated column. */
    GENERATED
  }

  /** One column; {@code type} is as {@code format_type} writes it. */
  public record Column(String name, String type, Kind kind, Filling filling) {}

  public TableShape {
    columns = List.copyOf(columns);
    key = List.copyOf(key);
  }

  public Optional<Column> column(String columnName) {
    return columns.stream().filter(column -> column.name().equals(columnName)).findFirst();
  }
}
