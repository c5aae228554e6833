package dev.countersign.guard.analysis;

import dev.countersign.guard.syntax.ColumnLabels;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Refusals;
import dev.countersign.model.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Resolves SELECT and WITH, and works out the names of their columns. */
final class Queries {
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
      output = statement(select.get("larg"), outer, early);
      early.accept(output);
      statement(select.get("rarg"), outer, Output.IGNORED);
      scope = outer.with(Namespace.of(new Source("", output, false)));
    } else if (select.has("valuesLists")) {
      List<Node> rows = select.list("valuesLists");
      resolver.authors.inValues(() -> rows.forEach(row -> expressions.check(row, outer)));
      output =
          new Output(
              IntStream.rangeClosed(1, rows.get(0).list("items").size())
                  .mapToObj(i -> "column" + i)
                  .toList(),
              false);
      scope = outer.with(Namespace.of(new Source("", output, false)));
    } else {
      scope = outer.with(resolver.from.items(select.list("fromClause"), outer));
      output =
          targets(
              select.list("targetList"), scope, outer == Scope.EMPTY && select.is("SelectStmt"));
    }
    expressions.check(select.get("whereClause"), scope);
    expressions.check(select.get("havingClause"), scope);
    for (String clause : List.of("sortClause", "groupClause", "distinctClause")) {
      select
          .list(clause)
          .forEach(item -> sortOrGroup(item, scope, output, clause.equals("groupClause")));
    }
    select.list("windowClause").forEach(window -> expressions.check(window, scope));
    expressions.check(select.get("limitOffset"), scope);
    expressions.check(select.get("limitCount"), scope);
    return output;
  }

  /** A select list or a RETURNING list; {@code last} if its values go straight to the agent. */
  Output targets(List<Node> targets, Scope scope, boolean last) {
    List<String> columns = new ArrayList<>();
    Set<String> declared = new HashSet<>();
    boolean open = false;
    for (Node target : targets) {
      Node value = target.get("val");
      if (last) {
        resolver.expressions.markShownAsText(value);
      }
      Output part = resolver.authors.inValues(() -> target(target, value, scope));
      columns.addAll(part.columns());
      declared.addAll(part.declared());
      open |= part.open();
      if (columns.size() > Output.MAX_COLUMNS) {
        throw Refusals.tooComplex("A select list has more than " + Output.MAX_COLUMNS + " columns");
      }
    }
    resolver.columns.noteFields(columns);
    return new Output(columns, open, declared);
  }

  private Output target(Node target, Node value, Scope scope) {
    if (value.is("ColumnRef") && ColumnResolver.endsInStar(value.list("fields"))) {
      return resolver.columns.star(value, scope, true);
    }
    resolver.expressions.check(value, scope);
    if (value.is("A_Indirection") && ColumnResolver.endsInStar(value.list("indirection"))) {
      return Output.UNKNOWN;
    }
    Output output = new Output(List.of(ColumnLabels.of(value)), false);
    return target.has("name") ? output.renamed(List.of(target.text("name"))) : output;
  }

  /** Here a bare name may also be one of the query's own output columns. */
  private void sortOrGroup(Node item, Scope scope, Output output, boolean grouping) {
    if (item.is("SortBy")) {
      resolver.names.operator(item, "useOp");
      sortOrGroup(item.get("node"), scope, output, false);
    } else if (grouping && (item.is("GroupingSet") || item.is("RowExpr"))) {
      item.forEachChild((field, part) -> sortOrGroup(part, scope, output, true));
    } else if (!item.is("ColumnRef")
        || !isOutputColumn(item.names("fields"), scope, output, grouping)) {
      resolver.expressions.check(item, scope);
    }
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

    WithQuery(Node node, Scope scope) {
      this.node = node;
      this.scope = scope;
    }

    @Override
    public Source as(String name) {
      resolve();
      Output renamed = output.renamed(node.names("aliascolnames"));
      List<String> columns = new ArrayList<>(renamed.columns());
      Stream.of(
              node.get("search_clause").text("search_seq_column"),
              node.get("cycle_clause").text("cycle_mark_column"),
              node.get("cycle_clause").text("cycle_path_column"))
          .filter(added -> !added.isEmpty())
          .forEach(columns::add);
      resolver.columns.noteFields(columns);
      return new Source(
          name,
          new Output(columns, output.open(), renamed.declared()),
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
      resolver.expressions.check(node.get("cycle_clause"), Scope.EMPTY);
      openCtes--;
    }
  }
}
