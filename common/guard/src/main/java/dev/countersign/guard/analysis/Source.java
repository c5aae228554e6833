package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.Relation;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table, subquery, function or aliased join, as the rest of its query sees it. */
final class Source {
  /** A column, and where it comes from. */
  record Column(String name, Source source, Mask mask) {}

  /**
   * Columns of a table that the agent must not notice.
   *
   * @param hide keeps them out of the query's reach; absent for a statement's target
   */
  record Hidden(Set<String> names, @Nullable Runnable hide) {
    static final Hidden NONE = new Hidden(Set.of(), null);
  }

  /** What the query calls it; empty if it has no name. */
  final String name;

  final Output output;
  final @Nullable Relation relation;
  final Hidden hidden;

  /** Whether it is the RETURNING list of a WITH clause that writes. */
  final boolean written;

  Source(String name, Output output, boolean written) {
    this(name, output, null, Hidden.NONE, written);
  }

  Source(String name, Output output, @Nullable Relation relation, Hidden hidden, boolean written) {
    this.name = name;
    this.output = output;
    this.relation = relation;
    this.hidden = hidden;
    this.written = written;
  }

  Source named(String other) {
    return new Source(other, output, relation, hidden, written);
  }

  List<Column> columns() {
    return IntStream.range(0, output.columns().size())
        .mapToObj(i -> new Column(output.columns().get(i), this, output.masks().get(i)))
        .toList();
  }

  /** Makes it look as if it had only its visible columns. False if that cannot be done. */
  boolean hideColumns() {
    Runnable hide = hidden.hide();
    if (hide != null) {
      hide.run();
    }
    return hide != null || hidden.names().isEmpty();
  }
}
