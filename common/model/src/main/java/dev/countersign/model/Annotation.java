package dev.countersign.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an operator noted about a table or a column.
 *
 * @param table the table's name when it was annotated
 * @param column likewise; null for the table itself
 * @param tableNow what the same table is called today; null once it has been dropped
 * @param columnNow likewise
 * @param siblings the table's columns when it was annotated
 * @param derived the generated columns that are computed from the column
 */
public record Annotation(
    QualifiedName table,
    @Nullable String column,
    ObjectNode value,
    @Nullable QualifiedName tableNow,
    @Nullable String columnNow,
    List<String> siblings,
    List<String> derived) {

  public static final String PII = "pii";

  public boolean marksPersonalData() {
    return value.path(PII).booleanValue();
  }

  /** Whether it excepts one column of a table that is personal data as a whole. */
  public boolean exempts() {
    return column != null && value.path(PII).isBoolean() && !marksPersonalData();
  }

  /** Whether it describes this object today, under its first name or a later one. */
  public boolean isOn(QualifiedName relation, @Nullable String attribute) {
    return (relation.equals(table) || relation.equals(tableNow))
        && (attribute == null
            ? column == null
            : attribute.equals(column) || attribute.equals(columnNow));
  }

  /** The annotated name, as SQL would write it. */
  public String object() {
    return name(table, column);
  }

  /** Today's name of what was annotated, unless it has been dropped. */
  public Optional<String> objectNow() {
    return tableNow == null || (column != null && columnNow == null)
        ? Optional.empty()
        : Optional.of(name(tableNow, columnNow));
  }

  public static String name(QualifiedName table, @Nullable String column) {
    return column == null ? table.toString() : new ColumnName(table, column).toString();
  }
}
