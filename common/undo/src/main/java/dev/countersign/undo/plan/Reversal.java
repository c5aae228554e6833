package dev.countersign.undo.plan;

import dev.countersign.model.Row;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an undo must do to one row.
 *
 * @param from the row as committed; null if it must be inserted again
 * @param to the row as it was; null if it must be deleted
 * @param exact the columns that must still hold the committed value, and end with the old one
 * @param tried an update's columns that a BEFORE trigger may keep. They are written back, and
 *     compared unless the trigger stamps them anew.
 * @param doubtful an update's columns that were written by a trigger that the undo may not fire
 */
record Reversal(
    UndoTable table,
    @Nullable Row from,
    @Nullable Row to,
    List<String> exact,
    List<String> tried,
    Set<String> doubtful) {

  /** Empty if all that happened to the row is for triggers to redo. */
  static Optional<Reversal> of(Track track) {
    Row first = track.first;
    Row last = track.last;
    if (first != null && last != null) {
      return ofUpdate(track, last, first);
    }
    if (track.byTrigger) {
      return Optional.empty();
    }
    return Optional.of(whole(track));
  }

  /** Inserts or deletes the whole row. A delete spares a row in which any cell may hold an edit. */
  static Reversal whole(Track track) {
    UndoTable table = track.table;
    List<String> exact =
        table.columns(
            column ->
                UndoTable.isStored(column)
                    && !(track.last == null ? table.mayBeStamped(column) : table.isStamp(column)));
    return new Reversal(table, track.last, track.first, exact, List.of(), Set.of());
  }

  private static Optional<Reversal> ofUpdate(Track track, Row from, Row to) {
    UndoTable table = track.table;
    List<String> exact = new ArrayList<>(2);
    List<String> tried = new ArrayList<>(0);
    for (TableShape.Column column : table.shape().columns()) {
      String name = column.name();
      if (!track.own.contains(name)
          || !UndoTable.isStored(column)
          || Objects.equals(from.get(name), to.get(name))) {
        continue;
      }
      if (table.isStamp(column) && !table.shape().key().contains(name) && !table.isLinked(name)) {
        // Where the trigger can let a statement's own value stand, it can let the old one back.
        if (table.assigned().contains(name) && !table.triggers().alwaysSet().contains(name)) {
          tried.add(name);
        }
      } else if (!mayBeKept(table, column)) {
        exact.add(name);
      } else if (table.rights().update().contains(name)
          && !(table.mayBeStamped(column)
              && track.renewed.contains(name)
              && to.get(name) != null)) {
        tried.add(name);
      } else if (!table.mayBeStamped(column)) {
        exact.add(name);
      }
    }
    return exact.isEmpty() && tried.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Reversal(table, from, to, exact, tried, track.doubtful ? track.kept : Set.of()));
  }

  /** No statement assigned it, and a trigger could have. Without a key, that must be certain. */
  private static boolean mayBeKept(UndoTable table, TableShape.Column column) {
    String name = column.name();
    return table.triggers().beforeUpdate()
        && !table.assigned().contains(name)
        && !table.shape().key().contains(name)
        && (table.mayBeStamped(column) || (table.hasKey() && !table.isLinked(name)));
  }

  Operation operation() {
    return from == null ? Operation.INSERT : to == null ? Operation.DELETE : Operation.UPDATE;
  }

  /** The row as the undo finds it, or as it inserts it. */
  Row row() {
    return Objects.requireNonNull(from != null ? from : to);
  }

  /** Whether a later value of this column is a trigger's stamp, and not someone's edit. */
  boolean isRestamped(String name) {
    TableShape.Column column = table.shape().column(name).orElseThrow();
    return table.isStamp(column)
        || (column.kind() == TableShape.Kind.TIME && to != null && to.get(name) != null);
  }

  List<String> restored() {
    return tried.isEmpty() ? exact : Stream.concat(exact.stream(), tried.stream()).toList();
  }

  UndoConflict conflict(UndoConflict.Kind kind, List<String> columns) {
    return table.conflict(kind, row(), columns);
  }
}
