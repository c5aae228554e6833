package dev.countersign.guard.catalog;

import dev.countersign.model.effect.Operation;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One kind of write to one relation.
 *
 * @param column for an update, a column that it sets; null if it may set any
 */
public record Write(long relation, Operation operation, @Nullable String column) {
  /** An insert, an update and a delete, for code whose write is not known more closely. */
  static List<Write> anyTo(long relation) {
    return Stream.of(Operation.values()).map(each -> new Write(relation, each, null)).toList();
  }
}
