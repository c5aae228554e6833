package dev.countersign.undo.plan;

import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import dev.countersign.undo.plan.RowHistories.Place;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** How an undo's measured effect differs from its plan. */
public final class PlanComparison {
  /** One kind of change to the row in one place. */
  private record Step(Place place, Operation operation) {}

  private final List<UndoConflict> conflicts = new ArrayList<>();
  private final Set<String> renewed = new TreeSet<>();
  private final Set<String> staying = new TreeSet<>();
  private final Map<String, Integer> remaining = new TreeMap<>();
  private final Set<QualifiedName> unreadable;

  /** The rows that the originals left to triggers, less those that the undo's effect reverses. */
  private final Map<Place, List<Track>> untouched = new LinkedHashMap<>();

  /** The rows that triggers had inserted, and that the undo's effect updates. */
  private final Set<Track> adjusted = new HashSet<>();

  /** The tables to which the undo's triggers add rows, as to a history. */
  private final Set<QualifiedName> appended = new HashSet<>();

  private final Map<QualifiedName, Bag> bags = new LinkedHashMap<>();

  PlanComparison(
      Map<QualifiedName, UndoTable> tables,
      List<Reversal> reversals,
      List<Track> leftToTriggers,
      Set<QualifiedName> unreadable,
      Effect measured) {
    this.unreadable = unreadable;
    leftToTriggers.forEach(
        track ->
            untouched
                .computeIfAbsent(Place.of(track.table, track.row()), any -> new ArrayList<>(1))
                .add(track));
    Map<Step, Reversal> expected = new LinkedHashMap<>();
    for (Reversal reversal : reversals) {
      UndoTable table = reversal.table();
      if (table.hasKey()) {
        expected.put(new Step(Place.of(table, reversal.row()), reversal.operation()), reversal);
      } else {
        bag(table).expect(reversal);
      }
    }
    for (Change change : measured.changes()) {
      if (change.byTrigger() && change.operation() == Operation.INSERT) {
        appended.add(change.table());
      }
      UndoTable table = tables.get(change.table());
      Row row = Objects.requireNonNullElse(change.before(), change.row());
      if (table == null || !table.shape().equals(measured.shape(change.table()))) {
        unplanned(change);
        continue;
      }
      Place place = Place.of(table, row);
      Reversal reversal = expected.remove(new Step(place, change.operation()));
      if (reversal != null) {
        compare(reversal, change);
      } else if (!expected.containsKey(new Step(place, Operation.INSERT))
          && !reachesTriggersRow(place, change)) {
        if (table.hasKey() || change.byTrigger()) {
          unplanned(change);
        } else {
          bag(table).see(change);
        }
      }
    }
    expected.values().forEach(this::missing);
    bags.values().forEach(bag -> conflicts.addAll(bag.conflicts()));
    untouched.values().forEach(tracks -> tracks.forEach(this::noteRemaining));
  }

  private Bag bag(UndoTable table) {
    return bags.computeIfAbsent(table.name(), any -> new Bag(table));
  }

  private boolean reachesTriggersRow(Place place, Change change) {
    List<Track> tracks = untouched.getOrDefault(place, List.of());
    if (tracks.isEmpty()) {
      return false;
    }
    Track track = tracks.get(tracks.size() - 1);
    Operation operation = change.operation();
    if (track.first == null && operation == Operation.UPDATE) {
      adjusted.add(track);
      return true;
    }
    Reversal reversal = Reversal.whole(track);
    // A cascade may take only a row that the originals brought about.
    if (operation != reversal.operation() || (!change.byTrigger() && track.first != null)) {
      return false;
    }
    tracks.remove(tracks.size() - 1);
    if (operation == Operation.DELETE) {
      compare(reversal, change);
    } else {
      noteCells(reversal, change, track.doubtful ? track.kept : Set.of());
    }
    return true;
  }

  /** Triggers may add and update rows as usual. Nothing may delete a row that is someone else's. */
  private void unplanned(Change change) {
    if (!change.byTrigger() || change.operation() == Operation.DELETE) {
      conflicts.add(
          new UndoConflict(
              UndoConflict.Kind.DEPENDENT,
              change.table(),
              change.key(),
              change.operation() == Operation.UPDATE ? change.changed() : List.of(),
              null));
    } else if (change.operation() == Operation.UPDATE) {
      change
          .changed()
          .forEach(each -> renewed.add(new ColumnName(change.table(), each).toString()));
    }
  }

