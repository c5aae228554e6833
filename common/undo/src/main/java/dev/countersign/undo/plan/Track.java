package dev.countersign.undo.plan;

import dev.countersign.model.Row;
import dev.countersign.model.effect.Operation;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One row's way through the proposals that are being undone. Others may have edited it between two
 * of them, so it is followed column by column.
 */
public final class Track {
  /** What made a change. */
  enum Writer {
    /** A statement, a function that it called, or a foreign key's action. */
    STATEMENT,
    /** A trigger that wrote in place of a statement, as behind a view or in a soft delete. */
    STAND_IN,
    /** A trigger or a rule, in answer to another change. */
    TRIGGER
  }

  final UndoTable table;

  /** The columns that tell the row from others: its key, or without one, all that were recorded. */
  final List<String> identity;

  /** The row to go back to; null if it did not exist. */
  @Nullable Row first;

  /** The row as committed; null if it was deleted. */
  @Nullable Row last;

  /** What inserted or deleted it. */
  Writer writer = Writer.STATEMENT;

  /** The columns that a statement's own write changed, with what BEFORE triggers made of it. */
  Set<String> own = Set.of();

  /** Those of {@link #own} that a statement named. */
  Set<String> assigned = Set.of();

  /** Changed columns that someone else also edited, between two of the proposals. */
  Set<String> interrupted = Set.of();

  /** By how much the proposals made each number grow. */
  private Map<String, BigDecimal> growth = Map.of();

  private Set<String> changed = Set.of();

  Track(UndoTable table, List<String> identity, @Nullable Row first) {
    this.table = table;
    this.identity = identity;
    this.first = first;
    this.last = first;
  }

  /**
   * Adds the next change.
   *
   * @param byTriggers the changed columns that only triggers' statements wrote
   */
  void follow(
      @Nullable Row before,
      @Nullable Row after,
      Writer by,
      Collection<String> byTriggers,
      Predicate<String> isAssigned) {
    List<String> changing =
        before == null
            ? List.of()
            : after == null ? before.columns() : table.differing(before, after);
    if (before != null && !before.equals(last)) {
      catchUp(before, changing);
    }
    if (before == null || after == null) {
      writer = by;
      last = after;
      return;
    }
    last = Cells.with(Objects.requireNonNull(last), after, changing);
    List<String> direct =
        changing.stream()
            .filter(each -> by != Writer.TRIGGER && !byTriggers.contains(each))
            .toList();
    changed = plus(changed, changing);
    own = plus(own, direct);
    assigned = plus(assigned, direct.stream().filter(isAssigned).toList());
    for (String column : changing) {
      BigDecimal step =
          table.column(column).kind().isNumber() ? Cells.growth(before, after, column) : null;
      if (step != null) {
        growth = new HashMap<>(growth);
        growth.merge(column, step, BigDecimal::add);
      }
    }
  }

  /** Takes in others' edits, which an undo keeps unless they are to columns that it restores. */
  private void catchUp(Row found, List<String> changing) {
    Row known = Objects.requireNonNull(last);
    List<String> edited = table.differing(known, found);
    List<String> free =
        found.columns().stream()
            .filter(
                each ->
                    !Cells.isKnown(known, each)
                        || (first != null && edited.contains(each) && !changed.contains(each)))
            .toList();
    interrupted =
        plus(
            interrupted,
            edited.stream()
                .filter(each -> !free.contains(each) && changing.contains(each))
                .toList());
    first = first == null ? null : Cells.with(first, found, free);
    last = Cells.with(known, found, free);
  }

  /** Joins this row to the one that took its place, or that went on from the same values. */
  void continueAs(Track next) {
    Row end = next.last;
    if (first != null && end != null && (isCause() || next.isCause())) {
      own = Set.copyOf(end.columns());
    } else if (next.isCause()) {
      writer = Writer.STATEMENT;
    } else if (first == null || end == null) {
      writer = isCause() ? Writer.STATEMENT : Writer.TRIGGER;
    }
    last = end;
    growth = Map.of();
    interrupted = plus(interrupted, next.interrupted);
  }

  /** The write that takes the row back. */
  Operation undoneBy() {
    return last == null ? Operation.INSERT : first == null ? Operation.DELETE : Operation.UPDATE;
  }

  /** Whether the undo must reverse it. The rest is first left to the undo's own triggers. */
  boolean isCause() {
    return undoneBy() == Operation.UPDATE
        ? cells().stream().anyMatch(own::contains)
        : writer != Writer.TRIGGER || (last == null && !own.isEmpty());
  }

  /** The columns in which an updated row ends otherwise than it began. */
  List<String> cells() {
    return first == null || last == null ? List.of() : table.differing(first, last);
  }

  /** Whether the column changed along with one that a statement named, as a stamp does. */
  boolean isFilled(String column) {
    return !assigned.isEmpty() && !assigned.contains(column) && !table.isKeyOrLink(column);
  }

  /** By how much the proposals made a total grow; null for any other column. */
  @Nullable BigDecimal growth(String column) {
    return table.isKeyOrLink(column) ? null : growth.get(column);
  }

  /** The row as the undo finds it, or as it inserts it. */
  Row row() {
    return Objects.requireNonNull(last != null ? last : first);
  }

  private static Set<String> plus(Set<String> known, Collection<String> added) {
    if (known.containsAll(added)) {
      return known;
    }
    Set<String> all = new HashSet<>(known);
    all.addAll(added);
    return Set.copyOf(all);
  }
}
