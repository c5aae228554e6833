package dev.countersign.undo.plan;

import dev.countersign.model.Row;
import java.util.List;

/**
 * The same change to many rows of one table.
 *
 * @param match the columns that find a row: its key, or without one, those that must be alike
 * @param set the columns to write
 * @param found for each row, its values in {@code match}
 * @param wanted for each row, its values in {@code set}
 */
public record Write(
    Kind kind,
    UndoTable table,
    List<String> match,
    List<String> set,
    List<Row> found,
    List<Row> wanted) {

  /** In the order that is preferred, since it frees unique values before they are needed. */
  public enum Kind {
    DELETE,
    UPDATE,
    /** Leaves out a row whose {@code match} is taken, which the check of the effect then lists. */
    INSERT,
    /** An update of only the rows that differ, after triggers have counted a restored row twice. */
    SETTLE
  }
}
