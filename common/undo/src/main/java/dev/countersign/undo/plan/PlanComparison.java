package dev.countersign.undo.plan;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.proposal.UndoOptions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How the rows that a run of the undo leaves differ from those before the proposals. */
public final class PlanComparison {
  private static final String FOREIGN_KEY_VIOLATION = "23503";

  private final RowMatching run;
  private final Lessons lessons;
  private final boolean triggersOff;
  private final Parents parents;
  private final List<UndoConflict> conflicts = new ArrayList<>();
  private final Leftovers leftovers = new Leftovers();

  /** The recorded rows without which each conflict would not arise, as far as that is known. */
  final Set<Track> obstacles = new HashSet<>();

  /** The cells that were found to hold someone's later value. */
  final List<Lessons.Cell> edited = new ArrayList<>();

  private final Set<QualifiedName> keylessAndMissing = new HashSet<>();
  private final Set<QualifiedName> refilled = new HashSet<>();
  private boolean restoresAnything;

  PlanComparison(
      RowHistories histories,
      RowMatching run,
      Map<Change, String> violations,
      Lessons lessons,
      UndoOptions options) {
    this.run = run;
    this.lessons = lessons;
    triggersOff = options.triggersOff();
    parents = Parents.committed(histories.tracks());
    leftovers.addAll(histories.leftovers());
    for (UndoConflict table : histories.unreadable()) {
      if (options.skipsConflicts()) {
        leftovers.add(Leftovers.Kind.SKIPPED, Objects.requireNonNull(table.table()), List.of());
      } else {
        conflicts.add(table);
      }
    }
    for (Track track : histories.tracks()) {
      RowMatching.Seen seen = run.seen(track);
      String constraint = seen == null ? null : violations.get(seen.change());
      if (lessons.skipped.contains(track)) {
        leftovers.add(Leftovers.Kind.SKIPPED, track.table.name(), List.of());
      } else if (constraint != null) {
        add(
            track,
            describe(UndoConflict.Kind.REFUSED, track, List.of())
                .refusedWith(FOREIGN_KEY_VIOLATION, constraint));
      } else {
        switch (track.undoneBy()) {
          case INSERT -> judgeInsert(track, seen);
          case DELETE -> judgeDelete(track, seen);
          case UPDATE -> judgeUpdate(track, seen);
        }
      }
    }
    for (RowMatching.Seen seen : run.unplanned()) {
      String constraint = violations.get(seen.change());
      if (constraint == null) {
        judgeUnplanned(seen);
      } else {
        conflicts.add(
            new UndoConflict(
                    UndoConflict.Kind.REFUSED, seen.table().name(), seen.change().key(), List.of())
                .refusedWith(FOREIGN_KEY_VIOLATION, constraint));
      }
    }
    if (conflicts.isEmpty() && !restoresAnything) {
      conflicts.addAll(leftovers.droppedColumns());
    }
  }

  /** Empty if the undo may go ahead. */
  public List<UndoConflict> conflicts() {
    return conflicts;
  }

  public Leftovers leftovers() {
    return leftovers;
  }

  /** Whether any row or cell comes back. */
  public boolean restoresAnything() {
    return restoresAnything;
  }

  private void judgeInsert(Track track, RowMatching.@Nullable Seen seen) {
    refilled.add(track.table.name());
    if (seen == null) {
      if (run.isWritten(track) || !run.isReplaced(track)) {
        boolean altered = run.appended().contains(track.table.name()) || !track.table.hasKey();
        unwritten(track, altered ? UndoConflict.Kind.OVERRIDDEN : UndoConflict.Kind.KEY_TAKEN);
      }
      return;
    }
    restoresAnything = true;
    List<String> interrupted =
        track.table.stored(
            column ->
                track.interrupted.contains(column.name())
                    && track.own.contains(column.name())
                    && !track.isFilled(column.name()));
    if (interrupted.isEmpty()) {
      notBack(track, seen, track.table.differing(track.row(), seen.end()));
    } else {
      add(track, describe(UndoConflict.Kind.EDITED, track, interrupted));
    }
  }

