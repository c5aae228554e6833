package dev.countersign.undo.plan;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.effect.TableShape;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What an undo needs to know of a table as it is now.
 *
 * @param uniques the sets of plain columns that are unique in the whole table
 * @param assigned the columns that the original statements gave a value
 */
public record UndoTable(
    TableShape shape,
    List<Link> links,
    List<List<String>> uniques,
    Triggers triggers,
    Rights rights,
    Set<String> assigned) {

  /** A foreign key of this table. */
  public record Link(
      List<String> columns,
      QualifiedName parent,
      List<String> parentColumns,
      boolean cascadesUpdate,
      boolean cascadesDelete,
      boolean blocksDelete) {}

  /**
   * The user's own triggers.
   *
   * @param beforeUpdate whether one can rewrite a row that is being updated
   * @param setOnInsert the columns that a BEFORE INSERT trigger's source is seen to fill
   * @param setOnUpdate the same for BEFORE UPDATE
   * @param alwaysSet the stamps that every update fills
   * @param setOnEdits the stamps that are filled only if certain columns change, or if the update
   *     gave them no value
   * @param fronted whether a trigger may write the table in place of a statement
   */
  public record Triggers(
      boolean any,
      boolean beforeUpdate,
      Set<String> setOnInsert,
      Set<String> setOnUpdate,
      Set<String> alwaysSet,
      Set<String> setOnEdits,
      boolean fronted) {}

  /** What the agent's role may do: insert whole rows, delete, and read or update which columns. */
  public record Rights(boolean insert, boolean delete, Set<String> read, Set<String> update) {}

  public QualifiedName name() {
    return shape.name();
  }

  public boolean hasKey() {
    return !shape.key().isEmpty();
  }

  /** What tells a row from others: its key, or all of it. */
  Row identity(Row row) {
    return hasKey() ? row.project(shape.key()) : row;
  }

  List<String> columns(Predicate<TableShape.Column> test) {
    return shape.columns().stream().filter(test).map(TableShape.Column::name).toList();
  }

  /** The columns that hold a value of their own, unlike generated ones. */
  static boolean isStored(TableShape.Column column) {
    return column.filling() != TableShape.Filling.GENERATED;
  }

  /** Whether a trigger keeps this column as the row is edited, so that it is no edit itself. */
  boolean isStamp(TableShape.Column column) {
    return triggers.alwaysSet().contains(column.name())
        || triggers.setOnEdits().contains(column.name());
  }

  /** Whether a trigger fills this column on some updates at least. */
  boolean mayBeStamped(TableShape.Column column) {
    return isStamp(column)
        || (triggers.setOnUpdate().contains(column.name())
            && (column.kind() == TableShape.Kind.TIME || !assigned.contains(column.name())));
  }

  boolean isLinked(String column) {
    return links.stream().anyMatch(link -> link.columns().contains(column));
  }

  UndoConflict conflict(UndoConflict.Kind kind, Row row, List<String> columns) {
    return new UndoConflict(kind, name(), hasKey() ? identity(row) : null, columns, null);
  }
}
