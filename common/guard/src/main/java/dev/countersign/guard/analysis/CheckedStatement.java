package dev.countersign.guard.analysis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.guard.syntax.Lexer;
import dev.countersign.guard.syntax.Token;
import dev.countersign.model.Json;
import dev.countersign.model.Limits;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.Authorship;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One statement that the guard has passed. Only the guard can make one. */
public final class CheckedStatement {
  /** One {@code $n} in the text; {@code json} if its value becomes a JSON value as it is. */
  record Parameter(int start, int end, boolean json) {}

  private final String text;
  private final List<Parameter> parameters;
  private final Analysis analysis;

  CheckedStatement(String text, List<Parameter> parameters, Analysis analysis) {
    this.text = text;
    this.parameters = parameters;
    this.analysis = analysis;
  }

  /** Such as {@code SELECT}, {@code UPDATE} or {@code CREATE TABLE}. */
  public String commandTag() {
    return analysis.commandTag();
  }

  /** Whether it is a query or has a RETURNING clause. */
  public boolean returnsRows() {
    return analysis.returnsRows();
  }

  /** Whether it holds DML or DDL at any depth. A query's functions may write all the same. */
  public boolean writes() {
    return analysis.writes();
  }

  /** Whether its commit may act outside the database, so that it should not be run twice. */
  public boolean reachesOutside() {
    return analysis.reachesOutside();
  }

  /**
   * The rows that it returned, with {@link Row#MASKED} for each value that the agent may not see.
   */
  public List<Row> masked(List<Row> rows) {
    return analysis.masked().apply(rows);
  }

  /** Whether an error could repeat a masked value, given where it arose. */
  public boolean errorMayHoldMasked(boolean inFunction) {
    return inFunction ? analysis.masked().inRaisedErrors() : analysis.masked().inOwnErrors();
  }

  public boolean isDdl() {
    return analysis.ddlTarget() != null;
  }

  /** The table that a schema change makes or alters. */
  public Optional<QualifiedName> ddlTarget() {
    return Optional.ofNullable(analysis.ddlTarget());
  }

  public Authorship authorship() {
    return analysis.provenance().authorship();
  }

  /** The authorship of statements that run together. */
  public static Authorship authorship(List<CheckedStatement> statements) {
    return Provenance.together(
        statements.stream().map(each -> each.analysis.provenance()).toList());
  }

  /** Whether it could steer a writing function's argument, and so any column, not only a uuid. */
  public boolean steersCall() {
    return analysis.provenance().steersCall();
  }

  boolean draws() {
    return analysis.draws();
  }

  /** The same statement with additions, none of which is a parameter. */
  CheckedStatement withText(String added) {
    List<Parameter> moved = new ArrayList<>();
    for (Token token : Lexer.tokens(added)) {
      if (token.kind() == Token.Kind.PARAMETER) {
        moved.add(new Parameter(token.start(), token.end(), parameters.get(moved.size()).json()));
      }
    }
    return new CheckedStatement(added, moved, analysis);
  }

  /** The tables and views that it names, all of them visible to the agent. */
  public Set<QualifiedName> relations() {
    return analysis.relations();
  }

  /** The highest {@code $n} in it. */
  public int parameterCount() {
    int count = 0;
    for (Parameter parameter : parameters) {
      count = Math.max(count, number(parameter));
    }
    return count;
  }

  /**
   * The statement to run, without a semicolon. It is the agent's own text, except where a name had
   * to be qualified, or a {@code *} spelt out, to keep something hidden out of its reach.
   */
  public String text() {
    return text;
  }

  /**
   * The statement in a form that PREPARE takes, which a parameter that only becomes JSON prevents.
   */
  public String textToPrepare() {
    Set<Integer> inferred = new HashSet<>();
    parameters.stream().filter(each -> !each.json()).forEach(each -> inferred.add(number(each)));
    return fill(
        each -> {
          String name = "$" + number(each);
          return each.json()
              ? typed(inferred.contains(number(each)) ? "NULL" : name, "text")
              : name;
        });
  }

  /** The statement with each {@code $n} replaced by an untyped literal. */
  public String bind(List<@Nullable String> values) {
    checkCount(values);
    return fill(each -> literal(values.get(number(each) - 1)));
  }

  /**
   * The same, but where a parameter becomes a JSON value, it has the type that it was sent with.
   */
  public String bind(List<@Nullable String> values, List<JsonNode> sent) {
    checkCount(values);
    return fill(
        each -> {
          String value = values.get(number(each) - 1);
          return each.json() ? asJson(value, sent.get(number(each) - 1)) : literal(value);
        });
  }

  private static String asJson(@Nullable String value, JsonNode sent) {
    return sent.isContainerNode()
        ? typed(literal(Json.write(sent)), "json")
        : typed(literal(value), sent.isNumber() ? "numeric" : sent.isBoolean() ? "bool" : "text");
  }

  private static String typed(String value, String type) {
    return value + "::pg_catalog." + type;
  }

  private void checkCount(List<@Nullable String> values) {
    if (values.size() != parameterCount()) {
      throw new Refusal(
          Problem.of(
                  Reason.UNDEFINED_PARAMETER,
                  "The statement takes %d parameter(s), but %d were given"
                      .formatted(parameterCount(), values.size()),
                  "Give one value in params for each of $1, $2 and so on.")
              .withSqlstate("42P02"));
    }
  }

  private String fill(Function<Parameter, String> replacement) {
    if (parameters.isEmpty()) {
      return text;
    }
    StringBuilder bound = new StringBuilder();
    int from = 0;
    for (Parameter parameter : parameters) {
      bound.append(text, from, parameter.start());
      bound.append('(').append(replacement.apply(parameter)).append(')');
      from = parameter.end();
      // One large value, named many times, must not become gigabytes.
      if (bound.length() > 4 * Limits.REQUEST_BYTES) {
        throw new Refusal(
            Reason.TOO_COMPLEX,
            "The statement is too large once its parameters are filled in",
            "Name a large parameter once, in a WITH clause.");
      }
    }
    return bound.append(text, from, text.length()).toString();
  }

  private static String literal(@Nullable String value) {
    if (value != null && !Lexer.isStorable(value)) {
      throw new Refusal(
          Problem.ofCondition(
              "character_not_in_repertoire",
              "22021",
              "A parameter holds a NUL character or half of a surrogate pair",
              "Remove it, or send bytes in bytea's hex form."));
    }
    return Sql.literal(value);
  }

  private int number(Parameter parameter) {
    return Integer.parseInt(text, parameter.start() + 1, parameter.end(), 10);
  }
}
