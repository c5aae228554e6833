package dev.countersign.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One thing that an undo cannot put back exactly. It is for reviewers alone.
 *
 * @param key the row's primary key; null without one, or when the whole table is meant
 * @param before with {@code committed} and {@code now}, the values in {@code columns}: before the
 *     proposal, after it, and as the undo found them. Null where there was no row, or none was
 *     read.
 * @param detail PostgreSQL's message, which can quote a value
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record UndoConflict(
    Kind kind,
    @Nullable QualifiedName table,
    @Nullable Row key,
    List<String> columns,
    @Nullable Row before,
    @Nullable Row committed,
    @Nullable Row now,
    @Nullable String sqlstate,
    @Nullable String detail) {

  private static final int LONGEST_VALUE = 1000;

  public UndoConflict(
      Kind kind, @Nullable QualifiedName table, @Nullable Row key, List<String> columns) {
    this(kind, table, key, columns, null, null, null, null, null);
  }

  /** What stands in the way. */
  public enum Kind implements Coded {
    EDITED("edited since"),
    MISSING("deleted or edited since"),
    KEY_TAKEN("its key is in use again"),
    DEPENDENT("added or linked since, and the undo would change it"),
    OVERRIDDEN("a trigger does not let the old value back"),
    /** Only in stored problems of the first release. */
    DIVERTED("a trigger wrote it in place of a statement, and no trigger takes it back"),
    ALWAYS_IDENTITY("an always-generated identity cannot be set back"),
    NOT_PERMITTED("the agent's role may not make the reverse change"),
    COLUMNS_CHANGED("the table's columns have changed since"),
    TABLE_GONE("the table has been dropped or renamed since"),
    REFUSED("the database refuses the reverse change");

    private final String phrase;

    Kind(String phrase) {
      this.phrase = phrase;
    }

    public String phrase() {
      return phrase;
    }
  }

  public static UndoConflict ofTable(Kind kind, QualifiedName table, List<String> columns) {
    return new UndoConflict(kind, table, null, columns);
  }

  /** Why it stands in the way, in words that hold no value. */
  public String reason() {
    return switch (Objects.requireNonNullElse(sqlstate, "")) {
      case "23503" -> "it has been referred to since, or a row that it refers to is gone";
      case "23505", "23P01" -> "a value that must be unique is in use";
      case "42501" -> Kind.NOT_PERMITTED.phrase();
      default -> kind.phrase();
    };
  }

  /** With the values that these whole rows have in its columns. */
  public UndoConflict withValues(@Nullable Row was, @Nullable Row became, @Nullable Row is) {
    return new UndoConflict(
        kind, table, key, columns, cells(was), cells(became), cells(is), sqlstate, detail);
  }

  public UndoConflict refusedWith(String state, @Nullable String message) {
    return new UndoConflict(kind, table, key, columns, before, committed, now, state, message);
  }

  /** Without its detail, and with its key and its values passed through the masks. */
  public UndoConflict masking(UnaryOperator<Row> ofKey, UnaryOperator<Row> ofValues) {
    return new UndoConflict(
        kind,
        table,
        key == null ? null : ofKey.apply(key),
        columns,
        before == null ? null : ofValues.apply(before),
        committed == null ? null : ofValues.apply(committed),
        now == null ? null : ofValues.apply(now),
        sqlstate,
        null);
  }

  private @Nullable Row cells(@Nullable Row row) {
    if (row == null || columns.isEmpty()) {
      return null;
    }
    return new Row(
        columns, columns.stream().map(row::get).map(UndoConflict::cut).toArray(String[]::new));
  }

  /** It cuts between words, so that a mask still recognises each one that is left. */
  private static @Nullable String cut(@Nullable String value) {
    if (value == null || value.length() <= LONGEST_VALUE) {
      return value;
    }
    int end = LONGEST_VALUE;
    while (end > 0 && " \n,\"".indexOf(value.charAt(end)) < 0) {
      end--;
    }
    return value.substring(0, end) + "…";
  }
}
