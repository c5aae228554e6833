package dev.countersign.model.suggest;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import java.util.List;

/** The rows that one clause of a suggested rule is about. */
record RowKind(QualifiedName table, Operation operation, List<String> changed) {
  static RowKind of(Change change) {
    return new RowKind(change.table(), change.operation(), change.changed());
  }
}
