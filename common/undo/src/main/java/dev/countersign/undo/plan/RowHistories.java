package dev.countersign.undo.plan;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.TableShape;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Folds the committed changes of several proposals into the net change of each row. */
final class RowHistories {
  /** A row's place: twins in a table without a key share one. */
  record Place(QualifiedName table, Row identity) {
    static Place of(UndoTable table, Row row) {
      return new Place(table.name(), table.identity(row));
    }
  }

  private final Map<QualifiedName, UndoTable> tables;
  private final Map<QualifiedName, List<String>> columns = new HashMap<>();
  private final List<Track> tracks = new ArrayList<>();
  private final Map<Place, Deque<Track>> living = new HashMap<>();
  private final Map<QualifiedName, UndoConflict> reshaped = new LinkedHashMap<>();
  private final Set<QualifiedName> unreadable = new LinkedHashSet<>();

  RowHistories(Map<QualifiedName, UndoTable> tables) {
    this.tables = tables;
    tables.forEach((name, table) -> columns.put(name, table.columns(any -> true)));
  }

  /** Adds the proposal that committed after those added so far. */
  void add(Original original) {
    List<Change> changes = original.changes();
    boolean diverted = original.diverted() || changes.stream().allMatch(Change::byTrigger);
    Set<QualifiedName> parents = cascadingFrom(original);
    // Rows can trade keys, so none takes its new place until all have been found.
    List<Map.Entry<Place, Track>> moved = new ArrayList<>();
    for (Change change : changes) {
      UndoTable table = tables.get(change.table());
      if (table == null || !fits(change.row(), table)) {
        if (!diverted && change.byTrigger()) {
          unreadable.add(change.table());
        } else {
          reshaped.computeIfAbsent(change.table(), name -> misfit(change, table));
        }
        continue;
      }
      Row before = inOrder(change.before(), table);
      Row after = inOrder(change.after(), table);
      Track track = before == null ? null : take(living, Place.of(table, before));
      if (track == null) {
        track = new Track(table, before);
        tracks.add(track);
      }
      // What stands in for a statement has no cause that could be reversed instead.
      boolean standsIn = original.behind().contains(table.name()) || follows(change, parents);
      track.follow(change, before, after, !standsIn);
      track.doubtful |=
          !standsIn
              && (change.byTrigger()
                  ? diverted || table.triggers().fronted()
                  : diverted && !change.triggerColumns().isEmpty());
      if (after != null) {
        moved.add(Map.entry(Place.of(table, after), track));
      }
    }
    moved.forEach(entry -> put(living, entry.getKey(), entry.getValue()));
  }

  /** The tables in which a diverted statement, or its cascade, changed or deleted rows. */
  private Set<QualifiedName> cascadingFrom(Original original) {
    Set<QualifiedName> parents = new HashSet<>();
    for (boolean grew = !original.behind().isEmpty(); grew; ) {
      grew = false;
      for (Change change : original.changes()) {
        if (change.before() != null
            && (original.behind().contains(change.table()) || follows(change, parents))) {
          grew |= parents.add(change.table());
        }
      }
    }
    return parents;
  }

  /** Whether a foreign key to one of these tables could have made the change. */
  private boolean follows(Change change, Set<QualifiedName> parents) {
    UndoTable table = tables.get(change.table());
    return table != null
        && change.before() != null
        && !parents.isEmpty()
        && table.links().stream()
            .anyMatch(
                link ->
                    parents.contains(link.parent())
                        && !Collections.disjoint(link.columns(), change.changed()));
  }

  /** The tables that must be written, and no longer have the recorded columns. */
  List<UndoConflict> reshaped() {
    return List.copyOf(reshaped.values());
  }

  /** The same, for tables that only triggers wrote. */
  Set<QualifiedName> unreadable() {
    return unreadable;
  }

  /** The rows that end otherwise than they began, in the order in which they were first touched. */
  List<Track> net() {
    Map<Place, Deque<Track>> deleted = new HashMap<>();
    for (Track track : tracks) {
      if (track.first != null && track.last == null && !track.byTrigger) {
        put(deleted, Place.of(track.table, track.first), track);
      }
    }
    List<Track> net = new ArrayList<>();
    for (Track track : tracks) {
      Track earlier =
          track.first == null && track.last != null && !track.byTrigger
              ? take(deleted, Place.of(track.table, track.last))
              : null;
      if (earlier == null) {
        net.add(track);
      } else {
        earlier.continueAs(track);
      }
    }
    net.removeIf(track -> Objects.equals(track.first, track.last));
    return net;
  }

  private boolean fits(Row row, UndoTable table) {
    List<String> now = Objects.requireNonNull(columns.get(table.name()));
    return row.columns().equals(now)
        || (row.columns().size() == now.size() && now.containsAll(row.columns()));
  }

  private @Nullable Row inOrder(@Nullable Row row, UndoTable table) {
    List<String> now = Objects.requireNonNull(columns.get(table.name()));
    return row == null || row.columns().equals(now) ? row : row.project(now);
  }

  private static UndoConflict misfit(Change change, @Nullable UndoTable table) {
    if (table == null) {
      return UndoConflict.ofTable(UndoConflict.Kind.TABLE_GONE, change.table(), List.of());
    }
    TableShape shape = table.shape();
    return UndoConflict.ofTable(
        UndoConflict.Kind.COLUMNS_CHANGED,
        change.table(),
        Stream.concat(
                change.row().columns().stream().filter(each -> shape.column(each).isEmpty()),
                table.columns(each -> !change.row().has(each.name())).stream())
            .toList());
  }

  private static void put(Map<Place, Deque<Track>> places, Place place, Track track) {
    places.computeIfAbsent(place, any -> new ArrayDeque<>(1)).push(track);
  }

  private static @Nullable Track take(Map<Place, Deque<Track>> places, Place place) {
    Deque<Track> here = places.get(place);
    return here == null ? null : here.poll();
  }
}
