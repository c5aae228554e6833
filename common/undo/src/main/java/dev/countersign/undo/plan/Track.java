package dev.countersign.undo.plan;

import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One row's way through the proposals that are being undone. Others may have edited it between two
 * of them, so it is followed column by column.
 */
final class Track {
  final UndoTable table;

  /** The row to go back to; null if it did not exist. */
  @Nullable Row first;

  /** The row as committed; null if it was deleted. */
  @Nullable Row last;

  /** Whether a trigger's statement inserted or deleted it. */
  boolean byTrigger;

  /** Whether the trigger that wrote it may be one that the undo does not fire. */
  boolean doubtful;

  /** The columns that statements and cascades changed. */
  Set<String> own = Set.of();

  /** The columns that triggers' statements changed. */
  Set<String> kept = Set.of();

  /** The columns that went from one value to another that only the commit could know. */
  Set<String> renewed = Set.of();

  /** Changed columns that someone else also edited, between two of the proposals. */
  Set<String> interrupted = Set.of();

  Track(UndoTable table, @Nullable Row first) {
    this.table = table;
    this.first = first;
    this.last = first;
  }

  /** With {@code trustTriggers} false, what triggers wrote counts as the statements' own. */
  void follow(Change change, @Nullable Row before, @Nullable Row after, boolean trustTriggers) {
    if (before != null && !before.equals(last)) {
      catchUp(before, after == null ? before.columns() : change.changed());
    }
    if (before == null || after == null) {
      byTrigger |= trustTriggers && change.byTrigger();
      last = after;
      return;
    }
    last = with(Objects.requireNonNull(last), after, change.changed());
    List<String> triggered = trustTriggers ? change.triggerColumns() : List.of();
    kept = plus(kept, triggered);
    own = plus(own, change.changed().stream().filter(each -> !triggered.contains(each)).toList());
    renewed = plus(renewed, change.setAtCommit());
  }

  /**
   * Takes in others' edits, which an undo keeps unless they are to columns that it must restore.
   */
  private void catchUp(Row found, List<String> changing) {
    Row known = Objects.requireNonNull(last);
    List<String> edited = differing(known, found, found.columns());
    List<String> free =
        edited.stream()
            .filter(each -> first != null && !own.contains(each) && !kept.contains(each))
            .toList();
    interrupted =
        plus(
            interrupted,
            edited.stream()
                .filter(each -> !free.contains(each) && changing.contains(each))
                .toList());
    first = first == null ? null : with(first, found, free);
    last = with(known, found, free);
  }

  /** Joins a deleted row to the row that was later inserted in its place. */
  void continueAs(Track inserted) {
    last = inserted.last;
    own = Set.copyOf(Objects.requireNonNull(last).columns());
    kept = Set.of();
    interrupted = plus(interrupted, List.copyOf(inserted.interrupted));
  }

  Row row() {
    return Objects.requireNonNull(last != null ? last : first);
  }

  static List<String> differing(Row one, Row other, List<String> columns) {
    return columns.stream()
        .filter(each -> !Objects.equals(one.get(each), other.get(each)))
        .toList();
  }

  /** {@code row}, with these columns taken from {@code source}. */
  static Row with(Row row, Row source, List<String> columns) {
    if (columns.isEmpty()) {
      return row;
    }
    @Nullable String[] values = new String[row.columns().size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = (columns.contains(row.columns().get(i)) ? source : row).get(i);
    }
    return new Row(row.columns(), values);
  }

  private static Set<String> plus(Set<String> known, List<String> added) {
    if (known.containsAll(added)) {
      return known;
    }
    Set<String> all = new HashSet<>(known);
    all.addAll(added);
    return Set.copyOf(all);
  }
}
