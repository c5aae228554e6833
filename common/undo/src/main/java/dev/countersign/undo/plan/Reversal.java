package dev.countersign.undo.plan;

import dev.countersign.model.Row;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One write to one row.
 *
 * @param from the row as the write finds it; null for an insert
 * @param to the row as the write leaves it; null for a delete
 * @param match the columns that find the row
 * @param columns the columns to write
 */
record Reversal(
    Track track,
    TableWrite.Kind kind,
    @Nullable Row from,
    @Nullable Row to,
    List<String> match,
    List<String> columns) {

  /** Inserts a deleted row, or deletes an inserted one. */
  static Reversal whole(Track track) {
    Row first = track.first;
    return first == null
        ? new Reversal(track, TableWrite.Kind.DELETE, track.last, null, finding(track), List.of())
        : new Reversal(
            track,
            TableWrite.Kind.INSERT,
            null,
            first,
            finding(track),
            track.table.stored(column -> Cells.isKnown(first, column.name())));
  }

  /** Gives these columns their old values, in a row that is now {@code found}. */
  static Reversal ofCells(Track track, Row found, List<String> columns) {
    Row to = Cells.with(found, Objects.requireNonNull(track.first), columns);
    return new Reversal(track, TableWrite.Kind.UPDATE, found, to, finding(track), columns);
  }

  /** A write of another kind to a row that is now {@code found}, and keeps its keys. */
  static Reversal inPlace(TableWrite.Kind kind, Track track, Row found, List<String> columns) {
    return new Reversal(track, kind, found, found, finding(track), columns);
  }

  private static List<String> finding(Track track) {
    return track.table.hasKey()
        ? track.identity
        : track.identity.stream().filter(track.table.rights().read()::contains).toList();
  }

  UndoTable table() {
    return track.table;
  }

  /** The row as the write finds it, or as it inserts it. */
  Row row() {
    return Objects.requireNonNull(from != null ? from : to);
  }

  /** The values to write, in {@code set}. */
  Row wanted(List<String> set) {
    if (kind != TableWrite.Kind.SUBTRACT) {
      return Objects.requireNonNullElse(to, row()).project(set);
    }
    return new Row(
        set,
        set.stream()
            .map(column -> Objects.requireNonNull(track.growth(column)).toPlainString())
            .toArray(String[]::new));
  }
}
