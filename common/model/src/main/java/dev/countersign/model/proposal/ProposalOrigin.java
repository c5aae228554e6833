package dev.countersign.model.proposal;

import dev.countersign.model.job.JobRole;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where the statements of a proposal's present revision come from. */
public sealed interface ProposalOrigin {
  /** Whether freezing the agent or revoking its token stops the commit. */
  boolean fallsWithAgent();

  /** A sentence for the reviewer, if no rule may approve such a proposal. */
  Optional<String> whyAPersonDecides();

  /** The agent's own SQL, as it was sent. */
  record AgentSql() implements ProposalOrigin {
    @Override
    public boolean fallsWithAgent() {
      return true;
    }

    @Override
    public Optional<String> whyAPersonDecides() {
      return Optional.empty();
    }
  }

  /**
   * Statements that Countersign writes to reverse committed proposals.
   *
   * @param requestedBy the reviewer who asked for it, if the agent did not
   */
  record Undo(@Nullable String requestedBy) implements ProposalOrigin {
    /** A reviewer must be able to undo the work of an agent that has been stopped. */
    @Override
    public boolean fallsWithAgent() {
      return requestedBy == null;
    }

    @Override
    public Optional<String> whyAPersonDecides() {
      return Optional.of("A person always reviews an undo.");
    }
  }

  /** The agent's own SQL, less the rows that a reviewer has left out. */
  record Narrowed() implements ProposalOrigin {
    @Override
    public boolean fallsWithAgent() {
      return true;
    }

    @Override
    public Optional<String> whyAPersonDecides() {
      return Optional.of("A person reviews a proposal from which rows were left out.");
    }
  }

  /**
   * A job, or a batch of one. A batch comes before people only if its job's approval does not cover
   * it.
   */
  record Job(JobRole role, boolean fallsWithAgent) implements ProposalOrigin {
    @Override
    public Optional<String> whyAPersonDecides() {
      return Optional.of(
          role instanceof JobRole.Batch batch && batch.held() != null
              ? batch.held()
              : "A person always reviews a job.");
    }
  }

  static ProposalOrigin of(Proposal proposal) {
    if (proposal.decisions().stream()
        .anyMatch(each -> each.decision() == Decision.Choice.LEAVE_OUT)) {
      return new Narrowed();
    }
    Submission submission = proposal.submission();
    if (submission.job() != null) {
      return new Job(submission.job(), submission.requestedBy() == null);
    }
    return submission.isUndo() ? new Undo(submission.requestedBy()) : new AgentSql();
  }
}
