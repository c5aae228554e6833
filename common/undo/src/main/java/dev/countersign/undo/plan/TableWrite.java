package dev.countersign.undo.plan;

import dev.countersign.model.Row;
import dev.countersign.model.effect.Operation;
import java.util.List;

/**
 * The same change to many rows of one table.
 *
 * @param match the columns that find a row: a unique key, or without one, those that must be alike
 * @param set the columns to write
 * @param found for each row, its values in {@code match}
 * @param wanted for each row, its values in {@code set}
 * @param tracks for each row, the recorded row that it is written for
 */
public record TableWrite(
    Kind kind,
    UndoTable table,
    List<String> match,
    List<String> set,
    List<Row> found,
    List<Row> wanted,
    List<Track> tracks) {

  /** In the order that is preferred, since it frees unique values before they are needed. */
  public enum Kind {
    DELETE,
    /** Gives the columns spare values for a moment, so that rows can trade unique ones. */
    PARK,
    UPDATE,
    /** Takes the wanted amounts off the columns. */
    SUBTRACT,
    /** Sets the columns to themselves, which shows the row and fires its triggers. */
    TOUCH,
    /** Leaves out a row whose {@code match} is taken, which the check of the effect then lists. */
    INSERT;

    public Operation operation() {
      return switch (this) {
        case DELETE -> Operation.DELETE;
        case PARK, UPDATE, SUBTRACT, TOUCH -> Operation.UPDATE;
        case INSERT -> Operation.INSERT;
      };
    }
  }
}
