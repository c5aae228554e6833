package dev.countersign.proposer.proposal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.api.ProposalBody;
import dev.countersign.api.ProposalOffers;
import dev.countersign.model.approval.JobApproval;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.job.JobBounds;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Rules;
import dev.countersign.model.proposal.Submission;
import dev.countersign.platform.http.Bodies;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A job as an agent sends it, by HTTP or MCP. */
public record JobBody(
    @Nullable String sql,
    @Nullable String name,
    @Nullable List<@Nullable JsonNode> params,
    @Nullable String intent,
    @Nullable String idempotencyKey,
    @Nullable Bounds bounds) {
  private static final int LONGEST_CONDITION = 10_000;

  /** As {@link JobBounds}, before it is checked. */
  public record Bounds(@Nullable Long maxRows, @Nullable String everyRow) {}

  /** Checks the request's form. What the SQL says is the verifier's to judge. */
  Submission submit(Agent agent, AgentPolicy policy, ProposalOffers offers) {
    Long maxRows = bounds == null ? null : bounds.maxRows();
    if (bounds == null || maxRows == null || maxRows < 1) {
      throw Bodies.invalid(
          "A job needs bounds.max_rows, of 1 or more.",
          "Give the most rows that it may change, side effects included.");
    }
    JobBounds checked = new JobBounds(maxRows, condition(bounds.everyRow()));
    JobApproval.requireAllowed(policy, checked);
    ProposalBody body =
        new ProposalBody(null, sql, name, params, null, null, intent, idempotencyKey);
    return offers.of(body, agent, policy).submission().as(new JobRole.Whole(checked, null));
  }

  private static @Nullable String condition(@Nullable String everyRow) {
    if (everyRow == null) {
      return null;
    }
    String hint = "Write a short CEL condition over old and new, such as new.n == old.n + 1.";
    if (everyRow.length() > LONGEST_CONDITION) {
      throw Bodies.invalid(
          "bounds.every_row is longer than " + LONGEST_CONDITION + " characters.", hint);
    }
    try {
      Rules.validateCondition(everyRow);
      return everyRow;
    } catch (IllegalArgumentException e) {
      throw Bodies.invalid("In the bounds, " + e.getMessage(), hint);
    }
  }
}
