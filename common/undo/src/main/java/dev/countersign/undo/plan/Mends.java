package dev.countersign.undo.plan;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Chooses the writes of the next round: those that put back what a rehearsal left different. */
final class Mends {
  private record UniqueValue(QualifiedName table, List<String> columns, List<String> values) {}

  private final RowMatching run;
  private final Lessons lessons;
  private final boolean triggersOff;

  /** A total must keep the share of a row that is skipped, and no one knows which that is. */
  private final boolean mayMendTotals;

  private final Map<UniqueValue, Row> takenByTriggers = new HashMap<>();
  private final List<Reversal> mends = new ArrayList<>();

  private Mends(RowMatching run, Lessons lessons, boolean triggersOff) {
    this.run = run;
    this.lessons = lessons;
    this.triggersOff = triggersOff;
    mayMendTotals = lessons.skipped.stream().noneMatch(Track::isCause);
    for (RowMatching.Seen seen : run.unplanned()) {
      if (seen.before() == null) {
        uniqueValues(seen.table(), seen.end())
            .forEach(value -> takenByTriggers.put(value, seen.end()));
      }
    }
  }

  static List<Reversal> of(
      List<Track> tracks, RowMatching run, Lessons lessons, boolean triggersOff) {
    List<Track> open =
        tracks.stream()
            .filter(track -> !lessons.skipped.contains(track) && run.impossible(track) == null)
            .toList();
    // Rows that triggers deleted come first, since their return may put other cells right.
    List<Reversal> deleted =
        open.stream()
            .filter(track -> track.last == null && run.seen(track) == null)
            .filter(track -> !run.isWritten(track) && !run.isReplaced(track))
            .map(Reversal::whole)
            .toList();
    if (!deleted.isEmpty()) {
      return deleted;
    }
    Mends choice = new Mends(run, lessons, triggersOff);
    open.forEach(track -> choice.mend(track, run.seen(track)));
    return choice.mends;
  }

  private void mend(Track track, RowMatching.@Nullable Seen seen) {
    boolean failed = run.failure(track) != null;
    switch (track.undoneBy()) {
      case DELETE -> {
        if (failed) {
          mends.add(Reversal.whole(track));
        }
      }
      case INSERT -> {
        if (seen != null) {
          restore(track, seen.end(), track.table.differing(track.row(), seen.end()));
        } else if (failed) {
          insert(track);
        }
      }
      case UPDATE -> {
        if (failed && track.isCause() && !hasReturned(track, seen)) {
          mends.add(FirstRound.reversal(track, lessons));
        } else if (seen != null || !track.isCause()) {
          update(track, seen);
        }
      }
    }
  }

  /** Whether the row's first write went through, so that only a mend of it can have failed. */
  static boolean hasReturned(Track track, RowMatching.@Nullable Seen seen) {
    Row first = Objects.requireNonNull(track.first);
    return seen != null
        && track.cells().stream().anyMatch(column -> !Cells.differ(first, seen.end(), column));
  }

  /** A trigger may have made a row of its own in its place, as a default profile for a user. */
  private void insert(Track track) {
    for (UniqueValue value : uniqueValues(track.table, track.row())) {
      Row usurper = takenByTriggers.get(value);
      if (usurper != null && track.table.hasKey()) {
        // Its key is drawn afresh in each run, so it is found by the value that it took.
        mends.add(
            new Reversal(
                track, TableWrite.Kind.DELETE, track.row(), null, value.columns(), List.of()));
      }
    }
    mends.add(Reversal.whole(track));
  }

  private void update(Track track, RowMatching.@Nullable Seen seen) {
    Row found = seen == null ? track.row() : seen.end();
    List<String> wrong = new ArrayList<>(0);
    List<String> totals = new ArrayList<>(0);
    for (String column : track.cells()) {
      boolean moved = seen != null && Cells.differ(seen.start(), found, column);
      // Where the undo's triggers have had their say on a value, they know best.
      boolean unanswered =
          mayMendTotals
              && !isInHistory(track, column)
              && (seen == null || (!moved && (track.isCause() || triggersOff)));
      if (lessons.isEdited(track, column)) {
        if (triggersOff && unanswered && !track.own.contains(column) && isTotal(track, column)) {
          totals.add(column);
        }
      } else if ((track.own.contains(column) || run.isWritten(track, column) || unanswered)
          && Cells.differ(Objects.requireNonNull(track.first), found, column)) {
        wrong.add(column);
      }
    }
    restore(track, found, wrong);
    if (!totals.isEmpty()) {
      mends.add(Reversal.inPlace(TableWrite.Kind.SUBTRACT, track, found, totals));
    }
  }

  /**
   * A history stays whole, so a version that a trigger closed is not opened again. Without
   * triggers, the only sign of a history is that the proposals' triggers added rows to it.
   */
  private boolean isInHistory(Track track, String column) {
    return !track.isCause()
        && run.holdsTriggersRows(track.table.name())
        && (triggersOff
            ? track.growth(column) == null
            : run.appended().contains(track.table.name()));
  }

  private boolean isTotal(Track track, String column) {
    return track.growth(column) != null && lessons.canMend(track, column);
  }

  private void restore(Track track, Row found, List<String> wrong) {
    List<String> columns = wrong.stream().filter(each -> lessons.canMend(track, each)).toList();
    if (!columns.isEmpty()) {
      mends.add(Reversal.ofCells(track, found, columns));
    }
  }

  private static List<UniqueValue> uniqueValues(UndoTable table, Row row) {
    List<UniqueValue> found = new ArrayList<>();
    for (List<String> columns : table.uniques()) {
      List<String> values = Cells.key(row, columns);
      if (values != null) {
        found.add(new UniqueValue(table.name(), columns, values));
      }
    }
    return found;
  }
}
