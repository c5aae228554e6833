package dev.countersign.guard.analysis;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The columns that a query or a function gives.
 *
 * @param open whether there may be others, whose names only PostgreSQL can work out
 * @param declared names that the statement itself gives, which are columns even if it is open
 * @param masks one for each of the columns
 */
record Output(List<String> columns, boolean open, Set<String> declared, List<Mask> masks) {
  static final Output NONE = new Output(List.of(), false);
  static final Output UNKNOWN = new Output(List.of(), true);
  static final Consumer<Output> IGNORED = output -> {};

  /** PostgreSQL's own limit on a select list. */
  static final int MAX_COLUMNS = 1664;

  Output(List<String> columns, boolean open) {
    this(columns, open, Set.of(), Collections.nCopies(columns.size(), Mask.NONE));
  }

  /** The same columns, each with the mask that its position is given. */
  Output masked(IntFunction<Mask> atPosition) {
    return new Output(
        columns, open, declared, IntStream.range(0, columns.size()).mapToObj(atPosition).toList());
  }

  /** The mask of a whole row. */
  Mask mask() {
    return masks.stream().reduce(Mask.NONE, Mask::or);
  }

  /** The mask at a position from 0. Where that cannot be counted, it may be any column's. */
  Mask maskAt(int position) {
    if (open) {
      return mask();
    }
    return position >= 0 && position < masks.size() ? masks.get(position) : Mask.NONE;
  }

  Mask maskOf(String column) {
    return IntStream.range(0, columns.size())
        .filter(i -> columns.get(i).equals(column))
        .mapToObj(masks::get)
        .reduce(Mask.NONE, Mask::or);
  }

  /** Whether one of its columns is sure to have this name, so that {@code t.name} is no call. */
  boolean isCertain(String column) {
    return !open || declared.contains(column);
  }

  /** As after {@code AS t(a, b)}. */
  Output renamed(List<String> aliases) {
    if (aliases.isEmpty()) {
      return this;
    }
    List<String> names = new ArrayList<>(aliases);
    if (!open && columns.size() > aliases.size()) {
      names.addAll(columns.subList(aliases.size(), columns.size()));
    }
    return new Output(names, open, Set.copyOf(aliases), masks).masked(this::maskAt);
  }
}
