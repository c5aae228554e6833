package dev.countersign.undo.plan;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reversibility;
import dev.countersign.model.UndoConflict;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Counts what an undo leaves otherwise than it was. It holds names, and no value. */
public final class Leftovers {
  /** Why something is not as it was, or what else a reviewer should know. */
  enum Kind {
    SKIPPED(true, "left as it is, because it cannot be put back"),
    SET_ANEW(true, "a trigger sets a new value, and not the old one"),
    NOT_PUT_BACK(true, "a trigger set the value, and it stays"),
    ROWS_STAY(true, "a trigger inserted it, and it stays"),
    ROWS_REPLACED(true, "a trigger writes a new row for the one that was there"),
    COLUMN_DROPPED(true, "dropped since, so the old value has no place"),
    TABLE_CHANGED(true, "a trigger wrote it, and the table or its key has gone since"),
    COLUMN_RENAMED(false, "taken for a recorded column that has been renamed since"),
    SET_BACK(false, "a trigger had set the value, and the undo sets it back"),
    HISTORY(false, "triggers keep a history, which stays and grows");

    private final boolean loss;
    private final String reason;

    Kind(boolean loss, String reason) {
      this.loss = loss;
      this.reason = reason;
    }
  }

  private record Key(Kind kind, QualifiedName table, List<String> columns) {}

  private final Map<Key, Integer> rows = new LinkedHashMap<>();

  /** Counts one row. */
  void add(Kind kind, QualifiedName table, List<String> columns) {
    rows.merge(new Key(kind, table, columns), 1, Integer::sum);
  }

  /** Counts one row, unless there are no columns. */
  void addCells(Kind kind, QualifiedName table, List<String> columns) {
    if (!columns.isEmpty()) {
      add(kind, table, columns);
    }
  }

  void addAll(Leftovers other) {
    other.rows.forEach((key, count) -> rows.merge(key, count, Integer::sum));
  }

  /** What does not return. */
  public List<Reversibility.Item> losses() {
    return items(kind -> kind.loss);
  }

  /** What returns or is meant to stay, but deserves a word. */
  public List<Reversibility.Item> notes() {
    return items(kind -> !kind.loss);
  }

  List<UndoConflict> droppedColumns() {
    return rows.keySet().stream()
        .filter(key -> key.kind() == Kind.COLUMN_DROPPED)
        .map(
            key ->
                UndoConflict.ofTable(UndoConflict.Kind.COLUMNS_CHANGED, key.table(), key.columns()))
        .toList();
  }

  private List<Reversibility.Item> items(Predicate<Kind> wanted) {
    return rows.entrySet().stream()
        .filter(each -> wanted.test(each.getKey().kind()))
        .map(
            each ->
                new Reversibility.Item(
                    each.getKey().table(),
                    each.getKey().columns(),
                    each.getValue(),
                    each.getKey().kind().reason))
        .toList();
  }
}
