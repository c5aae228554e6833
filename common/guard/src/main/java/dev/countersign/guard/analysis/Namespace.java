package dev.countersign.guard.analysis;

import dev.countersign.guard.syntax.Refusals;
import dev.countersign.model.Problem;
import dev.countersign.model.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The names that part of a FROM clause brings.
 *
 * @param tables what a qualified column may start with
 * @param columns what a bare column may be, in the order of {@code *}
 * @param owners the sources of those columns, whether or not they can be named
 */
record Namespace(List<Source> tables, List<Source.Column> columns, List<Source> owners) {
  static final Namespace EMPTY = new Namespace(List.of(), List.of(), List.of());
  private static final int MAX_COLUMNS = 10_000;

  Namespace {
    if (columns.size() > MAX_COLUMNS) {
      throw Refusals.tooComplex("A FROM clause has more than " + MAX_COLUMNS + " columns");
    }
  }

  static Namespace of(Source source) {
    return new Namespace(List.of(source), source.columns(), List.of(source));
  }

  /** A source whose columns must be qualified, such as {@code old} in RETURNING. */
  static Namespace qualifiedOnly(Source source) {
    return new Namespace(List.of(source), List.of(), List.of());
  }

  Namespace and(Namespace other) {
    for (Source added : other.tables) {
      if (!added.name.isEmpty() && tables.stream().anyMatch(table -> clash(table, added))) {
        throw new Refusal(
            Problem.ofCondition(
                "duplicate_alias",
                "42712",
                "table name \"" + added.name + "\" specified more than once",
                "Give each one an alias of its own."));
      }
    }
    return new Namespace(
        concat(tables, other.tables), concat(columns, other.columns), concat(owners, other.owners));
  }

  boolean isOpen() {
    return owners.stream().anyMatch(owner -> owner.output.open());
  }

  Output output() {
    return new Output(
        columns.stream().map(Source.Column::name).toList(),
        isOpen(),
        columns.stream()
            .filter(column -> column.source().output.declared().contains(column.name()))
            .map(Source.Column::name)
            .collect(Collectors.toSet()),
        columns.stream().map(Source.Column::mask).toList());
  }

  /** Two different tables may share a name, as they do across schemas. */
  private static boolean clash(Source one, Source other) {
    return one.name.equals(other.name)
        && (one.relation == null
            || other.relation == null
            || one.relation.oid() == other.relation.oid());
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    List<T> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }
}
