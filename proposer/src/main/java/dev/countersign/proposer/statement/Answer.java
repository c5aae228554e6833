package dev.countersign.proposer.statement;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.model.Problem;
import dev.countersign.model.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a check, an explain or a read gives. A refusal is an answer too. */
public sealed interface Answer {
  boolean ok();

  /**
   * A statement that passed. The estimates are absent if it was not planned or reads a walled
   * table, and {@code indexes} and {@code plan} unless it was explained.
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Check(
      boolean ok,
      String commandTag,
      @Nullable Double estimatedTotalCost,
      @Nullable Long estimatedRows,
      List<String> relations,
      @Nullable List<String> planNodes,
      @Nullable List<String> indexes,
      Plan.@Nullable Step plan)
      implements Answer {
    static Check withoutPlan(CheckedStatement passed, AgentView view) {
      List<String> relations = passed.relations().stream().map(view::shortName).toList();
      return new Check(true, passed.commandTag(), null, null, relations, null, null, null);
    }
  }

  /** A read's rows; {@code truncated} if a cap on rows or bytes left some out. */
  record Rows(boolean ok, List<String> columns, List<Row> rows, boolean truncated, Check check)
      implements Answer {}

  /** A refusal, with the plan if that is what was refused. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Refused(
      boolean ok,
      @JsonUnwrapped Problem problem,
      @Nullable Double estimatedTotalCost,
      @Nullable Long estimatedRows,
      @Nullable List<String> relations,
      @Nullable List<String> planNodes,
      Plan.@Nullable Step plan)
      implements Answer {
    public static Refused of(Problem problem) {
      return new Refused(false, problem, null, null, null, null, null);
    }
  }
}
