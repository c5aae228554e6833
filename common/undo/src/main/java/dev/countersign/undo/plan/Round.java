package dev.countersign.undo.plan;

import dev.countersign.model.UndoConflict;
import java.util.List;
import java.util.Map;

/**
 * Writes that are scheduled together. An undo's first round reverses what the statements did, and
 * each later one mends what still differs once triggers have fired.
 */
public final class Round {
  private final List<Reversal> reversals;
  private final Schedule schedule;
  private final boolean rowByRow;
  private final List<Reversal> parked;

  Round(List<Reversal> reversals) {
    this(reversals, new Schedule(reversals), false, List.of());
  }

  private Round(
      List<Reversal> reversals, Schedule schedule, boolean rowByRow, List<Reversal> parked) {
    this.reversals = reversals;
    this.schedule = schedule;
    this.rowByRow = rowByRow;
    this.parked = parked;
  }

  /** The same writes, one row at a time, after these rows have been moved out of the way. */
  Round rowByRow(List<Reversal> parking) {
    return new Round(reversals, schedule, true, parking);
  }

  /** Whether a statement that fails is tried again after the others, and at last only reported. */
  public boolean isRowByRow() {
    return rowByRow;
  }

  /** Statements that run first. One that fails is ignored. */
  public List<List<TableWrite>> parking() {
    return new Schedule(parked).rowByRow();
  }

  /** In order. Each is one statement, whose writes run in their order too. */
  public List<List<TableWrite>> statements() {
    return rowByRow ? schedule.rowByRow() : schedule.statements();
  }

  List<Reversal> reversals() {
    return reversals;
  }

  /** The writes that were left out, because no statement of this role could make them. */
  Map<Track, UndoConflict> impossible() {
    return schedule.impossible();
  }
}
