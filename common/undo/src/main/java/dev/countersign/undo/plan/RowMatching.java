package dev.countersign.undo.plan;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Pairs each change that a run of the undo made with the recorded row that it is to. */
final class RowMatching {
  /** A measured change, with its rows widened to the table's columns. */
  record Seen(UndoTable table, @Nullable Row before, @Nullable Row after, Change change) {
    Operation operation() {
      return change.operation();
    }

    Row start() {
      return Objects.requireNonNull(before);
    }

    Row end() {
      return Objects.requireNonNull(after);
    }
  }

  private record Spot(RowHistories.Place place, boolean present) {}

  private final RowHistories histories;
  private final Map<Spot, Deque<Track>> waiting = new LinkedHashMap<>();
  private final Map<Track, Seen> seen = new HashMap<>();
  private final List<Seen> unplanned = new ArrayList<>();
  private final Map<Track, Rehearsal.Failure> failures = new HashMap<>();
  private final Map<Track, UndoConflict> impossible = new HashMap<>();
  private final Map<Track, Set<String>> written = new HashMap<>();
  private final Set<QualifiedName> appended = new HashSet<>();
  private final Set<QualifiedName> filledByTriggers = new HashSet<>();
  private final Set<QualifiedName> emptiedByTriggers = new HashSet<>();
  private final Set<RowHistories.Place> lookalikes = new HashSet<>();

  RowMatching(
      RowHistories histories,
      Function<QualifiedName, Optional<UndoTable>> tables,
      Set<Track> skipped,
      List<Round> rounds,
      Rehearsal.Run run) {
    this.histories = histories;
    for (Track track : histories.tracks()) {
      if (!skipped.contains(track)) {
        Spot spot = new Spot(RowHistories.place(track, track.row()), track.last != null);
        waiting.computeIfAbsent(spot, any -> new ArrayDeque<>(1)).add(track);
      }
    }
    for (Change change : run.effect().changes()) {
      Seen measured = widen(change, tables);
      if (!match(measured)) {
        unplanned.add(measured);
      }
    }
    run.rewritten().forEach(change -> match(widen(change, tables)));
    matchAlteredInserts();
    noteWrites(rounds, run.failures());
    noteTriggersInserts();
  }

  /** Null if the run did not write the row. */
  @Nullable Seen seen(Track track) {
    return seen.get(track);
  }

  /** The changes to rows that the proposals did not touch. */
  List<Seen> unplanned() {
    return unplanned;
  }

  /** Null unless the last write to the row failed. */
  Rehearsal.@Nullable Failure failure(Track track) {
    return failures.get(track);
  }

  @Nullable UndoConflict impossible(Track track) {
    return impossible.get(track);
  }

  /** Whether some round has a write to the row. */
  boolean isWritten(Track track) {
    return written.containsKey(track);
  }

  /** Whether some round gives the cell its old value. */
  boolean isWritten(Track track, String column) {
    return written.getOrDefault(track, Set.of()).contains(column);
  }

  /** The tables to which the undo's triggers add rows of their own. */
  Set<QualifiedName> appended() {
    return appended;
  }

  /** Whether triggers delete and insert this table's rows at every change, as in a search index. */
  boolean isRebuilt(QualifiedName table) {
    return holdsTriggersRows(table)
        && emptiedByTriggers.contains(table)
        && appended.contains(table);
  }

  /** Whether the proposals' triggers inserted rows into this table. */
  boolean holdsTriggersRows(QualifiedName table) {
    return filledByTriggers.contains(table);
  }

  /** Whether the undo's triggers wrote a new row for one that the proposals' triggers deleted. */
  boolean isReplaced(Track track) {
    return !track.isCause()
        && (isRebuilt(track.table.name())
            || lookalikes.contains(likeness(track.table, track.row())));
  }

  private static Seen widen(Change change, Function<QualifiedName, Optional<UndoTable>> tables) {
    UndoTable table = tables.apply(change.table()).orElseThrow();
    Row before = change.before();
    Row after = change.after();
    return new Seen(
        table,
        before == null ? null : table.widen(before),
        after == null ? null : table.widen(after),
        change);
  }

  /** Of twins, it prefers the one that the change takes all the way back. */
  private boolean match(Seen measured) {
    Row before = measured.before();
    RowHistories.Place place =
        histories.place(measured.table().name(), before == null ? measured.end() : before);
    Deque<Track> twins = place == null ? null : waiting.get(new Spot(place, before != null));
    if (twins == null) {
      return false;
    }
    Track best = null;
    for (Track twin : twins) {
      if (Objects.equals(twin.first, measured.after())) {
        best = twin;
        break;
      }
      if (measured.after() != null && (best == null || best.first == null)) {
        best = twin;
      }
    }
    if (best != null) {
      twins.remove(best);
      seen.put(best, measured);
    }
    return best != null;
  }

  /** Without a key, a row that a trigger altered on its way in can only be paired by its order. */
  private void matchAlteredInserts() {
    Map<QualifiedName, Deque<Track>> missing = new HashMap<>();
    waiting.values().stream()
        .flatMap(Deque::stream)
        .filter(track -> track.last == null && !track.table.hasKey())
        .forEach(
            track ->
                missing.computeIfAbsent(track.table.name(), any -> new ArrayDeque<>()).add(track));
    unplanned.removeIf(
        measured -> {
          Deque<Track> tracks = missing.get(measured.table().name());
          boolean ours = measured.before() == null && !measured.change().byTrigger();
          Track track = ours && tracks != null ? tracks.poll() : null;
          return track != null && seen.put(track, measured) == null;
        });
  }

  private void noteWrites(List<Round> rounds, List<Rehearsal.Failure> failed) {
    for (int i = 0; i < rounds.size(); i++) {
      for (Reversal reversal : rounds.get(i).reversals()) {
        failures.remove(reversal.track());
        Set<String> columns = written.computeIfAbsent(reversal.track(), any -> new HashSet<>());
        if (reversal.kind() == TableWrite.Kind.UPDATE) {
          columns.addAll(reversal.columns());
        }
      }
      impossible.putAll(rounds.get(i).impossible());
      for (Rehearsal.Failure failure : failed) {
        if (failure.round() == i) {
          failure.statement().stream()
              .flatMap(write -> write.tracks().stream())
              .forEach(track -> failures.put(track, failure));
        }
      }
    }
  }

  private void noteTriggersInserts() {
    for (Seen measured : unplanned) {
      if (measured.before() == null) {
        appended.add(measured.table().name());
        lookalikes.add(likeness(measured.table(), measured.end()));
      }
    }
    for (Track track : histories.tracks()) {
      if (!track.isCause() && track.undoneBy() != Operation.UPDATE) {
        (track.first == null ? filledByTriggers : emptiedByTriggers).add(track.table.name());
      }
    }
  }

  /** A row without the values that differ each time that it is written: fresh keys and times. */
  private static RowHistories.Place likeness(UndoTable table, Row row) {
    List<String> steady =
        table.stored(
            column ->
                column.filling() == TableShape.Filling.STEADY
                    && column.kind() != TableShape.Kind.TIME);
    return new RowHistories.Place(table.name(), steady.isEmpty() ? row : row.project(steady));
  }
}