  private void judgeDelete(Track track, RowMatching.@Nullable Seen seen) {
    if (seen != null && seen.operation() == Operation.DELETE) {
      restoresAnything = true;
      List<String> changed = track.table.differing(track.row(), seen.start());
      List<String> columns =
          track.table.stored(
              column ->
                  (changed.contains(column.name())
                          || (track.interrupted.contains(column.name())
                              && !track.isFilled(column.name())))
                      && !lessons.stamps.contains(new Lessons.Cell(track, column.name())));
      editedSince(track, seen, columns);
    } else if (run.isWritten(track)) {
      unwritten(track, seen == null ? UndoConflict.Kind.MISSING : UndoConflict.Kind.OVERRIDDEN);
    } else if (!run.isRebuilt(track.table.name())) {
      boolean history = run.appended().contains(track.table.name());
      leftovers.add(
          history ? Leftovers.Kind.HISTORY : Leftovers.Kind.ROWS_STAY,
          track.table.name(),
          List.of());
    }
  }

  private void judgeUpdate(Track track, RowMatching.@Nullable Seen seen) {
    QualifiedName table = track.table.name();
    boolean failed = run.failure(track) != null || run.impossible(track) != null;
    if (track.isCause() && (seen == null || (failed && !Mends.hasReturned(track, seen)))) {
      unwritten(track, UndoConflict.Kind.MISSING);
      return;
    }
    if (seen == null) {
      if (run.holdsTriggersRows(table) && run.appended().contains(table)) {
        leftovers.add(Leftovers.Kind.HISTORY, table, List.of());
      } else {
        leftovers.add(Leftovers.Kind.NOT_PUT_BACK, table, track.cells());
      }
      return;
    }
    Map<Verdict, List<String>> cells =
        track.cells().stream()
            .collect(Collectors.groupingBy(column -> judgeCell(track, seen, column)));
    Function<Verdict, List<String>> those = verdict -> cells.getOrDefault(verdict, List.of());
    restoresAnything |= cells.containsKey(Verdict.BACK) || cells.containsKey(Verdict.SET_BACK);
    leftovers.addCells(Leftovers.Kind.SET_BACK, table, those.apply(Verdict.SET_BACK));
    leftovers.addCells(Leftovers.Kind.SET_ANEW, table, those.apply(Verdict.SET_ANEW));
    leftovers.addCells(Leftovers.Kind.NOT_PUT_BACK, table, those.apply(Verdict.STAYS));
    if (cells.containsKey(Verdict.EDITED)) {
      editedSince(track, seen, those.apply(Verdict.EDITED));
    } else {
      notBack(track, seen, those.apply(Verdict.NOT_BACK));
    }
    List<String> others = new ArrayList<>(track.table.differing(seen.start(), seen.end()));
    others.removeAll(track.cells());
    judgeOtherCells(seen, others);
  }

  /** What became of one cell that the proposals changed. */
  private enum Verdict {
    BACK,
    /** Back, because the undo wrote over what a trigger had set. */
    SET_BACK,
    SET_ANEW,
    STAYS,
    /** The undo wrote the old value, and the cell has another. */
    NOT_BACK,
    EDITED
  }

  private Verdict judgeCell(Track track, RowMatching.Seen seen, String column) {
    boolean own = track.own.contains(column);
    boolean written = run.isWritten(track, column);
    boolean moved = Cells.differ(seen.start(), seen.end(), column);
    boolean intact =
        !Cells.differ(track.row(), seen.start(), column) && !track.interrupted.contains(column);
    if (intact && !Cells.differ(Objects.requireNonNull(track.first), seen.end(), column)) {
      return written && !own ? Verdict.SET_BACK : Verdict.BACK;
    } else if (written || (own && intact)) {
      return intact ? Verdict.NOT_BACK : Verdict.EDITED;
    } else if (isTakenBack(track, seen, column)) {
      return Verdict.BACK;
    } else if (!own || (triggersOff && track.isFilled(column))) {
      return moved ? Verdict.SET_ANEW : Verdict.STAYS;
    }
    // A cell that moves though the undo does not write it is a stamp, and holds no one's edit.
    return moved && !seen.change().triggerColumns().contains(column)
        ? Verdict.SET_ANEW
        : Verdict.EDITED;
  }

  /** A total that others have added to since is right if it moves back by the same amount. */
  private static boolean isTakenBack(Track track, RowMatching.Seen seen, String column) {
    BigDecimal added = track.growth(column);
    BigDecimal removed = Cells.growth(seen.end(), seen.start(), column);
    return added != null && removed != null && added.compareTo(removed) == 0;
  }

