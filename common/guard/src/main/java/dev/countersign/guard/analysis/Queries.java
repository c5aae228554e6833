package dev.countersign.guard.analysis;

import dev.countersign.guard.syntax.ColumnLabels;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Refusals;
import dev.countersign.model.Limits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves SELECT and WITH, and works out the names of their columns. */
final class Queries {
  /** The clauses that may name the query's own output columns. */
  private enum Clause {
    ORDER_BY("sortClause"),
    GROUP_BY("groupClause"),
    DISTINCT("distinctClause");

    final String field;

    Clause(String field) {
      this.field = field;
    }
  }

  private final Resolver resolver;
  private int openCtes;

  Queries(Resolver resolver) {
    this.resolver = resolver;
  }

  /** Tells {@code early} the columns once a UNION's first arm has given them, for recursion. */
  Output statement(Node statement, Scope outer, Consumer<Output> early) {
    Scope scope = with(statement.get("withClause"), outer);
    return statement.is("SelectStmt") || statement.type().isEmpty()
        ? select(statement, scope, early)
        : resolver.writes.statement(statement, scope);
  }

  private Output select(Node select, Scope outer, Consumer<Output> early) {
    Expressions expressions = resolver.expressions;
    Output output;
    Scope scope;
    if (select.has("larg")) {
      output = setOperation(select, outer, early);
      scope = outer.with(Namespace.of(new Source("", output, false)));
    } else if (select.has("valuesLists")) {
      output = values(select.list("valuesLists"), outer);
      scope = outer.with(Namespace.of(new Source("", output, false)));
    } else {
      scope = outer.with(resolver.from.items(select.list("fromClause"), outer));
      output =
          targets(
              select.list("targetList"), scope, outer == Scope.EMPTY && select.is("SelectStmt"));
    }
    expressions.condition(select.get("whereClause"), scope);
    expressions.condition(select.get("havingClause"), scope);
    for (Clause clause : Clause.values()) {
      select.list(clause.field).forEach(item -> sortOrGroup(item, scope, output, clause));
    }
    for (Node window : select.list("windowClause")) {
      expressions.check(window, scope);
      window.list("partitionClause").forEach(resolver.masks::compared);
    }
    expressions.check(select.get("limitOffset"), scope);
    expressions.check(select.get("limitCount"), scope);
    return output;
  }

  private Output setOperation(Node select, Scope outer, Consumer<Output> early) {
    Output left = statement(select.get("larg"), outer, early);
    early.accept(left);
    Output right = statement(select.get("rarg"), outer, Output.IGNORED);
    Mask any = left.mask().or(right.mask());
    resolver.masks.requireCounted(left.open() || right.open(), any, select);
    if (!select.has("all") || !select.text("op").equals("SETOP_UNION")) {
      resolver.masks.compared(any, select);
    }
    return left.masked(i -> left.maskAt(i).or(right.maskAt(i)));
  }

  private Output values(List<Node> rows, Scope outer) {
    resolver.authors.inValues(() -> rows.forEach(row -> resolver.expressions.check(row, outer)));
    List<Mask> masks =
        new ArrayList<>(Collections.nCopies(rows.get(0).list("items").size(), Mask.NONE));
    boolean expands = false;
    for (Node row : rows) {
      List<Node> items = row.list("items");
      for (int i = 0; i < Math.min(items.size(), masks.size()); i++) {
        masks.set(i, masks.get(i).or(resolver.masks.of(items.get(i))));
        expands |= ColumnResolver.isStar(items.get(i));
      }
    }
    List<String> names =
        IntStream.rangeClosed(1, masks.size()).mapToObj(i -> "column" + i).toList();
    Output output = new Output(names, false, Set.of(), masks);
    resolver.masks.requireCounted(expands, output.mask(), rows.get(0));
    return output;
  }

  /** A select list or a RETURNING list; {@code last} if its values go straight to the agent. */
  Output targets(List<Node> targets, Scope scope, boolean last) {
    List<String> columns = new ArrayList<>();
    Set<String> declared = new HashSet<>();
    List<Mask> masks = new ArrayList<>();
    boolean open = false;
    for (Node target : targets) {
      Node value = target.get("val");
      if (last) {
        resolver.expressions.markShownAsText(value);
      }
      Output part = resolver.authors.inValues(() -> target(target, value, scope));
      columns.addAll(part.columns());
      masks.addAll(part.masks());
      declared.addAll(part.declared());
      open |= part.open();
      if (columns.size() > Output.MAX_COLUMNS) {
        throw Refusals.tooComplex("A select list has more than " + Output.MAX_COLUMNS + " columns");
      }
    }
    resolver.columns.noteFields(columns);
    return new Output(columns, open, declared, masks);
  }

