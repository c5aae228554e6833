package dev.countersign.model.highlight;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.TableShape;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * What a table's columns are for, as far as the catalog tells.
 *
 * @param references the table that each foreign key column refers to
 */
public record ColumnRoles(TableShape shape, Map<String, QualifiedName> references) {
  /** For a table that has been dropped. */
  public static ColumnRoles unknown(QualifiedName table) {
    return new ColumnRoles(new TableShape(table, List.of(), List.of()), Map.of());
  }

  public TableShape.Kind kind(String column) {
    return shape.column(column).map(TableShape.Column::kind).orElse(TableShape.Kind.OTHER);
  }

  /** Whether its values name rows, so that adding or comparing them means nothing. */
  public boolean isIdentifier(String column) {
    return shape.key().contains(column) || references.containsKey(column) || column.endsWith("_id");
  }

  public Series.Type type(String column) {
    return switch (kind(column)) {
      case INTEGER, DECIMAL -> isIdentifier(column) ? Series.Type.LABEL : Series.Type.AMOUNT;
      case TIME -> Series.Type.TIME;
      case TEXT, OTHER -> Series.Type.TEXT;
      case BOOLEAN, UUID, JSON -> Series.Type.LABEL;
    };
  }
}
