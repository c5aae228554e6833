package dev.countersign.guard;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The columns that a query or a function gives.
 *
 * @param open whether there may be others, whose names only PostgreSQL can work out
 */
record Output(List<String> columns, boolean open) {
  static final Output NONE = new Output(List.of(), false);
  static final Output UNKNOWN = new Output(List.of(), true);
  static final Consumer<Output> IGNORED = output -> {};

  /** PostgreSQL's own limit on a select list. */
  static final int MAX_COLUMNS = 1664;

  /** As after {@code AS t(a, b)}. */
  Output renamed(List<String> aliases) {
    if (aliases.isEmpty()) {
      return this;
    }
    List<String> names = new ArrayList<>(aliases);
    if (!open && columns.size() > aliases.size()) {
      names.addAll(columns.subList(aliases.size(), columns.size()));
    }
    return new Output(names, open);
  }
}
