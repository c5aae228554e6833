package dev.countersign.undo.plan;

import dev.countersign.model.Row;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A reversal, with its place among the others. */
final class Move {
  final Reversal reversal;

  /** The moves that must wait for this one. */
  final List<Move> next = new ArrayList<>(0);

  /** How many moves this one still waits for. */
  int waiting;

  /** The columns that ON UPDATE CASCADE puts back when {@code leader} is. */
  List<String> followed = List.of();

  @Nullable Move leader;

  /** Whether ON DELETE CASCADE would delete the row anyway. */
  boolean swept;

  Move(Reversal reversal) {
    this.reversal = reversal;
  }

  void precede(Move later) {
    if (!equals(later)) {
      next.add(later);
      later.waiting++;
    }
  }

  /** The row as it is when its turn comes. */
  Row found() {
    Row to = reversal.to();
    return to == null ? reversal.row() : Cells.with(reversal.row(), to, followed);
  }
}
