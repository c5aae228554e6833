package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.Relation;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.SqlText;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Resolves INSERT, UPDATE, DELETE and MERGE, and notes what they assign. */
final class Writes {
  private final Resolver resolver;

  Writes(Resolver resolver) {
    this.resolver = resolver;
  }

  Output statement(Node statement, Scope outer) {
    Source target = resolver.from.target(statement.get("relation"), outer);
    resolver.authors.target(table(target), statement);
    Namespace names = Namespace.of(target);
    switch (statement.type()) {
      case "InsertStmt" -> insert(statement, target, outer);
      case "MergeStmt" -> names = merge(statement, target, outer);
      case "UpdateStmt", "DeleteStmt" -> {
        names =
            names.and(
                resolver.from.items(
                    statement.list(statement.is("UpdateStmt") ? "fromClause" : "usingClause"),
                    outer));
        set(statement, target, outer.with(names), false);
      }
      default -> throw SqlText.unusual();
    }
    return returning(statement.get("returningClause"), target, names, outer);
  }

  private void insert(Node insert, Source target, Scope outer) {
    Node select = insert.get("selectStmt");
    List<String> columns = columns(insert.list("cols"), target, outer);
    if (select.has("valuesLists")) {
      boolean always =
          !insert.has("onConflictClause")
              && !select.has("limitCount")
              && !select.has("limitOffset");
      select.list("valuesLists").forEach(row -> assign(target, columns, row.list("items"), always));
    } else if (select.has("larg")
        || select.list("targetList").stream()
            .anyMatch(each -> ColumnResolver.isStar(each.get("val")))) {
      columns.forEach(column -> resolver.authors.assignExpression(table(target), column));
    } else if (select.exists()) {
      assign(
          target,
          columns,
          select.list("targetList").stream().map(each -> each.get("val")).toList(),
          false);
    }
    if (select.exists()) {
      Output given =
          resolver.queries.statement(select, outer.with(Namespace.EMPTY), Output.IGNORED);
      resolver.masks.requireCounted(given, select);
      for (int i = 0; i < columns.size(); i++) {
        resolver.masks.assigned(given.maskAt(i), target, columns.get(i), insert.get("relation"));
      }
      if (!insert.has("cols")) {
        checkPositions(
            target,
            given.open() ? Integer.MAX_VALUE : given.columns().size(),
            insert.get("relation"));
      }
    }
    Node conflict = insert.get("onConflictClause");
    Scope own = outer.with(Namespace.of(target));
    Node infer = conflict.get("infer");
    infer.list("indexElems").forEach(element -> indexElement(element, target, own));
    resolver.expressions.condition(infer.get("whereClause"), own);
    if (infer.has("conname")) {
      checkConstraint(infer, target);
    }
    set(
        conflict,
        target,
        outer.with(Namespace.of(target).and(Namespace.of(target.named("excluded")))),
        true);
    Optional<Problem> obstacle = Upserts.obstacle(conflict, table(target), resolver.view);
    if (obstacle.isPresent()) {
      throw resolver.text.refuse(obstacle.get(), conflict);
    }
  }

  void indexElement(Node element, Source table, Scope scope) {
    if (element.has("name")) {
      resolver.columns.require(table, element.text("name"), element);
    }
    resolver.expressions.check(element, scope);
    resolver.masks.compared(element.get("expr"));
  }

  private void checkConstraint(Node infer, Source target) {
    String name = infer.text("conname");
    if (resolver.view.indexes(table(target)).stream()
        .noneMatch(index -> index.name().equals(name))) {
      throw resolver.text.refuse(
          Problem.of(
                  Reason.UNDEFINED_OBJECT,
                  "constraint \"" + name + "\" does not exist on this table",
                  "Name the key's columns instead: ON CONFLICT (id).")
              .withSqlstate("42704")
              .missing(name, List.of()),
          infer);
    }
  }

  private Namespace merge(Node merge, Source target, Scope outer) {
    Namespace source = resolver.from.items(List.of(merge.get("sourceRelation")), outer);
    Namespace both = source.and(Namespace.of(target));
    resolver.expressions.condition(merge.get("joinCondition"), outer.with(both));
    for (Node when : merge.list("mergeWhenClauses")) {
      Scope scope =
          outer.with(
              switch (when.text("matchKind")) {
                case "MERGE_WHEN_NOT_MATCHED_BY_TARGET" -> source;
                case "MERGE_WHEN_NOT_MATCHED_BY_SOURCE" -> Namespace.of(target);
                default -> both;
              });
      resolver.expressions.condition(when.get("condition"), scope);
      if (when.text("commandType").equals("CMD_INSERT")) {
        List<Node> values = when.list("values");
        List<String> columns = columns(when.list("targetList"), target, scope);
        assign(target, columns, values, false);
        if (!when.has("targetList")) {
          checkPositions(target, values.size(), when);
        }
        values.forEach(value -> resolver.expressions.check(value, scope));
        boolean expands = values.stream().anyMatch(ColumnResolver::isStar);
        for (int i = 0; i < Math.min(columns.size(), values.size()); i++) {
          Mask mask = resolver.masks.of(values.get(i));
          resolver.masks.requireCounted(expands, mask, values.get(i));
          resolver.masks.assigned(mask, target, columns.get(i), values.get(i));
        }
      } else {
        set(when, target, scope, false);
      }
    }
    return both;
  }

