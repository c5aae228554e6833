package dev.countersign.proposer.statement;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.policy.AgentLimits;
import dev.countersign.platform.http.Bodies;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A read. The agent's own limit caps {@code maxRows}. */
public record QueryRequest(
    @Nullable String sql,
    @Nullable String name,
    @Nullable List<@Nullable JsonNode> params,
    @Nullable Long maxRows) {
  StatementRequest statement() {
    return new StatementRequest(sql, name, params);
  }

  int rowLimit(AgentLimits limits) {
    if (maxRows != null && maxRows < 1) {
      throw Bodies.invalid(
          "max_rows must be at least 1.", "Give a positive number, or leave it out.");
    }
    return (int) Math.min(limits.maxResultRows(), maxRows == null ? Long.MAX_VALUE : maxRows);
  }
}
