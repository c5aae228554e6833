package dev.countersign.guard.analysis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.MaskedColumns;
import dev.countersign.guard.catalog.Origin;
import dev.countersign.guard.catalog.Routine;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.SqlText;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Follows masked values through one statement. The rest of the guard notes each place where one
 * enters an expression, and asks here about each expression in which one is allowed. A value that
 * nobody has asked about by the end is refused, so a new kind of clause fails closed.
 *
 * <p>What is computed from a masked value can only be shown as masked, so it is never computed:
 * {@code length(email)} runs as {@code length((SELECT email WHERE false))}. Otherwise an error, or
 * the time taken, would tell of the value.
 */
final class MaskedValues {
  private static final Set<String> EQUALITY = Set.of("=", "<>");
  private static final Set<String> EQUALITY_FORMS =
      Set.of(
          "AEXPR_OP",
          "AEXPR_OP_ANY",
          "AEXPR_OP_ALL",
          "AEXPR_IN",
          "AEXPR_DISTINCT",
          "AEXPR_NOT_DISTINCT");

  /** With one argument, these keep a value whole. With a length, a cast would cut it. */
  private static final Set<String> WHOLE_FUNCTIONS =
      Set.of("lower", "upper", "btrim", "ltrim", "rtrim");

  private static final Set<String> WHOLE_TYPES = Set.of("text", "varchar", "citext");
  private static final Set<String> BLANK_QUERY_FIELDS =
      Set.of("targetList", "whereClause", "limitOption", "op");

  private static final String WHAT_IS_ALLOWED =
      "You may select it, compare it with = or IN, test it with IS NULL, group by it, count it, and give it a new value.";

  /** An expression's mask, and the places in it at which real masked values enter. */
  private record Value(Mask mask, List<Node> entries) {
    static final Value PLAIN = new Value(Mask.NONE, List.of());
  }

  private final SqlText text;
  private final MaskedColumns columns;
  private final Map<JsonNode, Mask> entering = new IdentityHashMap<>();
  private final Map<JsonNode, Callee> callees = new IdentityHashMap<>();
  private final Map<JsonNode, Node> unaccounted = new IdentityHashMap<>();
  private boolean readsIntegers;

  MaskedValues(SqlText text, MaskedColumns columns) {
    this.text = text;
    this.columns = columns;
  }

  /** Notes a column reference or a subquery, with the mask of what it gives. */
  void enter(Node node, Mask mask) {
    if (mask != Mask.NONE) {
      entering.merge(node.body(), mask, Mask::or);
      unaccounted.put(node.body(), node);
    }
  }

  /** Takes back what was noted of {@code c}, in {@code (c).id}. */
  void forget(Node node) {
    entering.remove(node.body());
    unaccounted.remove(node.body());
  }

  void call(Node call, Callee callee) {
    if (!columns.isEmpty()) {
      callees.put(call.body(), callee);
      enter(
          call, callee.overloads().stream().anyMatch(columns::mayReturn) ? Mask.WHOLE : Mask.NONE);
    }
  }

  /** An expression in a select list, or one that is assigned. */
  Mask of(Node expression) {
    return entering.isEmpty() ? Mask.NONE : value(expression).mask();
  }

  /** An expression that chooses or orders rows. */
  void tested(Node expression) {
    tested(of(expression), expression);
  }

  void tested(Mask mask, Node at) {
    if (mask != Mask.NONE) {
      throw probe(at);
    }
  }

  /** An expression by whose equality rows are grouped or joined. */
  void compared(Node expression) {
    compared(of(expression), expression);
  }

  void compared(Mask mask, Node at) {
    if (mask == Mask.DERIVED) {
      throw probe(at);
    }
  }

  /** The mask of the output column that {@code ORDER BY 2} means. */
  Mask ofPosition(Node integer, Output output) {
    if (output.mask() == Mask.NONE) {
      return Mask.NONE;
    }
    readsIntegers = true;
    return output.maskAt(integer.get("ival").number("ival") - 1);
  }

