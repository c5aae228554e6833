package dev.countersign.undo.plan;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.TableShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** What an undo needs to know of a table as it is now. */
public final class UndoTable {
  /** A foreign key of this table. */
  public record Link(
      List<String> columns,
      QualifiedName parent,
      List<String> parentColumns,
      boolean cascadesUpdate,
      boolean cascadesDelete,
      boolean blocksDelete) {}

  /** Whether the agent's role may delete, and which columns it may insert, read and update. */
  public record Rights(boolean delete, Set<String> insert, Set<String> read, Set<String> update) {}

  private final TableShape shape;
  private final List<String> columns;
  private final List<Link> links;
  private final List<List<String>> uniques;
  private final Set<String> indexed;
  private final Rights rights;
  private final boolean writtenByRules;

  /**
   * Describes a table.
   *
   * @param uniques the sets of plain columns that are unique in the whole table
   * @param indexed the columns that any index depends on
   * @param writtenByRules whether a {@code DO ALSO} rule of another table names it
   */
  public UndoTable(
      TableShape shape,
      List<Link> links,
      List<List<String>> uniques,
      Set<String> indexed,
      Rights rights,
      boolean writtenByRules) {
    this.shape = shape;
    this.columns = shape.columns().stream().map(TableShape.Column::name).toList();
    this.links = links;
    this.uniques = uniques;
    this.indexed = indexed;
    this.rights = rights;
    this.writtenByRules = writtenByRules;
  }

  public TableShape shape() {
    return shape;
  }

  public QualifiedName name() {
    return shape.name();
  }

  List<Link> links() {
    return links;
  }

  List<List<String>> uniques() {
    return uniques;
  }

  Rights rights() {
    return rights;
  }

  boolean isWrittenByRules() {
    return writtenByRules;
  }

  boolean hasKey() {
    return !shape.key().isEmpty();
  }

  Row widen(Row row) {
    return Cells.widen(row, columns);
  }

  /** The chosen ones of the columns that hold a value of their own, unlike generated ones. */
  List<String> stored(Predicate<TableShape.Column> test) {
    return shape.columns().stream()
        .filter(column -> isStored(column) && test.test(column))
        .map(TableShape.Column::name)
        .toList();
  }

  /** The stored columns in which two {@link #widen widened} rows differ. */
  List<String> differing(Row one, Row other) {
    List<String> differing = new ArrayList<>(2);
    for (int i = 0; i < columns.size(); i++) {
      if (Cells.differ(one.get(i), other.get(i)) && isStored(shape.columns().get(i))) {
        differing.add(columns.get(i));
      }
    }
    return differing;
  }

  TableShape.Column column(String name) {
    return shape.column(name).orElseThrow();
  }

  boolean isIndexed(String column) {
    return indexed.contains(column);
  }

  /** Whether the column is in the primary key or in a foreign key. */
  boolean isKeyOrLink(String column) {
    return shape.key().contains(column)
        || links.stream().anyMatch(link -> link.columns().contains(column));
  }

  boolean canUpdate(String column) {
    return rights.update().contains(column)
        && column(column).filling() != TableShape.Filling.ALWAYS_IDENTITY;
  }

  private static boolean isStored(TableShape.Column column) {
    return column.filling() != TableShape.Filling.GENERATED;
  }
}
