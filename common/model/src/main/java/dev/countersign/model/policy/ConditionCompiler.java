package dev.countersign.model.policy;

import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelIssue;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelExpr.ExprKind.Kind;
import dev.cel.parser.CelParser;
import dev.cel.parser.CelParserFactory;
import dev.cel.parser.CelStandardMacro;
import dev.countersign.model.policy.Condition.Scope;
import dev.countersign.model.policy.Condition.Term;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns CEL's syntax tree into {@link Term}s, and refuses what could never be evaluated. */
final class ConditionCompiler {
  private static final CelParser PARSER =
      CelParserFactory.standardCelParserBuilder()
          .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
          .build();
  private static final Pattern DECIMAL = Pattern.compile("[-\\s]*(\\d*\\.?\\d+(?:[eE][+-]?\\d+)?)");
  private static final Set<String> ROWS = Set.of("old", "new");
  private static final int STEPS_PER_ITEM = 4;

  private final String source;
  private final Map<Long, Integer> positions;
  private final Set<String> columns = new LinkedHashSet<>();
  private final List<String> loopVariables = new ArrayList<>();

  /** How often old or new stands other than before a column's name. */
  private int rowsUsedWhole;

  private ConditionCompiler(String source, Map<Long, Integer> positions) {
    this.source = source;
    this.positions = positions;
  }

  static Condition compile(String source) {
    CelAbstractSyntaxTree tree;
    try {
      tree = PARSER.parse(source).getAst();
    } catch (CelValidationException e) {
      CelIssue issue = e.getErrors().get(0);
      throw fault(
          "is not CEL at character "
              + (Math.max(issue.getSourceLocation().getColumn(), 0) + 1)
              + " ("
              + issue.getMessage().replaceFirst(" expecting \\{.*", "")
              + "); write it as: new.amount > 0 && new.status == 'open'");
    }
    ConditionCompiler compiler = new ConditionCompiler(source, tree.getSource().getPositionsMap());
    Term term = compiler.term(tree.getExpr());
    return new Condition(
        term, Collections.unmodifiableSet(compiler.columns), compiler.rowsUsedWhole > 0);
  }

  private Term term(CelExpr expr) {
    return switch (expr.getKind()) {
      case CONSTANT -> {
        Object value = constant(expr);
        yield scope -> value;
      }
      case IDENT -> variable(expr.ident().name());
      case SELECT -> select(expr.select());
      case CALL -> call(expr.call());
      case LIST -> {
        List<Term> items = expr.list().elements().stream().map(this::term).toList();
        yield scope -> items.stream().map(item -> item.value(scope)).toList();
      }
      case MAP -> map(expr.map());
      case COMPREHENSION -> loop(expr.comprehension());
      case STRUCT, NOT_SET -> throw fault("cannot build a message");
    };
  }

  private Object constant(CelExpr expr) {
    CelConstant constant = expr.constant();
    return switch (constant.getKind()) {
      case NULL_VALUE -> Values.Null.WRITTEN;
      case BOOLEAN_VALUE -> constant.booleanValue();
      case INT64_VALUE -> BigInteger.valueOf(constant.int64Value());
      case UINT64_VALUE -> constant.uint64Value().bigIntegerValue();
      case DOUBLE_VALUE -> decimalAsWritten(expr);
      case STRING_VALUE -> constant.stringValue();
      default -> throw fault("cannot use bytes; a bytea column is its hex text");
    };
  }

  /** The parser has already rounded the number to a double, so its digits are read again. */
  private BigDecimal decimalAsWritten(CelExpr expr) {
    double rounded = expr.constant().doubleValue();
    int start = source.offsetByCodePoints(0, positions.getOrDefault(expr.id(), 0));
    Matcher digits = DECIMAL.matcher(source).region(start, source.length());
    if (!digits.lookingAt()
        || Double.isInfinite(rounded)
        || Double.parseDouble(digits.group(1)) != Math.abs(rounded)) {
      throw fault("has a number that cannot be read exactly");
    }
    try {
      BigDecimal size = Values.decimal(digits.group(1));
      return Math.copySign(1, rounded) < 0 ? size.negate() : size;
    } catch (Unevaluable e) {
      throw fault("has a number with too many digits");
    }
  }

  private Term variable(String name) {
    if (!ROWS.contains(name) && !loopVariables.contains(name)) {
      throw fault("knows only old and new; for a column, write new." + name);
    }
    rowsUsedWhole += loopVariables.contains(name) ? 0 : 1;
    return scope -> Values.member(scope.variables(), name);
  }

  private Term select(CelExpr.CelSelect select) {
    Term operand = term(select.operand());
    String field = select.field();
    noteColumn(select.operand(), field);
    return select.testOnly()
        ? scope -> Values.has(operand.value(scope), field)
        : scope -> Values.member(operand.value(scope), field);
  }

  private void noteColumn(CelExpr operand, String column) {
    if (operand.getKind() == Kind.IDENT && !loopVariables.contains(operand.ident().name())) {
      columns.add(column);
      rowsUsedWhole--;
    }
  }