  /** Whether the statement passed only because of the value of some integer in it. */
  boolean readsIntegers() {
    return readsIntegers;
  }

  void assigned(Mask mask, Source target, String column, Node at) {
    if (mask != Mask.NONE && target.output.maskOf(column) == Mask.NONE) {
      throw refuse(
          "The statement would copy masked personal data into "
              + Sql.identifier(column)
              + ", which is not masked",
          "Leave that value out, or ask an operator to annotate the column as pii too.",
          at);
    }
    if (mask == Mask.DERIVED) {
      throw refuse(
          "The new value of "
              + Sql.identifier(column)
              + " is computed from masked personal data, and could then be probed",
          "Give it a value of your own. You may also change its case, trim it, or add text with ||.",
          at);
    }
  }

  /** Refuses the first masked value that stands where none is allowed. */
  void finish() {
    Optional<Node> first =
        unaccounted.values().stream().min(Comparator.comparingInt(Node::location));
    if (first.isPresent()) {
      throw probe(first.get());
    }
  }

  Refusal probe(Node at) {
    return refuse(
        "The statement uses masked personal data in a way that could reveal it",
        WHAT_IS_ALLOWED,
        at);
  }

  /** Refuses to go by position in a list whose columns only PostgreSQL can count. */
  void requireCounted(Output output, Node at) {
    requireCounted(output.open(), output.mask(), at);
  }

  void requireCounted(boolean open, Mask mask, Node at) {
    if (open && mask != Mask.NONE) {
      throw refuse(
          "The guard cannot follow masked personal data through this list of columns",
          "Name each column, in place of *.",
          at);
    }
  }

  private Refusal refuse(String message, String hint, Node at) {
    return text.refuse(Problem.of(Reason.MASKED_COLUMN, message, hint), at);
  }

  private Value value(Node node) {
    return switch (node.type()) {
      case "ColumnRef" -> entered(node, node);
      case "SelectStmt" -> Value.PLAIN;
      case "SubLink" -> subquery(node);
      case "FuncCall" -> call(node);
      case "NullTest" -> afterComparing(operands(node));
      case "RowExpr", "A_ArrayExpr", "List", "CoalesceExpr" -> operands(node);
      case "TypeCast" ->
          keepsWhole(node.get("typeName")) ? operands(node) : derived(operands(node));
      case "CaseExpr" -> choice(node);
      case "A_Expr" -> operator(node);
      default -> derived(operands(node));
    };
  }

  private Value entered(Node noted, Node entry) {
    unaccounted.remove(noted.body());
    Mask mask = entering.get(noted.body());
    return mask == null ? Value.PLAIN : new Value(mask, List.of(entry));
  }

  private Value operands(Node node) {
    return together(node.children().stream().map(this::value).toList());
  }

  private static Value together(List<Value> values) {
    return new Value(
        values.stream().map(Value::mask).reduce(Mask.NONE, Mask::or),
        values.stream().flatMap(each -> each.entries().stream()).toList());
  }

  private Value operator(Node node) {
    List<String> name = node.names("name");
    if (EQUALITY_FORMS.contains(node.text("kind")) && EQUALITY.containsAll(name)) {
      return afterComparing(operands(node));
    }
    boolean joins = node.text("kind").equals("AEXPR_OP") && name.equals(List.of("||"));
    return joins ? operands(node) : derived(operands(node));
  }

  private Value choice(Node node) {
    List<Value> tests = new ArrayList<>(List.of(value(node.get("arg"))));
    List<Value> results = new ArrayList<>(List.of(value(node.get("defresult"))));
    for (Node when : node.list("args")) {
      tests.add(value(when.get("expr")));
      results.add(value(when.get("result")));
    }
    Value tested = node.has("arg") ? afterComparing(together(tests)) : derived(together(tests));
    return together(List.of(tested, together(results)));
  }

