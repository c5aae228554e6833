package dev.countersign.undo.plan;

import dev.countersign.model.QualifiedName;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What rehearsals have shown so far. It only grows, so planning comes to an end. */
final class Lessons {
  /** One column of one row. */
  record Cell(Track track, String column) {}

  /** Cells that hold someone's later value. They are not written. */
  final Set<Cell> edited = new HashSet<>();

  /** Cells that a trigger forbids writing along with the rest of their row. */
  final Set<Cell> postponed = new HashSet<>();

  /** Cells that triggers do not let back, however often they are written. */
  final Set<Cell> hopeless = new HashSet<>();

  /** Cells of inserted rows that triggers renew at any update, so that they hold no one's edit. */
  final Set<Cell> stamps = new HashSet<>();

  /** Rows that were tested for such stamps. */
  final Set<Track> probed = new HashSet<>();

  /** Tables to which the undo's triggers add rows. What triggers put there before is history. */
  final Set<QualifiedName> histories = new HashSet<>();

  /** Rows that are left as they are, in an undo of the rest. */
  final Set<Track> skipped = new HashSet<>();

  /** Grows with each lesson that calls for another start. */
  int size() {
    return Stream.of(edited, postponed, hopeless, stamps, histories, skipped)
        .mapToInt(Set::size)
        .sum();
  }

  boolean isCause(Track track) {
    return track.isCause() && !isHistory(track);
  }

  boolean isEdited(Track track, String column) {
    return track.interrupted.contains(column) || edited.contains(new Cell(track, column));
  }

  /** Whether a later round may write the old value. */
  boolean canMend(Track track, String column) {
    return track.table.canUpdate(column) && !hopeless.contains(new Cell(track, column));
  }

  static List<Cell> cells(Track track, Collection<String> columns) {
    return columns.stream().map(column -> new Cell(track, column)).toList();
  }

  private boolean isHistory(Track track) {
    return track.first == null
        && track.writer == Track.Writer.STAND_IN
        && histories.contains(track.table.name());
  }
}
