package dev.countersign.undo.plan;

import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.effect.Change;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Folds the committed changes of several proposals into the net change of each row. */
final class RowHistories {
  /** A row's place: twins in a table without a key share one. */
  record Place(QualifiedName table, Row identity) {}

  private final Function<QualifiedName, Optional<UndoTable>> tables;
  private final Map<QualifiedName, List<String>> identities = new HashMap<>();
  private final Map<Place, Deque<Track>> living = new HashMap<>();
  private final Set<UndoConflict> unreadable = new LinkedHashSet<>();
  private final Leftovers leftovers = new Leftovers();
  private final List<Track> tracks = new ArrayList<>();

  /** {@code originals} are oldest first. */
  RowHistories(List<Original> originals, Function<QualifiedName, Optional<UndoTable>> tables) {
    this.tables = tables;
    originals.forEach(this::noteIdentities);
    originals.forEach(this::add);
    join();
    tracks.removeIf(
        track ->
            track.first == null || track.last == null
                ? track.first == null && track.last == null
                : track.cells().isEmpty());
  }

  /** The rows that end otherwise than they began, in the order in which they were first touched. */
  List<Track> tracks() {
    return tracks;
  }

  /** The tables that must be written, and whose rows can no longer be found. */
  Collection<UndoConflict> unreadable() {
    return unreadable;
  }

  /** What migrations since have put out of reach. */
  Leftovers leftovers() {
    return leftovers;
  }

  /** Null for a table of which no row was recorded. {@code row} must be widened. */
  @Nullable Place place(QualifiedName table, Row row) {
    List<String> identity = identities.get(table);
    return identity == null ? null : new Place(table, row.project(identity));
  }

  static Place place(Track track, Row row) {
    return new Place(track.table.name(), row.project(track.identity));
  }

  /** Without a key, a row is told by the columns that every record of its table has. */
  private void noteIdentities(Original original) {
    for (Change change : original.changes()) {
      UndoTable table = tables.apply(change.table()).orElse(null);
      if (table != null && table.hasKey()) {
        identities.putIfAbsent(table.name(), table.shape().key());
      } else if (table != null) {
        identities
            .computeIfAbsent(table.name(), any -> new ArrayList<>(table.stored(column -> true)))
            .retainAll(names(change.row().columns(), table, original));
      }
    }
  }

  private void add(Original original) {
    Set<QualifiedName> writtenDirectly =
        original.changes().stream()
            .filter(change -> !change.byTrigger())
            .map(Change::table)
            .collect(Collectors.toSet());
    boolean onlyElsewhere =
        writtenDirectly.isEmpty() && original.changes().stream().allMatch(Change::sideEffect);
    // Rows can trade keys, so none takes its new place until all have been found.
    List<Track> moved = new ArrayList<>();
    for (Change change : original.changes()) {
      boolean standsIn =
          onlyElsewhere || (!change.sideEffect() && !writtenDirectly.contains(change.table()));
      Track track = follow(change, original, standsIn);
      if (track != null && track.last != null) {
        moved.add(track);
      }
    }
    moved.forEach(track -> put(living, place(track, track.row()), track));
  }

  private @Nullable Track follow(Change change, Original original, boolean standsIn) {
    UndoTable table = tables.apply(change.table()).orElse(null);
    Track.Writer writer =
        standsIn
            ? Track.Writer.STAND_IN
            : change.byTrigger()
                    || (change.sideEffect() && table != null && table.isWrittenByRules())
                ? Track.Writer.TRIGGER
                : Track.Writer.STATEMENT;
    List<String> identity = identities.getOrDefault(change.table(), List.of());
    if (table == null
        || identity.isEmpty()
        || !names(change.row().columns(), table, original).containsAll(identity)) {
      if (writer == Track.Writer.TRIGGER) {
        leftovers.add(Leftovers.Kind.TABLE_CHANGED, change.table(), List.of());
      } else {
        unreadable.add(
            UndoConflict.ofTable(
                table == null ? UndoConflict.Kind.TABLE_GONE : UndoConflict.Kind.COLUMNS_CHANGED,
                change.table(),
                identity));
      }
      return null;
    }
    noteMigrations(change, table, original);
    Row before = current(change.before(), table, original);
    Track track =
        before == null ? null : take(living, new Place(table.name(), before.project(identity)));
    if (track == null) {
      track = new Track(table, identity, before);
      tracks.add(track);
    }
    track.follow(
        before,
        current(change.after(), table, original),
        writer,
        standsIn ? List.of() : names(change.triggerColumns(), table, original),
        column -> original.assigned().contains(new ColumnName(table.name(), column)));
    return track;
  }

  private void noteMigrations(Change change, UndoTable table, Original original) {
    if (change.before() == null) {
      return;
    }
    List<String> renamed = new ArrayList<>(0);
    List<String> dropped = new ArrayList<>(0);
    for (String column : change.changed()) {
      if (table.shape().column(column).isEmpty()) {
        String name = original.renamed().get(new ColumnName(table.name(), column));
        (name == null ? dropped : renamed).add(name == null ? column : name);
      }
    }
    leftovers.addCells(Leftovers.Kind.COLUMN_RENAMED, table.name(), renamed);
    leftovers.addCells(Leftovers.Kind.COLUMN_DROPPED, table.name(), dropped);
  }

  /**
   * A row that is deleted and inserted again has merely changed. Without a key, so has a row that
   * ends with the values with which another began.
   */
  private void join() {
    Map<Place, Deque<Track>> starting = new HashMap<>();
    for (Track track : tracks) {
      if (track.first != null && (track.last == null || !track.table.hasKey())) {
        put(starting, place(track, track.first), track);
      }
    }
    Set<Track> absorbed = new HashSet<>();
    for (Track track : tracks) {
      while (track.last != null && !absorbed.contains(track)) {
        boolean hasKey = track.table.hasKey();
        Track other =
            hasKey && track.first != null ? null : take(starting, place(track, track.last));
        if (other == null) {
          break;
        } else if (hasKey) {
          other.continueAs(track);
          absorbed.add(track);
        } else if (!other.equals(track)) {
          track.continueAs(other);
          absorbed.add(other);
        }
      }
    }
    tracks.removeAll(absorbed);
  }

  private static @Nullable Row current(@Nullable Row row, UndoTable table, Original original) {
    if (row == null || original.renamed().isEmpty()) {
      return row == null ? null : table.widen(row);
    }
    return table.widen(
        new Row(
            names(row.columns(), table, original), row.toMap().values().toArray(new String[0])));
  }

  private static List<String> names(List<String> recorded, UndoTable table, Original original) {
    return original.renamed().isEmpty()
        ? recorded
        : recorded.stream()
            .map(name -> original.renamed().getOrDefault(new ColumnName(table.name(), name), name))
            .toList();
  }

  private static void put(Map<Place, Deque<Track>> places, Place place, Track track) {
    places.computeIfAbsent(place, any -> new ArrayDeque<>(1)).push(track);
  }

  private static @Nullable Track take(Map<Place, Deque<Track>> places, Place place) {
    Deque<Track> here = places.get(place);
    return here == null ? null : here.poll();
  }
}