  private Output target(Node target, Node value, Scope scope) {
    if (value.is("ColumnRef") && ColumnResolver.endsInStar(value.list("fields"))) {
      return resolver.columns.star(value, scope, true);
    }
    resolver.expressions.check(value, scope);
    Mask mask = resolver.masks.of(value);
    if (ColumnResolver.isStar(value)) {
      resolver.masks.requireCounted(true, mask, value);
      return Output.UNKNOWN;
    }
    Output output = new Output(List.of(ColumnLabels.of(value)), false).masked(i -> mask);
    return target.has("name") ? output.renamed(List.of(target.text("name"))) : output;
  }

  /** Here a bare name may also be one of the query's own output columns. */
  private void sortOrGroup(Node item, Scope scope, Output output, Clause clause) {
    boolean grouping = clause == Clause.GROUP_BY;
    if (item.is("SortBy")) {
      resolver.names.operator(item, "useOp");
      sortOrGroup(item.get("node"), scope, output, clause);
    } else if (grouping && (item.is("GroupingSet") || item.is("RowExpr"))) {
      item.forEachChild((field, part) -> sortOrGroup(part, scope, output, clause));
    } else if (clause == Clause.ORDER_BY) {
      resolver.masks.tested(key(item, scope, output, false), item);
    } else {
      resolver.masks.compared(key(item, scope, output, grouping), item);
    }
  }

  /** Checks one key of such a clause, and returns its mask. A plain DISTINCT has an empty key. */
  private Mask key(Node item, Scope scope, Output output, boolean grouping) {
    if (!item.exists()) {
      return output.mask();
    }
    if (item.is("ColumnRef") && isOutputColumn(item.names("fields"), scope, output, grouping)) {
      return output.maskOf(item.names("fields").get(0));
    }
    resolver.expressions.check(item, scope);
    return item.is("A_Const") && item.has("ival")
        ? resolver.masks.ofPosition(item, output)
        : resolver.masks.of(item);
  }

  private static boolean isOutputColumn(
      List<String> name, Scope scope, Output output, boolean grouping) {
    boolean found = name.size() == 1 && output.columns().contains(name.get(0));
    if (found && grouping) {
      // GROUP BY prefers an input column, even a hidden one.
      scope.names().owners().stream()
          .filter(owner -> owner.hidden.names().contains(name.get(0)))
          .forEach(Source::hideColumns);
    }
    return found;
  }

  private Scope with(Node clause, Scope outer) {
    if (!clause.exists()) {
      return outer;
    }
    Map<String, Scope.Cte> ctes = new HashMap<>();
    Scope scope = new Scope(outer, Namespace.EMPTY, ctes);
    List<WithQuery> queries = new ArrayList<>();
    for (Node node : clause.list("ctes")) {
      resolver.countSource();
      WithQuery query = new WithQuery(node, scope);
      if (!clause.has("recursive")) {
        query.resolve();
      }
      ctes.put(node.text("ctename"), query);
      queries.add(query);
    }
    queries.forEach(WithQuery::resolve);
    return scope;
  }

  private final class WithQuery implements Scope.Cte {
    private final Node node;
    private final Scope scope;
    private Output output = Output.UNKNOWN;
    private boolean started;

    /** Its columns as they were known when it was last named, which in recursion is too early. */
    private @Nullable Output named;

    WithQuery(Node node, Scope scope) {
      this.node = node;
      this.scope = scope;
    }

    @Override
    public Source as(String name) {
      resolve();
      named = output;
      resolver.masks.requireCounted(
          output.open()
              && Stream.of("aliascolnames", "search_clause", "cycle_clause").anyMatch(node::has),
          output.mask(),
          node);
      Output renamed = output.renamed(node.names("aliascolnames"));
      List<String> columns = new ArrayList<>(renamed.columns());
      Stream.of(
              node.get("search_clause").text("search_seq_column"),
              node.get("cycle_clause").text("cycle_mark_column"),
              node.get("cycle_clause").text("cycle_path_column"))
          .filter(added -> !added.isEmpty())
          .forEach(columns::add);
      // SEARCH and CYCLE fill their columns from the others.
      List<Mask> masks = new ArrayList<>(renamed.masks());
      masks.addAll(Collections.nCopies(columns.size() - masks.size(), output.mask()));
      resolver.columns.noteFields(columns);
      return new Source(
          name,
          new Output(columns, output.open(), renamed.declared(), masks),
          !node.get("ctequery").is("SelectStmt"));
    }

    void resolve() {
      if (started) {
        return;
      }
      started = true;
      if (++openCtes > Limits.NESTING) {
        throw Refusals.tooDeep();
      }
      output = statement(node.get("ctequery"), scope, first -> output = first);
      if (named != null && output.mask() != Mask.NONE && !named.masks().equals(output.masks())) {
        throw resolver.masks.probe(node);
      }
      resolver.expressions.check(node.get("cycle_clause"), Scope.EMPTY);
      openCtes--;
    }
  }
}