  private Term call(CelExpr.CelCall call) {
    List<CelExpr> operands = new ArrayList<>(call.args());
    call.target().ifPresent(target -> operands.add(0, target));
    checkWrittenText(call.function(), operands);
    List<Term> args = operands.stream().map(this::term).toList();
    return switch (call.function()) {
      case "_&&_" -> logical(args, false);
      case "_||_" -> logical(args, true);
      case "_?_:_" ->
          scope ->
              args.get(Values.as(Boolean.class, args.get(0).value(scope)) ? 1 : 2).value(scope);
      default ->
          call.function().equals("matches") && args.size() == 2
              ? matches(args.get(0), args.get(1), operands.get(1))
              : function(call.function(), args);
    };
  }

  private Term matches(Term text, Term regex, CelExpr regexSource) {
    var written =
        regexSource.getKind() == Kind.CONSTANT && constant(regexSource) instanceof String literal
            ? Patterns.written(literal)
            : null;
    return scope ->
        Patterns.isFound(
            written != null
                ? written
                : Patterns.fromRow(Functions.text(regex.value(scope)), scope.cost()),
            Functions.text(text.value(scope)),
            scope.cost());
  }

  /** Notes the column in {@code new['a b']}, and tries a written pattern, time or duration now. */
  private void checkWrittenText(String function, List<CelExpr> operands) {
    CelExpr last = operands.isEmpty() ? null : operands.get(operands.size() - 1);
    if (last == null
        || last.getKind() != Kind.CONSTANT
        || !(constant(last) instanceof String text)) {
      return;
    }
    try {
      if (function.equals("_[_]")) {
        noteColumn(operands.get(0), text);
      } else if (function.equals("matches")) {
        Patterns.written(text);
      } else {
        Objects.requireNonNull(
            Functions.UNARY.getOrDefault(function, UnaryOperator.identity()).apply(text));
      }
    } catch (Unevaluable e) {
      throw fault("gives " + function + " the text '" + text + "', which it cannot read");
    }
  }

  private static Term function(String name, List<Term> args) {
    UnaryOperator<Object> unary = Functions.UNARY.get(name);
    if (unary != null && args.size() == 1) {
      return scope -> unary.apply(paidOperands(name, args, scope).get(0));
    }
    BinaryOperator<Object> binary = Functions.BINARY.get(name);
    if (binary != null && args.size() == 2) {
      return scope -> {
        List<Object> operands = paidOperands(name, args, scope);
        return binary.apply(operands.get(0), operands.get(1));
      };
    }
    throw fault(
        "has no function "
            + name
            + " of that many values; it has size, contains, startsWith, endsWith, matches, lowerAscii,"
            + " upperAscii, trim, int, double, string, timestamp and duration");
  }

  private static List<Object> paidOperands(String function, List<Term> args, Scope scope) {
    Object first = args.get(0).value(scope);
    List<Object> operands =
        args.size() == 1 ? List.of(first) : List.of(first, args.get(1).value(scope));
    Functions.pay(function, operands, scope.cost());
    return operands;
  }

  /** As in CEL, a decisive operand wins over one that cannot be evaluated, on either side. */
  private static Term logical(List<Term> operands, boolean decisive) {
    return scope -> {
      boolean doubt = false;
      for (Term operand : operands) {
        try {
          if (Values.as(Boolean.class, operand.value(scope)) == decisive) {
            return decisive;
          }
        } catch (Unevaluable e) {
          doubt = true;
        }
      }
      if (doubt) {
        throw new Unevaluable();
      }
      return !decisive;
    };
  }

  private Term map(CelExpr.CelMap map) {
    Map<Term, Term> entries = new LinkedHashMap<>();
    map.entries().forEach(entry -> entries.put(term(entry.key()), term(entry.value())));
    return scope -> {
      Map<Object, Object> built = new LinkedHashMap<>();
      entries.forEach(
          (key, value) -> built.put(Values.plain(key.value(scope)), value.value(scope)));
      return built;
    };
  }

  /** What all, exists, exists_one, map and filter expand to. */
  private Term loop(CelExpr.CelComprehension loop) {
    Term range = term(loop.iterRange());
    Term start = term(loop.accuInit());
    loopVariables.add(loop.iterVar());
    loopVariables.add(loop.accuVar());
    Term step = term(loop.loopStep());
    Term result = term(loop.result());
    loopVariables.remove(loop.iterVar());
    loopVariables.remove(loop.accuVar());
    return scope -> {
      Map<String, Object> inner = new HashMap<>(scope.variables());
      Scope inLoop = new Scope(inner, scope.cost());
      inner.put(loop.accuVar(), start.value(scope));
      for (Object item : Values.items(range.value(scope))) {
        scope.cost().spend(STEPS_PER_ITEM);
        inner.put(loop.iterVar(), item);
        try {
          inner.put(loop.accuVar(), step.value(inLoop));
        } catch (Unevaluable e) {
          // Reading it now fails too, unless a later item is decisive.
          inner.remove(loop.accuVar());
        }
      }
      return result.value(inLoop);
    };
  }

  private static IllegalArgumentException fault(String what) {
    return new IllegalArgumentException("every_row " + what);
  }
}
