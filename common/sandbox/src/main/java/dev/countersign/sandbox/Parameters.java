package dev.countersign.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.model.Json;
import dev.countersign.model.proposal.Statement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Turns JSON parameters into the text that PostgreSQL reads for whatever type it infers. */
public final class Parameters {
  /** Beyond this, a number is written with an exponent rather than with all its zeros. */
  private static final int LONGEST_PLAIN_SCALE = 1000;

  /** Runs a task in the mode {@link Sandbox.Mode#TYPES}. */
  @FunctionalInterface
  public interface TypeProbe {
    StatementReport run(SandboxTask probe) throws SQLException;
  }

  private Parameters() {}

  /**
   * Fills in a statement's parameters. A JSON array is written one way for a json column and
   * another for an array, so only then are their types asked.
   */
  public static SandboxTask.Step bind(
      TypeProbe types, SandboxTask task, Statement statement, CheckedStatement checked)
      throws SQLException {
    List<Boolean> arrays = List.of();
    if (statement.params().stream().anyMatch(JsonNode::isArray)
        && statement.params().size() == checked.parameterCount()) {
      SandboxTask probe =
          task.withSteps(
              List.of(new SandboxTask.Step(checked.textToPrepare(), false, null, checked)));
      arrays = Objects.requireNonNull(types.run(probe).orRefuse(probe).arrayParameters());
    }
    List<@Nullable String> values = new ArrayList<>();
    for (JsonNode value : statement.params()) {
      boolean asArray =
          value.isArray() && values.size() < arrays.size() && arrays.get(values.size());
      values.add(asArray ? array(value) : text(value));
    }
    return new SandboxTask.Step(
        checked.bind(values, statement.params()),
        checked.returnsRows(),
        statement.expectRows(),
        checked);
  }

  private static @Nullable String text(JsonNode value) {
    if (value.isNull()) {
      return null;
    }
    if (value.isBigDecimal()
        && Math.abs((long) value.decimalValue().scale()) <= LONGEST_PLAIN_SCALE) {
      return value.decimalValue().toPlainString();
    }
    return value.isContainerNode() ? Json.write(value) : value.asText();
  }

  private static String array(JsonNode elements) {
    StringJoiner literal = new StringJoiner(",", "{", "}");
    for (JsonNode element : elements) {
      String text = element.isArray() ? null : text(element);
      literal.add(
          element.isArray()
              ? array(element)
              : text == null
                  ? "NULL"
                  : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
    }
    return literal.toString();
  }
}
