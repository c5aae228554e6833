package dev.countersign.model.effect;

import dev.countersign.model.QualifiedName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which tables, operations and columns a job may change, side effects included. */
public record JobShape(List<Write> writes) {
  /** One kind of change. Only an update has {@code columns}. */
  public record Write(
      QualifiedName table, Operation operation, boolean sideEffect, List<String> columns) {
    private static Write of(Change change) {
      return new Write(
          change.table(),
          change.operation(),
          change.sideEffect(),
          change.operation() == Operation.UPDATE ? change.changed() : List.of());
    }

    private boolean isLike(Write other) {
      return table.equals(other.table)
          && operation == other.operation
          && sideEffect == other.sideEffect;
    }

    private Write and(List<String> more) {
      return new Write(
          table,
          operation,
          sideEffect,
          Stream.concat(columns.stream(), more.stream()).distinct().toList());
    }

    /** Such as "updates status, total in public.orders". */
    @Override
    public String toString() {
      String what =
          switch (operation) {
            case INSERT -> "inserts into ";
            case UPDATE -> "updates " + String.join(", ", columns) + " in ";
            case DELETE -> "deletes from ";
          };
      return what + table + (sideEffect ? " as a side effect" : "");
    }
  }

  /** This shape, widened to cover the changes. */
  public JobShape and(List<Change> changes) {
    List<Write> all = new ArrayList<>(writes);
    for (Write write : changes.stream().map(Write::of).distinct().toList()) {
      if (all.stream().noneMatch(write::isLike)) {
        all.add(write);
      }
      all.replaceAll(each -> each.isLike(write) ? each.and(write.columns) : each);
    }
    return new JobShape(List.copyOf(all));
  }

  /** The first kind of change that this shape does not cover. */
  public Optional<Write> firstOutside(List<Change> changes) {
    return changes.stream()
        .map(Write::of)
        .distinct()
        .filter(
            write ->
                writes.stream()
                    .noneMatch(
                        each -> each.isLike(write) && each.columns.containsAll(write.columns)))
        .findFirst();
  }
}
