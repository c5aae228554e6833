package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.Relation;
import dev.countersign.guard.syntax.ColumnLabels;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Refusals;
import dev.countersign.guard.syntax.SqlText;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Resolves the items of FROM, USING and MERGE's source. */
final class FromClause {
  private final Resolver resolver;

  FromClause(Resolver resolver) {
    this.resolver = resolver;
  }

  Namespace items(List<Node> items, Scope outer) {
    Namespace all = Namespace.EMPTY;
    for (Node item : items) {
      all = all.and(item(item, outer, all));
    }
    return all;
  }

  /** A statement's target, which is always a real table or view. */
  Source target(Node name, Scope scope) {
    return table(name, scope, false);
  }

  /** {@code before} holds the earlier items, which a LATERAL one may use. */
  private Namespace item(Node item, Scope outer, Namespace before) {
    resolver.countSource();
    Scope lateral = outer.with(before);
    return switch (item.type()) {
      case "JoinExpr" -> join(item, outer, before);
      case "RangeVar" -> aliased(item, named(item, outer));
      case "RangeTableSample" -> sample(item, outer, lateral);
      case "RangeSubselect" -> {
        Scope scope = item.has("lateral") ? lateral : outer.with(Namespace.EMPTY);
        yield aliased(
            item,
            new Source(
                "",
                resolver.queries.statement(item.get("subquery"), scope, Output.IGNORED),
                false));
      }
      case "RangeFunction" ->
          aliased(item, resolver.authors.inValues(() -> functions(item, lateral)));
      case "RangeTableFunc", "JsonTable" -> {
        resolver.authors.inValues(() -> resolver.expressions.check(item, lateral));
        yield aliased(
            item,
            new Source(
                item.is("JsonTable") ? "json_table" : "xmltable",
                new Output(declared(item), false),
                false));
      }
      default -> throw SqlText.unusual();
    };
  }

  private Namespace aliased(Node item, Source source) {
    if (!item.has("alias")) {
      return Namespace.of(source);
    }
    List<String> aliases = item.get("alias").names("colnames");
    if (!aliases.isEmpty()) {
      resolver.columns.wholeRow(source, item);
      resolver.columns.noteFields(aliases);
      resolver.masks.requireCounted(source.output, item);
    }
    return Namespace.of(
        new Source(
            item.get("alias").text("aliasname"),
            source.output.renamed(aliases),
            source.relation,
            source.hidden,
            source.written));
  }

  private Source named(Node name, Scope scope) {
    Optional<Scope.Cte> cte =
        name.has("schemaname") ? Optional.empty() : scope.cte(name.text("relname"));
    return cte.isPresent() ? cte.get().as(name.text("relname")) : table(name, scope, true);
  }

  private Source table(Node name, Scope scope, boolean canHide) {
    Relation relation = resolver.names.relation(name, scope);
    List<String> visible = resolver.view.columns(relation);
    Source.Hidden hidden = Source.Hidden.NONE;
    if (visible.size() < relation.attributes().size()) {
      Set<String> names = new HashSet<>();
      relation.attributes().forEach(column -> names.add(column.name()));
      visible.forEach(names::remove);
      hidden =
          new Source.Hidden(names, canHide ? () -> hideColumns(name, relation, visible) : null);
    }
    String label =
        canHide || !name.has("alias") ? name.text("relname") : name.get("alias").text("aliasname");
    Set<String> masked = resolver.view.masks().of(relation);
    Output output =
        new Output(visible, false)
            .masked(i -> masked.contains(visible.get(i)) ? Mask.WHOLE : Mask.NONE);
    return new Source(label, output, relation, hidden, false);
  }

  /** Turns {@code card} into {@code (SELECT id, brand FROM card) card}. */
  private void hideColumns(Node name, Relation relation, List<String> visible) {
    SqlText text = resolver.text;
    int first = text.indexOf(name);
    int last = first;
    while (text.is(last + 1, ".")) {
      last += 2;
    }
    if (text.is(first - 1, "(") && text.is(first - 2, "only")) {
      first--;
      last++;
    }
    first -= text.is(first - 1, "only") ? 1 : 0;
    last += text.is(last + 1, "*") ? 1 : 0;
    if (text.is(first - 1, "table")) {
      text.replace(first - 1, first - 1, "SELECT * FROM");
    }
    String subquery =
        "(SELECT %s FROM %s%s)"
            .formatted(
                Refusals.identifiers(visible), name.has("inh") ? "" : "ONLY ", relation.name());
    text.replace(
        first,
        last,
        name.has("alias") ? subquery : subquery + " " + Sql.identifier(name.text("relname")));
  }

