package dev.countersign.guard.catalog;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.TableShape;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table, view or foreign table.
 *
 * @param kind PostgreSQL's {@code relkind}
 * @param root a partition's topmost parent; otherwise the relation itself
 * @param attributes every column, in order, virtual ones included
 * @param parents the tables that it is a partition of or inherits from
 * @param sources the relations that a view's query names
 * @param grants by role; a role with no privilege at all is absent
 */
public record Relation(
    long oid,
    QualifiedName name,
    char kind,
    QualifiedName root,
    TableShape shape,
    List<Attribute> attributes,
    List<Index> indexes,
    List<ForeignKey> foreignKeys,
    List<Long> parents,
    List<Long> sources,
    boolean securityInvoker,
    @Nullable String comment,
    Map<String, Grant> grants) {

  /**
   * What an agent is told of a column, beyond its {@link TableShape.Column}, and its {@code
   * attnum}.
   */
  public record Attribute(
      int number,
      String name,
      String type,
      boolean nullable,
      @Nullable String defaultValue,
      boolean generated,
      @Nullable List<String> enumLabels,
      @Nullable String comment) {}

  /**
   * A valid index.
   *
   * @param columns its key columns that are plain columns, in order
   * @param exactColumns those of them in which it takes only identical values as equal, unlike in
   *     {@code citext}, {@code numeric} or a case-insensitive collation
   * @param uses every column that it depends on, in expressions and predicates too
   */
  public record Index(
      String name,
      List<String> columns,
      List<String> exactColumns,
      List<String> uses,
      boolean unique,
      boolean partial,
      boolean onExpression) {}

  /** A foreign key; {@code onDelete} and {@code onUpdate} are as SQL spells them, in lower case. */
  public record ForeignKey(
      String name,
      List<String> columns,
      long target,
      List<String> targetColumns,
      String onDelete,
      String onUpdate) {
    /** Whether deleting the row that it refers to changes the rows that refer to it. */
    public boolean actsOnDelete() {
      return acts(onDelete);
    }

    boolean actsOnUpdate() {
      return acts(onUpdate);
    }

    private static boolean acts(String action) {
      return !action.equals("no action") && !action.equals("restrict");
    }
  }

  /**
   * What one role may do with a relation.
   *
   * @param onTable those of select, insert, update and delete that it holds on the whole table
   * @param onColumns what it holds on each column that has privileges of its own
   */
  public record Grant(List<String> onTable, Map<String, List<String>> onColumns) {
    static final Grant NONE = new Grant(List.of(), Map.of());

    public boolean shows(String column) {
      return onColumns.containsKey(column) || onTable.stream().anyMatch(p -> !p.equals("delete"));
    }

    public boolean reads(String column) {
      return holds("select", column);
    }

    /** Whether it holds the privilege on the whole table or on this column. */
    public boolean holds(String privilege, String column) {
      return onTable.contains(privilege)
          || onColumns.getOrDefault(column, List.of()).contains(privilege);
    }
  }

  public List<String> columnNames() {
    return attributes.stream().map(Attribute::name).toList();
  }

  /** Whether its rows come from a query, now or at its last refresh. */
  public boolean isView() {
    return kind == 'v' || kind == 'm';
  }

  /** The columns of each unique index that covers every row and has no expression. */
  public List<List<String>> uniqueKeys() {
    return indexes.stream()
        .filter(index -> index.unique() && !index.partial() && !index.onExpression())
        .map(Index::columns)
        .toList();
  }
}
