package dev.countersign.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.countersign.model.Limits;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.proposal.Statement;
import dev.countersign.platform.http.Bodies;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A proposal as an agent sends it, by HTTP, MCP or Kafka: a list of statements, or one at the top
 * level.
 */
public record ProposalBody(
    @Nullable List<@Nullable StatementBody> statements,
    @Nullable String sql,
    @Nullable String name,
    @Nullable List<@Nullable JsonNode> params,
    @Nullable List<@Nullable Integer> secretParams,
    @Nullable Long expectRows,
    @Nullable String intent,
    @Nullable String idempotencyKey) {

  private static final int LONGEST_KEY = 255;
  private static final int LONGEST_INTENT = 10_000;

  /** SQL, or the name of one of the agent's named statements. */
  public record StatementBody(
      @Nullable String sql,
      @Nullable String name,
      @Nullable List<@Nullable JsonNode> params,
      @Nullable List<@Nullable Integer> secretParams,
      @Nullable Long expectRows) {
    /** Throws {@code invalid_request} unless it is exactly one of the two. */
    public Statement resolve(AgentPolicy policy) {
      if ((sql == null) == (name == null)) {
        throw Bodies.invalid(
            "A statement needs exactly one of sql and name.",
            "Send {\"sql\": \"...\"}, or the name of one of your named statements.");
      }
      if (expectRows != null && expectRows < 0) {
        throw Bodies.invalid(
            "expect_rows cannot be negative.",
            "Give the number of rows that the statement should affect, or leave it out.");
      }
      String text = sql != null ? sql : policy.namedStatements().get(name);
      if (text == null) {
        throw Bodies.invalid(
            "This agent has no named statement of that name.",
            "Its named statements are " + new TreeSet<>(policy.namedStatements().keySet()) + ".");
      }
      List<JsonNode> values =
          params == null
              ? List.of()
              : params.stream()
                  .<JsonNode>map(value -> value == null ? NullNode.getInstance() : value)
                  .toList();
      return new Statement(text, values, expectRows, name, secrets(values), null);
    }

    private List<Integer> secrets(List<JsonNode> values) {
      Set<Integer> numbers = new TreeSet<>();
      for (Integer number : Objects.requireNonNullElse(secretParams, List.<Integer>of())) {
        JsonNode value =
            number == null || number < 1 || number > values.size() ? null : values.get(number - 1);
        if (value == null || !(value.isTextual() || value.isNumber()) || value.asText().isEmpty()) {
          throw Bodies.invalid(
              "secret_params must name parameters that are there, and that are text or numbers.",
              "Count them from 1, as in $1: \"secret_params\": [1].");
        }
        numbers.add(number);
      }
      return List.copyOf(numbers);
    }
  }

  public boolean hasSecrets() {
    return listed().stream()
        .anyMatch(
            each -> each != null && each.secretParams() != null && !each.secretParams().isEmpty());
  }

  /** Checks the request's form. The statements still have their secrets. */
  List<Statement> resolve(AgentPolicy policy) {
    checkNotes(intent, idempotencyKey);
    List<Statement> resolved = new ArrayList<>();
    long bytes = 0;
    for (StatementBody statement : listed()) {
      try {
        resolved.add(
            Objects.requireNonNullElse(statement, new StatementBody(null, null, null, null, null))
                .resolve(policy));
      } catch (Refusal refusal) {
        throw new Refusal(refusal.problem().inStatement(resolved.size() + 1));
      }
      bytes += resolved.get(resolved.size() - 1).sql().length();
    }
    if (bytes > Limits.REQUEST_BYTES) {
      throw new Refusal(
          Reason.TOO_LARGE,
          "The named statements add up to more than 4 MiB.",
          "Split them into smaller proposals.");
    }
    return resolved;
  }

  static void checkNotes(@Nullable String intent, @Nullable String idempotencyKey) {
    if (idempotencyKey != null
        && (idempotencyKey.isEmpty() || idempotencyKey.length() > LONGEST_KEY)) {
      throw Bodies.invalid(
          "idempotency_key must have 1 to " + LONGEST_KEY + " characters.",
          "Use a UUID, or the id of the task that the change belongs to.");
    }
    if (intent != null && intent.length() > LONGEST_INTENT) {
      throw new Refusal(
          Reason.TOO_LARGE,
          "intent is longer than " + LONGEST_INTENT + " characters.",
          "Say in a sentence or two why the change is needed.");
    }
  }

  private List<@Nullable StatementBody> listed() {
    if (statements == null) {
      return Collections.singletonList(
          new StatementBody(sql, name, params, secretParams, expectRows));
    }
    if (sql != null
        || name != null
        || params != null
        || secretParams != null
        || expectRows != null) {
      throw Bodies.invalid(
          "The body has both statements and one statement's own fields.",
          "Move sql, name, params, secret_params and expect_rows into statements.");
    }
    if (statements.isEmpty()) {
      throw Bodies.invalid(
          "statements is empty.", "Give at least one, such as {\"sql\": \"...\"}.");
    }
    if (statements.size() > Limits.STATEMENTS) {
      throw new Refusal(
          Reason.TOO_LARGE,
          "A proposal may have at most " + Limits.STATEMENTS + " statements.",
          "Split it, or change many rows with one statement.");
    }
    return statements;
  }
}
