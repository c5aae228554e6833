package dev.countersign.undo.plan;

import dev.countersign.model.effect.Operation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Chooses the writes with which an undo begins: the reverse of what the statements did. Reversing
 * what triggers wrote as well would count it twice, since they fire again.
 */
final class FirstRound {
  private FirstRound() {}

  static List<Reversal> of(List<Track> all, Lessons lessons) {
    List<Track> tracks = all.stream().filter(track -> !lessons.skipped.contains(track)).toList();
    Set<Track> written = new HashSet<>();
    tracks.stream().filter(lessons::isCause).forEach(written::add);
    if (written.size() < tracks.size()) {
      addNeededParents(tracks, written);
      addOrphans(tracks, written);
    }
    return tracks.stream().filter(written::contains).map(each -> reversal(each, lessons)).toList();
  }

  static Reversal reversal(Track track, Lessons lessons) {
    if (track.undoneBy() != Operation.UPDATE) {
      return Reversal.whole(track);
    }
    List<String> own = track.cells().stream().filter(track.own::contains).toList();
    List<String> columns =
        own.stream()
            .filter(column -> !lessons.isEdited(track, column))
            .filter(column -> !lessons.postponed.contains(new Lessons.Cell(track, column)))
            .toList();
    // The role needs no right to a column that a trigger filled.
    List<String> needed =
        columns.stream()
            .filter(
                column ->
                    track.table.canUpdate(column)
                        || track.assigned.contains(column)
                        || track.table.isKeyOrLink(column))
            .toList();
    return columns.isEmpty()
        ? Reversal.inPlace(TableWrite.Kind.TOUCH, track, track.row(), own.subList(0, 1))
        : Reversal.ofCells(track, track.row(), needed.isEmpty() ? columns : needed);
  }

  /** A row that a trigger deleted must be back before a row that refers to it. */
  private static void addNeededParents(List<Track> tracks, Set<Track> written) {
    Parents parents = Parents.before(tracks);
    Deque<Track> pending = new ArrayDeque<>(written);
    for (Track child = pending.poll(); child != null; child = pending.poll()) {
      for (UndoTable.Link link : child.table.links()) {
        Track parent = parents.of(child.first, link);
        if (parent != null && parent.last == null && written.add(parent)) {
          pending.add(parent);
        }
      }
    }
  }

  /**
   * A row that a trigger inserted cannot outlive the row that it refers to. Where no cascade will
   * delete it, the undo does.
   */
  private static void addOrphans(List<Track> tracks, Set<Track> written) {
    List<Track> inserted = tracks.stream().filter(track -> track.first == null).toList();
    Parents parents = Parents.committed(inserted);
    Set<Track> going = new HashSet<>(written);
    for (boolean grew = true; grew; ) {
      grew = false;
      for (Track child : inserted) {
        for (UndoTable.Link link : child.table.links()) {
          if ((link.blocksDelete() || link.cascadesDelete())
              && going.contains(parents.of(child.last, link))) {
            grew |= going.add(child);
            if (link.blocksDelete() && child.table.rights().delete()) {
              written.add(child);
            }
          }
        }
      }
    }
  }
}
