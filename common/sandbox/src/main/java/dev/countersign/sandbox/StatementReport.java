package dev.countersign.sandbox;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.errors.DatabaseError;
import dev.countersign.guard.errors.ErrorExplainer;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.effect.RecordText;
import dev.countersign.model.policy.AgentLimits;
import dev.countersign.model.proposal.StatementResult;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the role's own function says of a run.
 *
 * @param statement the one that failed or passed a planner limit, from 1
 * @param plan EXPLAIN's JSON, for a plan, a read, or a statement that passed a planner limit
 */
public record StatementReport(
    @Nullable List<Result> results,
    @Nullable Integer statement,
    @Nullable DatabaseError error,
    @Nullable JsonNode plan,
    double cost,
    double rows,
    @Nullable List<Boolean> arrayParameters,
    boolean noSandbox,
    TableActivity activity) {

  /** A run reports activity only if it was asked to count some. */
  public StatementReport {
    activity = Objects.requireNonNullElse(activity, TableActivity.NONE);
  }

  /** PostgreSQL's numbers, strings and nesting all go beyond what Jackson accepts by default. */
  private static final ObjectMapper LENIENT = lenient();

  private static ObjectMapper lenient() {
    ObjectMapper mapper = Json.MAPPER.copy();
    mapper
        .getFactory()
        .setStreamReadConstraints(
            StreamReadConstraints.builder()
                .maxNumberLength(Integer.MAX_VALUE)
                .maxStringLength(Integer.MAX_VALUE)
                .maxNameLength(Integer.MAX_VALUE)
                .maxNestingDepth(Integer.MAX_VALUE)
                .build());
    return mapper;
  }

  static StatementReport read(String json) {
    try {
      return LENIENT.readValue(json, StatementReport.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * One statement's result.
   *
   * @param firstRow a row as JSON text, for the columns' names
   * @param lines the rows that were kept, in PostgreSQL's text form
   */
  public record Result(long rowCount, @Nullable String firstRow, @Nullable List<String> lines) {
    /** A repeated name gets a suffix: id, id_2. */
    public List<String> columns() {
      Set<String> names = new LinkedHashSet<>();
      try (JsonParser row = LENIENT.createParser(firstRow == null ? "{}" : firstRow)) {
        row.disable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION).nextToken();
        while (row.nextToken() == JsonToken.FIELD_NAME) {
          String name = row.currentName();
          for (int copy = 2; !names.add(name); copy++) {
            name = row.currentName() + "_" + copy;
          }
          row.nextToken();
          row.skipChildren();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return List.copyOf(names);
    }

    public StatementResult toStatementResult() {
      if (lines == null) {
        return new StatementResult(rowCount, null);
      }
      List<String> columns = columns();
      List<Row> kept = new ArrayList<>();
      lines.forEach(line -> kept.add(new Row(columns, RecordText.parse(line, columns.size()))));
      return new StatementResult(rowCount, kept);
    }
  }

  /** Whether a read succeeded, and kept its rows unless there were more than {@code most}. */
  boolean hasAllRowsUpTo(int most) {
    return results != null
        && results.stream()
            .allMatch(
                result ->
                    result.lines() != null
                        && result.lines().size() == Math.min(result.rowCount(), most));
  }

  /** This report, unless it tells of an error or of a plan past the task's limits. */
  public StatementReport orRefuse(SandboxTask task) {
    if (error != null && task.undo() != null && activity.unlistedTable(task.view()).isEmpty()) {
      throw task.undo().explain(classified(error, task));
    }
    Problem problem = problem(task);
    if (problem != null) {
      problem = task.secrets().censor(problem);
      throw new Refusal(
          statement == null ? problem : problem.inStatement(task.isDdl() ? 1 : statement));
    }
    return this;
  }

  /** The error or the planner limit that it tells of, if any. */
  public @Nullable Problem problem(SandboxTask task) {
    AgentLimits limits = task.limits();
    if (noSandbox) {
      return Problem.of(
          Reason.POLICY_STALE,
          "This agent's role has no sandbox, or has gained rights that no agent may have.",
          "Ask the operator to run `countersign init`, which says what is wrong.");
    }
    Optional<Problem> unlisted = activity.unlistedTable(task.view());
    if (unlisted.isPresent()) {
      return unlisted.get();
    }
    if (error != null) {
      return ErrorExplainer.explain(
          classified(error, task),
          statement == null ? null : task.steps().get(task.isDdl() ? 0 : statement - 1).checked(),
          task.view());
    }
    if (cost > limits.maxPlanTotalCost()) {
      return Problem.of(
          Reason.PLAN_COST_LIMIT_EXCEEDED,
          past(task, "cost", cost, limits.maxPlanTotalCost()),
          "Filter on an indexed column, give every join a condition, or work in smaller ranges of the key.");
    }
    if (rows > limits.maxPlanRows()) {
      return Problem.of(
          Reason.PLAN_ROWS_LIMIT_EXCEEDED,
          past(task, "row count", rows, limits.maxPlanRows()),
          "Narrow the WHERE clause, or add LIMIT to a query.");
    }
    return null;
  }

  /**
   * Whether the plan is of a tenant's table. The planner uses the statistics of all tenants' rows,
   * so its estimates and its choices would confirm the values that others hold.
   */
  public boolean plansTenantRows(SandboxTask task) {
    AgentView view = task.view();
    boolean named =
        task.steps().stream()
            .flatMap(step -> Stream.ofNullable(step.checked()))
            .flatMap(checked -> checked.relations().stream())
            .flatMap(name -> view.catalog().relation(name).stream())
            .anyMatch(view::reachesWalled);
    // The plan also has the tables of inlined functions and of policies' subqueries.
    return named
        || (plan != null
            && plan.findValuesAsText("Relation Name").stream().anyMatch(view::isTenantTableName));
  }

  private DatabaseError classified(DatabaseError raised, SandboxTask task) {
    return activity.crossedTenants(task.view()) ? raised.afterCrossingTenants() : raised;
  }

  private String past(SandboxTask task, String what, double estimate, double limit) {
    if (plansTenantRows(task)) {
      return "The planner estimates a " + what + " above this agent's limit.";
    }
    return String.format(
        Locale.ROOT,
        "The planner estimates a %s of %,.0f, and the limit is %,.0f.",
        what,
        estimate,
        limit);
  }
}
