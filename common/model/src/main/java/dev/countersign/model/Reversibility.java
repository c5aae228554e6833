package dev.countersign.model;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a rehearsal showed of undoing a proposal straight after its commit. It holds names and
 * counts, and no value.
 *
 * @param notRestored what would not return, or what would stop the undo
 */
public record Reversibility(Verdict verdict, List<Item> notRestored) {
  /** How much would return. */
  public enum Verdict implements Coded {
    /** Every row and value. A history that triggers keep may have grown. */
    EXACT("It can be undone exactly."),
    PARTLY("It can be undone only in part."),
    NO("It cannot be undone.");

    private final String sentence;

    Verdict(String sentence) {
      this.sentence = sentence;
    }

    public String sentence() {
      return sentence;
    }
  }

  /**
   * Rows of one table that share a reason.
   *
   * @param table null for a reason that concerns the whole undo
   * @param columns empty if whole rows are meant
   */
  public record Item(@Nullable QualifiedName table, List<String> columns, int rows, String reason) {
    /** Such as "public.team (created_at), 1 row: a trigger sets a new value." */
    public String sentence() {
      if (table == null) {
        return reason;
      }
      String names = columns.stream().map(Sql::identifier).collect(Collectors.joining(", "));
      return table
          + (names.isEmpty() ? "" : " (" + names + ")")
          + ", "
          + String.format(Locale.ROOT, rows == 1 ? "%d row" : "%,d rows", rows)
          + ": "
          + reason
          + ".";
    }
  }

  public static Reversibility no(String why) {
    return new Reversibility(Verdict.NO, List.of(new Item(null, List.of(), 0, why)));
  }
}
