package dev.countersign.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One thing that an undo cannot put back exactly. It is for reviewers alone.
 *
 * @param key the row's primary key; null without one, or when the whole table is meant
 * @param detail PostgreSQL's message, which can quote a value
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record UndoConflict(
    Kind kind,
    @Nullable QualifiedName table,
    @Nullable Row key,
    List<String> columns,
    @Nullable String detail) {

  /** What stands in the way. */
  public enum Kind implements Coded {
    EDITED("edited since"),
    MISSING("deleted or edited since"),
    KEY_TAKEN("its key is in use again"),
    DEPENDENT("added or linked since, and the undo would change it"),
    OVERRIDDEN("a trigger does not let the old value back"),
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

  /** Without its detail, and with those of its key's columns masked that {@code personal} picks. */
  public UndoConflict masking(BiFunction<QualifiedName, List<String>, Set<String>> personal) {
    Row masked =
        key == null || table == null
            ? null
            : key.masking(personal.apply(table, key.columns())::contains);
    return new UndoConflict(kind, table, masked, columns, null);
  }

  public static UndoConflict ofTable(Kind kind, QualifiedName table, List<String> columns) {
    return new UndoConflict(kind, table, null, columns, null);
  }
}
