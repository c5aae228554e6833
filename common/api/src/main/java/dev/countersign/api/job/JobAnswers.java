package dev.countersign.api.job;

import dev.countersign.api.ProposalAnswers;
import dev.countersign.api.ProposalView;
import dev.countersign.api.Wait;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.JobPlan;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.job.JobProgress;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.proposal.JobState;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.identity.Permissions;
import dev.countersign.store.Database;
import dev.countersign.store.records.Jobs;
import dev.countersign.store.records.Proposals;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Finds a caller's job, waits for it to move, and answers with what that caller may see. */
public final class JobAnswers {
  /** No notice tells of a pause, so a caller who waits looks again this often. */
  private static final Duration LOOK_EVERY = Duration.ofMillis(500);

  private final Database database;
  private final ProposalAnswers proposals;

  public JobAnswers(Database database, ProposalAnswers proposals) {
    this.database = database;
    this.proposals = proposals;
  }

  /** The caller's job with this id or unique prefix; otherwise {@code not_found}. */
  public Proposal find(Caller caller, String id) throws SQLException {
    Permissions.requireAnyScope(caller);
    Proposal found = proposals.find(caller, id);
    if (!found.submission().isJob()) {
      throw new Refusal(
          Reason.NOT_FOUND,
          "That is a proposal, and not a job.",
          "Read it at /v1/proposals/" + found.id() + ".");
    }
    return found;
  }

  public void answer(
      AsyncResponse response, Caller caller, Proposal job, Wait wait, Response.Status status) {
    await(caller, job, wait)
        .whenComplete(
            (view, failure) -> {
              if (failure != null) {
                response.resume(failure);
              } else {
                response.resume(
                    Response.status(status)
                        .type(MediaType.APPLICATION_JSON_TYPE)
                        .entity(view)
                        .build());
              }
            });
  }

  /** The job once it has ended or needs a person, or as it stands when the time is up. */
  public CompletableFuture<JobView> await(Caller caller, Proposal job, Wait wait) {
    return await(caller, job, wait, System.nanoTime() + wait.time().toNanos());
  }

  private CompletableFuture<JobView> await(Caller caller, Proposal job, Wait wait, long deadline) {
    JobView view;
    try {
      view = view(caller, job);
    } catch (SQLException e) {
      return CompletableFuture.failedFuture(e);
    }
    if (job.state().isFinal()
        || (view.state().needsAPerson() && !wait.untilFinal())
        || deadline - System.nanoTime() <= 0) {
      return CompletableFuture.completedFuture(view);
    }
    CompletableFuture<Proposal> later = proposals.waiters().await(job, wait::isOver, LOOK_EVERY);
    // A wait that ends at once means that the server is stopping.
    return later.isDone() && later.join() == job
        ? CompletableFuture.completedFuture(view)
        : later.thenComposeAsync(
            moved -> await(caller, moved, wait, deadline), proposals.answering());
  }

  public JobView view(Caller caller, Proposal job) throws SQLException {
    Proposal masked = proposals.views().mask(job, caller);
    ProposalView shown = proposals.views().of(job, caller);
    JobRole.Whole whole = (JobRole.Whole) Objects.requireNonNull(masked.submission().job());
    Optional<JobPlan> plan = job.jobPlan();
    Optional<JobProgress> progress =
        database.call(connection -> Jobs.progress(connection, job.id()));
    UUID heldId = progress.map(JobProgress::heldBy).orElse(null);
    Optional<Proposal> held =
        heldId == null
            ? Optional.empty()
            : database.call(connection -> Proposals.find(connection, heldId));
    // The executor counts a held batch a moment after it has committed.
    Optional<Proposal> committed = held.filter(batch -> batch.state() == State.COMMITTED);
    JobState state =
        JobState.of(
            job.state(),
            progress
                .filter(
                    each ->
                        each.pausedBy() != null
                            || held.filter(batch -> committed.isEmpty() && batch.problem() == null)
                                .isPresent())
                .isPresent());
    Optional<JobProgress> open = progress.filter(any -> job.state() == State.APPROVED);
    return new JobView(
        job.id(),
        state,
        shown.headline(),
        shown.reviewUrl(),
        shown.agent(),
        shown.intent(),
        shown.statements(),
        whole.bounds(),
        job.effect().map(EffectSummary::digest).orElse(null),
        plan.map(JobPlan::estimatedRows).orElse(null),
        plan.map(JobPlan::estimatedSeconds).orElse(null),
        plan.filter(any -> caller instanceof Reviewer)
            .map(each -> each.shape().writes())
            .orElse(null),
        shown.review(),
        shown.decisions(),
        progress.map(JobProgress::rows).orElse(0L)
            + committed.flatMap(Proposal::effect).map(EffectSummary::rows).orElse(0),
        state == JobState.COMPLETED
            ? 1
            : progress.map(each -> each.fractionOf(plan.orElseThrow())).orElse(0.0),
        open.map(each -> each.secondsLeft(plan.orElseThrow())).orElse(null),
        held.filter(batch -> !batch.state().isFinal()).map(Proposal::id).orElse(null),
        open.map(JobProgress::slowedBy).orElse(null),
        job.waitingFor(),
        shown.problem(),
        whole.undoes());
  }
}
