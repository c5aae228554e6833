package dev.countersign.guard.analysis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.guard.catalog.DataType;
import dev.countersign.guard.catalog.Origin;
import dev.countersign.guard.syntax.ColumnLabels;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.SqlText;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks every name in an expression. A node with no names of its own is just walked. */
final class Expressions {
  /** Syntax in PostgreSQL 18 that an older server reads as a call of any function so named. */
  private static final Set<String> NEWER_SYNTAX =
      Set.of(
          "JsonFuncExpr",
          "JsonParseExpr",
          "JsonScalarExpr",
          "JsonSerializeExpr",
          "JsonArrayConstructor",
          "JsonObjectConstructor",
          "JsonArrayAgg",
          "JsonObjectAgg",
          "MergeSupportFunc");

  private final Resolver resolver;
  private final Set<JsonNode> shownAsText = Collections.newSetFromMap(new IdentityHashMap<>());

  Expressions(Resolver resolver) {
    this.resolver = resolver;
  }

  /** Notes that nothing is done with this value but to print it. */
  void markShownAsText(Node value) {
    shownAsText.add(value.body());
  }

  /** An expression that chooses rows: WHERE, ON or HAVING. */
  void condition(Node node, Scope scope) {
    check(node, scope);
    resolver.masks.tested(node);
  }

  void check(Node node, Scope scope) {
    NameResolver names = resolver.names;
    switch (node.type()) {
      case "ColumnRef" -> resolver.columns.reference(node, scope);
      case "A_Indirection" -> indirection(node, scope);
      case "FuncCall" -> call(node, scope);
      case "TypeCast" -> cast(node, scope);
      case "SelectStmt" ->
          resolver.masks.enter(
              node,
              resolver.queries.statement(node, scope.with(Namespace.EMPTY), Output.IGNORED).mask());
      case "A_Const" -> resolver.authors.constant(node);
      case "SQLValueFunction" -> valueFunction(node);
      case "A_Expr" -> {
        children(node, scope);
        names.operator(node, "name");
      }
      case "SubLink", "SortBy" -> {
        children(node, scope);
        names.operator(node, node.is("SubLink") ? "operName" : "useOp");
      }
      case "MultiAssignRef" -> {
        // Each column of (a, b) = (…) repeats the same source.
        if (node.number("colno") == 1) {
          children(node, scope);
        }
      }
      case "RangeVar", "InsertStmt", "UpdateStmt", "DeleteStmt", "MergeStmt" ->
          throw SqlText.unusual();
      default -> {
        resolver.jsonParameters.syntax(node);
        if (NEWER_SYNTAX.contains(node.type())) {
          names.keywordCall(ColumnLabels.of(node), node);
        }
        for (String field : List.of("collname", "collation", "opclass")) {
          names.schemaOf(node, field);
        }
        children(node, scope);
      }
    }
  }

  private void children(Node node, Scope scope) {
    node.forEachChild(
        (field, child) -> {
          if (field.equals("typeName")) {
            resolver.names.type(child);
          }
          check(child, scope);
        });
  }

  private void indirection(Node node, Scope scope) {
    Node value = node.get("arg");
    Optional<Source> row = Optional.empty();
    if (value.is("ColumnRef")) {
      row = resolver.columns.reference(value, scope);
    } else {
      check(value, scope);
    }
    for (Node step : node.list("indirection")) {
      if (!step.is("String")) {
        check(step, scope);
      } else if (row.isPresent()) {
        resolver.masks.forget(value);
        resolver.columns.member(row.get(), step.text("sval"), value);
      } else {
        resolver.columns.field(step.text("sval"), value);
      }
      row = Optional.empty();
    }
  }

  private void call(Node call, Scope scope) {
    Optional<QualifiedName> sequence = resolver.sequence(call);
    if (sequence.isPresent()) {
      resolver.draws.sequenceCall(call, sequence.get());
      resolver.authors.varying(call);
      return;
    }
    Callee callee = resolver.names.function(call, shownAsText.contains(call.body()));
    resolver.jsonParameters.call(call, callee);
    resolver.masks.call(call, callee);
    resolver.draws.call(call, callee);
    resolver.authors.call(call, callee, () -> children(call, scope));
  }

  private void cast(Node cast, Scope scope) {
    DataType type = resolver.names.type(cast.get("typeName"));
    if (type.origin() == Origin.BUILT_IN && type.name().name().equals("text")) {
      markShownAsText(cast.get("arg"));
    }
    resolver.authors.cast(cast.get("arg"), type, () -> children(cast, scope));
  }

  private void valueFunction(Node node) {
    String name = ColumnLabels.of(node);
    if (name.equals("session_user")) {
      throw resolver.text.refuse(
          Problem.of(
              Reason.FORBIDDEN_FUNCTION,
              "session_user is not allowed",
              "Use current_user, which is the agent's role."),
          node);
    }
    if (DrawSites.readsClock(node)) {
      resolver.draws.clockKeyword();
      resolver.authors.varying(node);
    }
  }
}
