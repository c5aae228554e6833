package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.Origin;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.SqlText;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the parameters that become JSON values. PostgreSQL takes any type there and infers none, so
 * an untyped 5 would be stored as "5".
 */
final class JsonParameters {
  private static final Set<String> OF_VALUES =
      Set.of(
          "json_build_array", "jsonb_build_array", "to_json", "to_jsonb", "json_agg", "jsonb_agg");
  private static final Set<String> OF_PAIRS =
      Set.of("json_build_object", "jsonb_build_object", "json_object_agg", "jsonb_object_agg");

  private final SqlText text;
  private final Set<Integer> tokens = new HashSet<>();

  JsonParameters(SqlText text) {
    this.text = text;
  }

  /** The indexes of their tokens. */
  Set<Integer> tokens() {
    return Set.copyOf(tokens);
  }

  void call(Node call, Callee callee) {
    boolean pairs = OF_PAIRS.contains(callee.name());
    if ((pairs || OF_VALUES.contains(callee.name()))
        && !call.has("func_variadic")
        && callee.overloads().stream().allMatch(routine -> routine.origin() == Origin.BUILT_IN)) {
      List<Node> arguments = call.list("args");
      for (int i = pairs ? 1 : 0; i < arguments.size(); i += pairs ? 2 : 1) {
        note(arguments.get(i));
      }
    }
  }

  /** The SQL standard's constructors, and the PASSING clause of its queries. */
  void syntax(Node node) {
    switch (node.type()) {
      case "JsonKeyValue" -> value(node.get("value"));
      case "JsonArrayConstructor" -> node.list("exprs").forEach(this::value);
      case "JsonArrayAgg" -> value(node.get("arg"));
      case "JsonObjectAgg" -> value(node.get("arg").get("value"));
      case "JsonArgument" -> value(node.get("val"));
      case "JsonScalarExpr" -> note(node.get("expr"));
      default -> {}
    }
  }

  /** Under FORMAT JSON, a value is text to be parsed. */
  private void value(Node value) {
    if (!value.get("format").text("format_type").equals("JS_FORMAT_JSON")) {
      note(value.get("raw_expr"));
    }
  }

  private void note(Node value) {
    if (value.is("ParamRef")) {
      tokens.add(text.indexOf(value));
    }
  }
}