  /** A SET list and its WHERE clause, either of which may be absent. */
  private void set(Node statement, Source target, Scope scope, boolean onConflict) {
    List<Node> assignments = statement.list("targetList");
    List<String> columns = assignments.isEmpty() ? List.of() : columns(assignments, target, scope);
    List<Node> values = values(assignments);
    for (int i = 0; i < assignments.size(); i++) {
      Node value = values.get(i);
      String column = columns.get(i);
      resolver.authors.overwrite(table(target), column);
      if (onConflict
          && value.is("ColumnRef")
          && value.names("fields").equals(List.of("excluded", column))) {
        resolver.authors.assignAsInserted(table(target), column);
      } else {
        resolver.authors.assign(table(target), column, value, false);
      }
    }
    resolver.expressions.condition(statement.get("whereClause"), scope);
    assignments.forEach(assignment -> resolver.expressions.check(assignment.get("val"), scope));
    for (int i = 0; i < assignments.size(); i++) {
      Node value = values.get(i);
      Mask mask = resolver.masks.of(value.is("MultiAssignRef") ? value.get("source") : value);
      resolver.masks.assigned(mask, target, columns.get(i), assignments.get(i));
    }
  }

  /**
   * What each assignment gives. The tree repeats the source of {@code (a, b) = …} for each column,
   * and only the first copy is checked. Unless that is a plain row, it stands for all the columns.
   */
  private static List<Node> values(List<Node> assignments) {
    List<Node> values = new ArrayList<>();
    for (Node assignment : assignments) {
      Node value = assignment.get("val");
      if (value.is("MultiAssignRef")) {
        int position = value.number("colno");
        Node first = assignments.get(values.size() - position + 1).get("val");
        List<Node> row =
            first.get("source").is("RowExpr") ? first.get("source").list("args") : List.of();
        boolean positional =
            position <= row.size() && row.stream().noneMatch(ColumnResolver::isStar);
        value = positional ? row.get(position - 1) : first;
      }
      values.add(value);
    }
    return values;
  }

  /** The columns that a list names, or all of them if it is empty. */
  private List<String> columns(List<Node> list, Source target, Scope scope) {
    if (list.isEmpty()) {
      return table(target).columnNames();
    }
    for (Node column : list) {
      resolver.columns.require(target, column.text("name"), column);
      for (Node step : column.list("indirection")) {
        resolver.expressions.check(step, scope);
        // A subscript can steer a value as well as the value itself can.
        resolver.authors.assignExpression(table(target), column.text("name"));
      }
    }
    return list.stream().map(column -> column.text("name")).toList();
  }

  private void assign(Source target, List<String> columns, List<Node> values, boolean always) {
    if (values.stream().anyMatch(ColumnResolver::isStar)) {
      columns.forEach(column -> resolver.authors.assignExpression(table(target), column));
      return;
    }
    for (int i = 0; i < Math.min(columns.size(), values.size()); i++) {
      resolver.authors.assign(table(target), columns.get(i), values.get(i), always);
    }
  }

  /** Without a column list, values go by position, and must not fall on a hidden column. */
  private void checkPositions(Source target, int count, Node at) {
    if (table(target).attributes().stream()
        .limit(count)
        .anyMatch(column -> target.hidden.names().contains(column.name()))) {
      resolver.columns.wholeRow(target, at);
    }
  }

  private Output returning(Node clause, Source target, Namespace names, Scope outer) {
    if (!clause.exists()) {
      return Output.NONE;
    }
    Map<String, String> aliases =
        new HashMap<>(Map.of("RETURNING_OPTION_OLD", "old", "RETURNING_OPTION_NEW", "new"));
    clause
        .list("options")
        .forEach(option -> aliases.put(option.text("option"), option.text("value")));
    Namespace all = names;
    for (String alias : aliases.values()) {
      if (outer.with(all).table(alias).isEmpty()) {
        all = all.and(Namespace.qualifiedOnly(target.named(alias)));
      }
    }
    return resolver.queries.targets(clause.list("exprs"), outer.with(all), false);
  }

  private static Relation table(Source target) {
    return Objects.requireNonNull(target.relation);
  }
}