  /**
   * A trigger may renew a cell, which the reviewer is told. It may not hold on to a value that a
   * statement gave. A time is never taken as held, since two stamps can read the same.
   */
  private void notBack(Track track, RowMatching.Seen seen, List<String> columns) {
    Row before = seen.before();
    List<String> overridden =
        columns.stream()
            .filter(
                column ->
                    lessons.canMend(track, column)
                        || (before != null
                            && track.assigned.contains(column)
                            && !Cells.differ(before, seen.end(), column)
                            && track.table.column(column).kind() != TableShape.Kind.TIME))
            .toList();
    if (overridden.isEmpty()) {
      leftovers.addCells(Leftovers.Kind.SET_ANEW, track.table.name(), columns);
    } else {
      add(track, describe(UndoConflict.Kind.OVERRIDDEN, track, overridden));
    }
  }

  /** Triggers may add and update rows as usual. Nothing may delete a row that is someone else's. */
  private void judgeUnplanned(RowMatching.Seen seen) {
    QualifiedName table = seen.table().name();
    if (keylessAndMissing.contains(table) && !seen.change().byTrigger()) {
      // A row that only resembles a missing one is that same conflict.
      return;
    }
    switch (seen.operation()) {
      case INSERT ->
          leftovers.add(
              refilled.contains(table) ? Leftovers.Kind.ROWS_REPLACED : Leftovers.Kind.HISTORY,
              table,
              List.of());
      case UPDATE -> judgeOtherCells(seen, seen.table().differing(seen.start(), seen.end()));
      case DELETE -> {
        if (!(seen.change().byTrigger() && run.isRebuilt(table))) {
          dependent(seen, List.of());
        }
      }
    }
  }

  /** Judges changes to cells that the proposals did not change. */
  private void judgeOtherCells(RowMatching.Seen seen, List<String> columns) {
    List<String> unlinked =
        seen.table().links().stream()
            .filter(link -> takesAway(parents.of(seen.before(), link), link))
            .flatMap(link -> link.columns().stream())
            .filter(columns::contains)
            .distinct()
            .toList();
    if (!unlinked.isEmpty()) {
      dependent(seen, unlinked);
    } else {
      leftovers.addCells(Leftovers.Kind.SET_ANEW, seen.table().name(), columns);
    }
  }

  /** Whether the undo removes the key that a foreign key refers to. */
  private boolean takesAway(@Nullable Track parent, UndoTable.Link link) {
    RowMatching.Seen seen = parent == null ? null : run.seen(parent);
    return seen != null
        && !Objects.equals(
            Cells.key(seen.before(), link.parentColumns()),
            Cells.key(seen.after(), link.parentColumns()));
  }

  private void dependent(RowMatching.Seen seen, List<String> columns) {
    for (UndoTable.Link link : seen.table().links()) {
      Track parent = parents.of(seen.before(), link);
      if (parent != null && takesAway(parent, link)) {
        obstacles.add(parent);
      }
    }
    conflicts.add(
        new UndoConflict(
                UndoConflict.Kind.DEPENDENT, seen.table().name(), seen.change().key(), columns)
            .withValues(null, null, seen.before()));
  }

  private void editedSince(Track track, RowMatching.Seen seen, List<String> columns) {
    if (!columns.isEmpty()) {
      edited.addAll(Lessons.cells(track, columns));
      add(
          track,
          describe(UndoConflict.Kind.EDITED, track, columns)
              .withValues(track.first, track.last, seen.before()));
    }
  }

  /** The write did not happen. {@code otherwise} is the reason if nothing refused it. */
  private void unwritten(Track track, UndoConflict.Kind otherwise) {
    UndoConflict impossible = run.impossible(track);
    Rehearsal.Failure failure = run.failure(track);
    List<String> columns = track.cells().stream().filter(each -> !track.isFilled(each)).toList();
    if (impossible != null) {
      add(track, impossible);
    } else if (failure != null) {
      add(
          track,
          describe(UndoConflict.Kind.REFUSED, track, columns)
              .refusedWith(failure.sqlstate(), failure.message()));
    } else {
      add(track, describe(otherwise, track, columns));
    }
    if (!track.table.hasKey()) {
      keylessAndMissing.add(track.table.name());
    }
  }

  private void add(Track track, UndoConflict conflict) {
    obstacles.add(track);
    conflicts.add(conflict);
  }

  static UndoConflict describe(UndoConflict.Kind kind, Track track, List<String> columns) {
    Row key = track.table.hasKey() ? track.row().project(track.identity) : null;
    return new UndoConflict(kind, track.table.name(), key, columns)
        .withValues(track.first, track.last, null);
  }
}
