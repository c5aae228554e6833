package dev.countersign.undo.plan;

import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.effect.Authorship;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How to reverse committed proposals, and how to tell from the undo's own effect whether it did.
 *
 * <p>The statements find rows by key alone. Whether a row still held the committed values shows in
 * the effect, which is measured with the rows locked, so nothing can slip in between.
 */
public final class UndoPlan {
  private final Map<QualifiedName, UndoTable> tables;
  private final List<Reversal> reversals = new ArrayList<>();
  private final List<Track> leftToTriggers = new ArrayList<>();
  private final Set<QualifiedName> unreadable;
  private final List<UndoConflict> conflicts = new ArrayList<>();
  private final List<List<Write>> statements;

  /** {@code originals} are oldest first. {@code tables} has those of theirs that still exist. */
  public UndoPlan(List<Original> originals, Map<QualifiedName, UndoTable> tables) {
    this.tables = tables;
    RowHistories history = new RowHistories(tables);
    originals.forEach(history::add);
    conflicts.addAll(history.reshaped());
    unreadable = history.unreadable();
    for (Track track : history.net()) {
      Reversal.of(track)
          .ifPresentOrElse(reversal -> add(reversal, track), () -> leftToTriggers.add(track));
    }
    adoptOrphans();
    Schedule schedule = new Schedule(reversals, tables);
    conflicts.addAll(schedule.conflicts());
    statements = schedule.statements();
    if (statements.isEmpty()) {
      leftToTriggers.stream()
          .filter(track -> track.doubtful)
          .forEach(track -> conflicts.add(PlanComparison.diverted(track)));
    }
  }

  private void add(Reversal reversal, Track track) {
    reversals.add(reversal);
    List<String> interrupted =
        reversal.exact().stream().filter(track.interrupted::contains).toList();
    if (!interrupted.isEmpty()) {
      conflicts.add(reversal.conflict(UndoConflict.Kind.EDITED, interrupted));
    }
  }

  /**
   * A row that a trigger inserted cannot outlive the row that it refers to. Where no cascade will
   * delete it, the undo does.
   */
  private void adoptOrphans() {
    Map<UndoTable.Link, Set<List<String>>> going = new HashMap<>();
    List<Track> orphans = new ArrayList<>();
    leftToTriggers.removeIf(
        track ->
            track.first == null
                && track.table.rights().delete()
                && track.table.links().stream()
                    .anyMatch(
                        link ->
                            link.blocksDelete()
                                && going
                                    .computeIfAbsent(link, this::deletedParents)
                                    .contains(Dependencies.values(track.last, link.columns())))
                && orphans.add(track));
    orphans.forEach(track -> add(Reversal.whole(track), track));
  }

  private Set<List<String>> deletedParents(UndoTable.Link link) {
    Set<List<String>> keys = new HashSet<>();
    for (Reversal reversal : reversals) {
      if (reversal.to() == null && reversal.table().name().equals(link.parent())) {
        List<String> key = Dependencies.values(reversal.from(), link.parentColumns());
        if (key != null) {
          keys.add(key);
        }
      }
    }
    return keys;
  }

  /** What is known to stand in the way before anything runs. */
  public List<UndoConflict> conflicts() {
    return conflicts;
  }

  /** In order; each is one statement. */
  public List<List<Write>> statements() {
    return statements;
  }

  /** How many rows the undo is for, those left to triggers included. */
  public int rows() {
    return reversals.size() + leftToTriggers.size();
  }

  /** Every value that the undo writes is a constant. */
  public Authorship authorship() {
    Set<QualifiedName> targets = new HashSet<>();
    Map<ColumnName, Authorship.Source> assignments = new HashMap<>();
    statements.forEach(writes -> writes.forEach(write -> targets.add(write.table().name())));
    for (Reversal reversal : reversals) {
      if (reversal.operation() == Operation.UPDATE) {
        reversal
            .exact()
            .forEach(
                column ->
                    assignments.put(
                        new ColumnName(reversal.table().name(), column),
                        Authorship.Source.CONSTANT));
      }
    }
    return new Authorship(targets, assignments, false);
  }

  /** Compares what the statements did with what they should have done. */
  public PlanComparison compare(Effect measured) {
    return new PlanComparison(tables, reversals, leftToTriggers, unreadable, measured);
  }
}
