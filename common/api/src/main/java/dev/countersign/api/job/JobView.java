package dev.countersign.api.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.countersign.api.ProposalView;
import dev.countersign.model.Problem;
import dev.countersign.model.effect.JobShape;
import dev.countersign.model.job.JobBounds;
import dev.countersign.model.job.JobProgress;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.proposal.JobState;
import dev.countersign.model.proposal.WaitingFor;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A job as one caller may see it. Its id is also that of a proposal, whose changes are the
 * samples'.
 *
 * @param shape what its batches may change; for reviewers alone, since it can name hidden tables
 * @param rows what its batches have changed so far, side effects included
 * @param progress from 0 to 1
 * @param heldBy the batch that waits for a person
 * @param undoes the job that this one reverses
 */
public record JobView(
    UUID id,
    JobState state,
    String headline,
    String reviewUrl,
    String agent,
    @Nullable String intent,
    List<ProposalView.StatementView> statements,
    JobBounds bounds,
    @Nullable String digest,
    @Nullable Long estimatedRows,
    @Nullable Long estimatedSeconds,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<JobShape.Write> shape,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ReviewTerms review,
    List<ProposalView.DecisionView> decisions,
    long rows,
    double progress,
    @Nullable Long secondsLeft,
    @Nullable UUID heldBy,
    JobProgress.@Nullable SlowedBy slowedBy,
    @Nullable WaitingFor waitingFor,
    @Nullable Problem problem,
    @Nullable UUID undoes) {}