  private Namespace sample(Node sample, Scope outer, Scope lateral) {
    List<String> method = sample.names("method");
    if (!Set.of("system", "bernoulli").contains(method.get(method.size() - 1))
        || method.size() > 1) {
      throw resolver.text.refuse(
          Problem.of(
              Reason.FORBIDDEN_FUNCTION,
              "That sampling method is not allowed",
              "Use SYSTEM or BERNOULLI."),
          sample);
    }
    Node name = sample.get("relation");
    Source table =
        outer.cte(name.text("relname")).isPresent()
            ? named(name, outer)
            : table(name, outer, false);
    sample.list("args").forEach(argument -> resolver.expressions.check(argument, lateral));
    resolver.expressions.check(sample.get("repeatable"), lateral);
    return aliased(name, table);
  }

  private Source functions(Node item, Scope scope) {
    List<Node> calls = item.list("functions");
    List<String> columns = new ArrayList<>();
    List<Mask> masks = new ArrayList<>();
    boolean open = false;
    String name = "";
    for (Node pair : calls) {
      Node call = pair.list("items").get(0);
      resolver.expressions.check(pair, scope);
      name = name.isEmpty() ? ColumnLabels.of(call) : name;
      List<Node> definitions =
          item.has("coldeflist")
              ? item.list("coldeflist")
              : pair.list("items").get(1).list("items");
      Output output =
          definitions.isEmpty()
              ? resolver.names.result(call)
              : new Output(
                  definitions.stream().map(column -> column.text("colname")).toList(), false);
      columns.addAll(output.columns());
      if (output.columns().isEmpty()) {
        columns.add(
            calls.size() == 1 && item.has("alias")
                ? item.get("alias").text("aliasname")
                : ColumnLabels.of(call));
      }
      masks.addAll(Collections.nCopies(columns.size() - masks.size(), resolver.masks.of(call)));
      open |= output.open();
    }
    item.list("coldeflist").forEach(column -> resolver.expressions.check(column, scope));
    if (item.has("ordinality")) {
      columns.add("ordinality");
      masks.add(Mask.NONE);
    }
    resolver.columns.noteFields(columns);
    Output output = new Output(columns, open, Set.of(), masks);
    resolver.masks.requireCounted(output, item);
    return new Source(name, output, false);
  }

  /** The COLUMNS of XMLTABLE or JSON_TABLE, with the nested ones last. */
  private static List<String> declared(Node table) {
    List<String> columns = new ArrayList<>();
    List<String> nested = new ArrayList<>();
    for (Node column : table.list("columns")) {
      if (column.has("columns")) {
        nested.addAll(declared(column));
      } else {
        columns.add(column.text(column.has("colname") ? "colname" : "name"));
      }
    }
    columns.addAll(nested);
    return columns;
  }

  private Namespace join(Node join, Scope outer, Namespace before) {
    Namespace left = item(join.get("larg"), outer, before);
    Namespace right = item(join.get("rarg"), outer, before.and(left));
    Namespace both = left.and(right);
    resolver.expressions.condition(join.get("quals"), outer.with(both));
    if (join.has("isNatural") || join.has("alias")) {
      both.owners().forEach(owner -> resolver.columns.wholeRow(owner, join));
    }
    Set<String> shared = new LinkedHashSet<>(join.names("usingClause"));
    if (join.has("isNatural")) {
      shared.addAll(left.output().columns());
      shared.retainAll(new HashSet<>(right.output().columns()));
    }
    List<Source.Column> columns = new ArrayList<>();
    for (String name : shared) {
      Source.Column first = resolver.columns.inJoin(name, left, join);
      Mask mask = first.mask().or(resolver.columns.inJoin(name, right, join).mask());
      resolver.masks.compared(mask, join);
      columns.add(new Source.Column(name, first.source(), mask));
    }
    both.columns().stream().filter(column -> !shared.contains(column.name())).forEach(columns::add);
    Namespace joined = new Namespace(both.tables(), columns, both.owners());
    if (join.has("alias")) {
      return aliased(
          join,
          new Source("", joined.output(), both.owners().stream().anyMatch(owner -> owner.written)));
    }
    String usingAlias = join.get("join_using_alias").text("aliasname");
    return usingAlias.isEmpty()
        ? joined
        : joined.and(
            Namespace.qualifiedOnly(
                new Source(
                    usingAlias,
                    new Output(List.copyOf(shared), false).masked(i -> columns.get(i).mask()),
                    false)));
  }
}