  private void missing(Reversal reversal) {
    conflicts.add(
        reversal.conflict(
            reversal.operation() == Operation.INSERT
                ? UndoConflict.Kind.KEY_TAKEN
                : UndoConflict.Kind.MISSING,
            reversal.operation() == Operation.UPDATE ? reversal.exact() : List.of()));
  }

  private void compare(Reversal reversal, Change change) {
    UndoTable table = reversal.table();
    List<String> notBack = differing(reversal.to(), change.after(), reversal.restored());
    List<String> compared = new ArrayList<>(reversal.exact());
    reversal.tried().stream()
        .filter(each -> !notBack.contains(each) || !reversal.isRestamped(each))
        .forEach(compared::add);
    List<String> edited = differing(reversal.from(), change.before(), compared);
    List<String> overridden =
        notBack.stream()
            .filter(
                each ->
                    reversal.exact().contains(each)
                        && !(reversal.from() == null && isStampedOnInsert(table, each)))
            .toList();
    List<String> unlinked =
        reversal.operation() != Operation.UPDATE
            ? List.of()
            : change.changed().stream()
                .filter(each -> table.isLinked(each) && !reversal.restored().contains(each))
                .filter(
                    each ->
                        !change.triggerColumns().contains(each)
                            && !table.triggers().setOnUpdate().contains(each))
                .toList();
    if (!edited.isEmpty()) {
      conflicts.add(reversal.conflict(UndoConflict.Kind.EDITED, edited));
    } else if (!overridden.isEmpty()) {
      conflicts.add(reversal.conflict(UndoConflict.Kind.OVERRIDDEN, overridden));
    } else if (!unlinked.isEmpty()) {
      conflicts.add(reversal.conflict(UndoConflict.Kind.DEPENDENT, unlinked));
    }
    noteCells(reversal, change, reversal.doubtful());
  }

  /** Notes each cell that the originals or the undo changed, and that does not end as it was. */
  private void noteCells(Reversal reversal, Change change, Set<String> doubtful) {
    UndoTable table = reversal.table();
    List<String> stored = table.columns(UndoTable::isStored);
    List<String> moved = differing(reversal.from(), reversal.to(), stored);
    List<String> abandoned = new ArrayList<>(0);
    for (String column : differing(reversal.to(), change.after(), stored)) {
      String name = new ColumnName(table.name(), column).toString();
      if (change.changed().contains(column)) {
        if (!isTakenBack(reversal, change, column)) {
          renewed.add(name);
        }
      } else if (moved.contains(column)) {
        staying.add(name);
        if (doubtful.contains(column)) {
          abandoned.add(column);
        }
      }
    }
    if (!abandoned.isEmpty()) {
      conflicts.add(reversal.conflict(UndoConflict.Kind.DIVERTED, abandoned));
    }
  }

  /** A total that others have added to since is right if it moves back by the same amount. */
  private static boolean isTakenBack(Reversal reversal, Change change, String column) {
    if (!reversal.table().shape().column(column).orElseThrow().kind().isNumber()) {
      return false;
    }
    BigDecimal planned = step(reversal.from(), reversal.to(), column);
    BigDecimal measured = step(change.before(), change.after(), column);
    return planned != null && measured != null && planned.compareTo(measured) == 0;
  }

  /** Null unless both rows hold a finite number. */
  private static @Nullable BigDecimal step(@Nullable Row from, @Nullable Row to, String column) {
    String start = from == null ? null : from.get(column);
    String end = to == null ? null : to.get(column);
    try {
      return start == null || end == null
          ? null
          : new BigDecimal(end).subtract(new BigDecimal(start));
    } catch (NumberFormatException notFinite) {
      return null;
    }
  }

  private static boolean isStampedOnInsert(UndoTable table, String column) {
    return table.triggers().setOnInsert().contains(column)
        || table.shape().column(column).orElseThrow().kind() == TableShape.Kind.TIME;
  }

  private static List<String> differing(
      @Nullable Row planned, @Nullable Row measured, List<String> columns) {
    return planned == null || measured == null
        ? List.of()
        : Track.differing(planned, measured, columns);
  }

  static UndoConflict diverted(Track track) {
    return track.table.conflict(UndoConflict.Kind.DIVERTED, track.row(), List.of());
  }

