package dev.countersign.model.effect;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** One row of a table, named by its primary key. */
public record RowKey(QualifiedName table, Row key) {
  /** The row that a change found in place. Empty for an insert, and for a table without a key. */
  public static Optional<RowKey> of(Change change) {
    Row key = change.key();
    return key == null || change.operation() == Operation.INSERT
        ? Optional.empty()
        : Optional.of(new RowKey(change.table(), key));
  }

  /** The rows that the changes found in place. */
  public static Set<RowKey> all(List<Change> changes) {
    return changes.stream().flatMap(change -> of(change).stream()).collect(Collectors.toSet());
  }
}
