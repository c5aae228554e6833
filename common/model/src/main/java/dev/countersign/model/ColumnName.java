package dev.countersign.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;

/** A column of a table. Its text form is SQL's: {@code public.customer.email}. */
public record ColumnName(QualifiedName table, String column) {
  /**
   * Throws {@link IllegalArgumentException}, with a message for the user, unless it has three
   * parts.
   */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static ColumnName parse(String text) {
    List<String> parts = QualifiedName.split(text);
    if (parts.size() != 3) {
      throw new IllegalArgumentException(
          "'" + text + "' must be a schema, a table and a column, such as public.customer.email");
    }
    return new ColumnName(new QualifiedName(parts.get(0), parts.get(1)), parts.get(2));
  }

  @JsonValue
  @Override
  public String toString() {
    return table + "." + Sql.identifier(column);
  }
}
