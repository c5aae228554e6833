package dev.countersign.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reversibility;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.SchemaChange;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.proposal.Cause;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.WaitingFor;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A proposal as one caller may see it.
 *
 * @param reviewUrl its page, for a person
 * @param leftOut how many rows reviewers have left out
 * @param cause why there is a revision after the first
 * @param review who must approve and why; for reviewers alone
 * @param reversible whether it could be undone; for reviewers alone
 * @param undoes the proposal that this one reverses, or the newest of {@code undoesAll}
 * @param job the job that this is, or of which it is a batch
 */
public record ProposalView(
    UUID id,
    State state,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable WaitingFor waitingFor,
    int revision,
    String headline,
    String reviewUrl,
    String agent,
    @Nullable String tenant,
    @Nullable String workspace,
    @Nullable String onBehalfOf,
    @Nullable String intent,
    @Nullable String idempotencyKey,
    Instant createdAt,
    List<StatementView> statements,
    @Nullable EffectView effect,
    int leftOut,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Cause cause,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ReviewTerms review,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Reversibility reversible,
    List<DecisionView> decisions,
    @Nullable Instant expiresAt,
    @Nullable Problem problem,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable UUID undoes,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<UUID> undoesAll,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable UUID job) {

  /**
   * One statement and its result.
   *
   * @param provisional true until the commit. The result is then a dry run's, whose generated ids
   *     are not the final ones.
   */
  public record StatementView(
      String sql,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String name,
      List<JsonNode> params,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Integer> secretParams,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long expectRows,
      @Nullable Long rowCount,
      @Nullable List<JsonNode> returning,
      boolean provisional) {}

  /** An effect's counts. */
  public record EffectView(
      String digest,
      int rows,
      List<TableView> tables,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable SchemaChangeView schemaChange) {}

  /** A catalog difference. An agent is not shown what a definition was before. */
  public record SchemaChangeView(QualifiedName table, List<SchemaChange.Difference> differences) {}

  /** The tables that an agent cannot see are summed in one line, with no table and no operation. */
  public record TableView(
      @Nullable QualifiedName table, @Nullable Operation operation, int rows, boolean sideEffect) {}

  /** A rule's {@code by} is {@code rule:NAME}. */
  public record DecisionView(
      String by,
      Decision.Choice decision,
      int revision,
      Instant at,
      @Nullable String comment,
      @JsonInclude(JsonInclude.Include.NON_NULL) Decision.@Nullable Binding binding) {}
}
