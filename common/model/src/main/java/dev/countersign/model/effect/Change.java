package dev.countersign.model.effect;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The net change of one row over a whole proposal.
 *
 * @param table a partition's rows go under its root table
 * @param key the primary key before the change (after it, for an insert); null without one
 * @param changed an update's changed columns; every column for an insert or a delete
 * @param setAtCommit columns whose value is not known before the commit
 * @param sideEffect whether no statement named the table as its target
 * @param byTrigger whether one of the user's triggers made the whole change; a cascade is not one
 * @param triggerColumns changed columns of an update that only such a trigger's statement wrote
 */
public record Change(
    QualifiedName table,
    Operation operation,
    @Nullable Row key,
    @JsonProperty("old") @Nullable Row before,
    @JsonProperty("new") @Nullable Row after,
    List<String> changed,
    List<String> setAtCommit,
    boolean sideEffect,
    boolean byTrigger,
    List<String> triggerColumns) {

  /** An update that left the row as it was. */
  public static Change none(TableShape table, Row row) {
    Row key = table.key().isEmpty() ? null : row.project(table.key());
    return new Change(
        table.name(),
        Operation.UPDATE,
        key,
        row,
        row,
        List.of(),
        List.of(),
        false,
        false,
        List.of());
  }

  /** The row as the change leaves it, or as it was if the change deletes it. */
  public Row row() {
    return Objects.requireNonNull(after != null ? after : before);
  }

  /** Whether its values were erased from the record. Only then does a key have no columns. */
  @JsonIgnore
  public boolean isErased() {
    return key != null && key.columns().isEmpty();
  }

  public Change withSetAtCommit(List<String> columns) {
    return new Change(
        table,
        operation,
        key,
        before,
        after,
        changed,
        columns,
        sideEffect,
        byTrigger,
        triggerColumns);
  }
}