  /** Where the undo's triggers show no sign of answering for a doubtful row, nothing does. */
  private void noteRemaining(Track track) {
    boolean answered =
        track.first == null && (adjusted.contains(track) || appended.contains(track.table.name()));
    if (track.doubtful && !answered) {
      conflicts.add(diverted(track));
    }
    String deed =
        track.first == null
            ? "inserted into "
            : track.last == null ? "deleted from " : "updated in ";
    remaining.merge(deed + track.table.name(), 1, Integer::sum);
  }

  /** Empty if the undo does what it should and nothing else. */
  public List<UndoConflict> conflicts() {
    return conflicts;
  }

  /** Sentences for the reviewer on what will not be as it was. They hold names, and no value. */
  public List<String> caveats() {
    List<String> caveats = new ArrayList<>();
    remaining.forEach(
        (what, rows) ->
            caveats.add(
                "It does not reverse the "
                    + (rows == 1 ? "row" : rows + " rows")
                    + " that triggers "
                    + what
                    + "."));
    unreadable.forEach(
        table ->
            caveats.add(
                "It does not reverse what triggers wrote to "
                    + table
                    + ", whose columns have changed."));
    if (!staying.isEmpty()) {
      caveats.add("It does not put back " + String.join(", ", staying) + ", which triggers set.");
    }
    Set<String> stamps = new TreeSet<>(renewed);
    bags.values().forEach(bag -> stamps.addAll(bag.renewed()));
    if (!stamps.isEmpty()) {
      caveats.add(
          "Triggers set "
              + String.join(", ", stamps)
              + " anew, and not to the old "
              + (stamps.size() == 1 ? "value." : "values."));
    }
    return caveats;
  }

  /** A table without a key, in which only the number of rows of each image can be compared. */
  private static final class Bag {
    private final UndoTable table;
    private final List<Reversal> expected = new ArrayList<>();
    private final List<Change> seen = new ArrayList<>();

    Bag(UndoTable table) {
      this.table = table;
    }

    void expect(Reversal reversal) {
      expected.add(reversal);
    }

    void see(Change change) {
      seen.add(change);
    }

    /** The columns that triggers fill while the undo runs. */
    private Set<String> loose() {
      Set<String> loose = new HashSet<>();
      seen.forEach(change -> loose.addAll(change.triggerColumns()));
      if (seen.stream().anyMatch(change -> change.operation() == Operation.UPDATE)) {
        loose.addAll(table.columns(table::mayBeStamped));
      }
      if (seen.stream().anyMatch(change -> change.operation() == Operation.INSERT)) {
        loose.addAll(table.triggers().setOnInsert());
      }
      return loose;
    }

    List<String> renewed() {
      return loose().stream()
          .map(column -> new ColumnName(table.name(), column).toString())
          .toList();
    }

    List<UndoConflict> conflicts() {
      Set<String> loose = loose();
      List<String> columns =
          table.columns(column -> UndoTable.isStored(column) && !loose.contains(column.name()));
      Map<Row, Integer> surplus = new LinkedHashMap<>();
      for (Reversal reversal : expected) {
        count(surplus, reversal.from(), columns, 1);
        count(surplus, reversal.to(), columns, -1);
      }
      for (Change change : seen) {
        count(surplus, change.before(), columns, -1);
        count(surplus, change.after(), columns, 1);
      }
      int tooMany = surplus.values().stream().mapToInt(count -> Math.max(count, 0)).sum();
      int tooFew = surplus.values().stream().mapToInt(count -> Math.max(-count, 0)).sum();
      int strangers = strangers();
      UndoConflict.Kind kind =
          seen.size() > expected.size()
              ? UndoConflict.Kind.DEPENDENT
              : seen.size() < expected.size() || strangers > 0
                  ? UndoConflict.Kind.MISSING
                  : UndoConflict.Kind.OVERRIDDEN;
      return Collections.nCopies(
          Math.max(strangers, Math.max(tooMany, tooFew)),
          UndoConflict.ofTable(kind, table.name(), List.of()));
    }

    /** How many of the rows taken only resemble a committed one: a stamp can tell twins apart. */
    private int strangers() {
      List<String> columns = table.columns(UndoTable::isStored);
      Map<Row, Integer> taken = new HashMap<>();
      seen.forEach(change -> count(taken, change.before(), columns, 1));
      expected.forEach(reversal -> count(taken, reversal.from(), columns, -1));
      return taken.values().stream().mapToInt(count -> Math.max(count, 0)).sum();
    }

    private static void count(
        Map<Row, Integer> counts, @Nullable Row row, List<String> columns, int step) {
      if (row != null) {
        counts.merge(row.project(columns), step, Integer::sum);
      }
    }
  }
}