  private Value subquery(Node link) {
    Node query = link.get("subselect");
    Value given = entered(query, link);
    if (link.text("subLinkType").equals("EXISTS_SUBLINK")) {
      return Value.PLAIN;
    }
    if (!link.has("testexpr")) {
      return given.mask() != Mask.NONE && isBlank(query)
          ? new Value(Mask.DERIVED, List.of())
          : given;
    }
    boolean equality = EQUALITY.containsAll(link.names("operName"));
    if (given.mask() == Mask.DERIVED || (given.mask() == Mask.WHOLE && !equality)) {
      throw probe(link);
    }
    Value tested = value(link.get("testexpr"));
    return equality ? afterComparing(tested) : derived(tested);
  }

  private Value call(Node call) {
    Callee callee = callees.get(call.body());
    if (callee == null) {
      return derived(operands(call));
    }
    Value arguments = together(call.list("args").stream().map(this::value).toList());
    List<Value> clauses = new ArrayList<>();
    call.forEachChild(
        (field, child) -> {
          if (field.equals("over")) {
            child.forEachChild(
                (part, item) ->
                    clauses.add(
                        part.equals("partitionClause")
                            ? afterComparing(value(item))
                            : value(item)));
          } else if (!field.equals("args")) {
            clauses.add(value(child));
          }
        });
    Value others = derived(together(clauses));
    if (arguments.mask() != Mask.NONE
        && (callee.mayWrite() || callee.overloads().stream().anyMatch(Routine::returnsSet))) {
      throw probe(call);
    }
    boolean own = callee.overloads().stream().allMatch(each -> each.origin() != Origin.USER);
    Value result;
    if (own && callee.name().equals("count")) {
      result = afterComparing(arguments);
    } else if (own && WHOLE_FUNCTIONS.contains(callee.name()) && call.list("args").size() == 1) {
      result = arguments;
    } else {
      result = derived(arguments);
    }
    return together(List.of(result, others, entered(call, call)));
  }

  private static boolean keepsWhole(Node type) {
    List<String> name = type.names("names");
    return WHOLE_TYPES.contains(name.get(name.size() - 1))
        && (name.size() == 1 || name.get(0).equals(AgentView.SYSTEM_SCHEMA))
        && !type.has("typmods")
        && !type.has("arrayBounds");
  }

  private Value afterComparing(Value operands) {
    return operands.mask() == Mask.DERIVED ? derived(operands) : Value.PLAIN;
  }

  private Value derived(Value operands) {
    operands.entries().forEach(this::blank);
    return operands.mask() == Mask.NONE ? operands : new Value(Mask.DERIVED, List.of());
  }

  /** Puts a NULL of the same type and name in a value's place. */
  private void blank(Node entry) {
    if (entry.is("FuncCall")) {
      // It may write, so it must run.
      throw probe(entry);
    }
    int first = text.indexOf(entry);
    List<Node> parts = entry.list("fields");
    int last = entry.is("SubLink") ? text.closingParenthesis(first) : first + 2 * parts.size() - 2;
    text.insertBefore(first, "(SELECT ");
    if (entry.is("ColumnRef") && ColumnResolver.endsInStar(parts)) {
      text.replace(last - 1, last, "WHERE false)");
    } else {
      text.insertAfter(last, " WHERE false)");
    }
  }

  /** Whether a subquery is what {@link #blank} writes, and so gives no value. */
  private static boolean isBlank(Node query) {
    Node condition = query.get("whereClause");
    List<Node> targets = query.list("targetList");
    return query.body().properties().stream()
            .allMatch(field -> BLANK_QUERY_FIELDS.contains(field.getKey()))
        && condition.has("boolval")
        && !condition.get("boolval").has("boolval")
        && targets.size() == 1
        && Set.of("ColumnRef", "SubLink").contains(targets.get(0).get("val").type());
  }
}
