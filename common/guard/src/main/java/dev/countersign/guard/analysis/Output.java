package dev.countersign.guard.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The columns that a query or a function gives.
 *
 * @param open whether there may be others, whose names only PostgreSQL can work out
 * @param declared names that the statement itself gives, which are columns even if it is open
 */
record Output(List<String> columns, boolean open, Set<String> declared) {
  static final Output NONE = new Output(List.of(), false);
  static final Output UNKNOWN = new Output(List.of(), true);
  static final Consumer<Output> IGNORED = output -> {};

  /** PostgreSQL's own limit on a select list. */
  static final int MAX_COLUMNS = 1664;

  Output(List<String> columns, boolean open) {
    this(columns, open, Set.of());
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
    return new Output(names, open, Set.copyOf(aliases));
  }
}
