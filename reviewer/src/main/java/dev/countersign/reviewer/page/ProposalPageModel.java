package dev.countersign.reviewer.page;

import dev.countersign.api.job.JobView;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.proposal.Cause;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Verification;
import dev.countersign.reviewer.decision.Eligibility;
import dev.countersign.reviewer.decision.LeaveOuts;
import dev.countersign.reviewer.diff.Diff;
import dev.countersign.reviewer.diff.Drift;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * All that the page shows of one proposal, masked for one reviewer.
 *
 * @param diff null while there is no effect, or once its preview has been cleared away
 * @param masked whether masks are in force for this reviewer
 * @param lostAnnotations annotated objects that have been dropped
 * @param frozen whether a freeze would hold its commit back
 * @param laterEdits for a refused undo, who changed the rows that are in its way
 * @param job set if the proposal is a job, whose diff is then that of its samples
 */
public record ProposalPageModel(
    Frame frame,
    Reviewer reviewer,
    Proposal proposal,
    String headline,
    @Nullable Diff diff,
    @Nullable Drift drift,
    boolean masked,
    List<String> lostAnnotations,
    boolean frozen,
    @Nullable UUID undoneBy,
    Map<Integer, LaterEdits.Editor> laterEdits,
    @Nullable JobView job) {

  /** Past this many rows, approving means typing their count. */
  public static final int ROWS_WITHOUT_TYPING = 100;

  public String path() {
    return frame.proposal(proposal.id());
  }

  public String row(Diff.Line line) {
    return path() + "/row?revision=" + proposal.revision() + "&ordinal=" + line.ordinal();
  }

  public String rows(Diff.Group group, int from) {
    return path()
        + "/rows?revision="
        + proposal.revision()
        + "&group="
        + group.number()
        + "&from="
        + from;
  }

  public boolean isCommitted() {
    return proposal.state() == State.COMMITTED;
  }

  public boolean isJobPastReview() {
    return job != null && (proposal.state() == State.APPROVED || proposal.state().isFinal());
  }

  /** The job of which this is a batch. */
  public @Nullable UUID batchOf() {
    return proposal.submission().job() instanceof JobRole.Batch batch ? batch.job() : null;
  }

  /** For a job, the bound that its approver agrees to. */
  public long rows() {
    if (job != null) {
      return job.bounds().maxRows();
    }
    return proposal.effect().map(EffectSummary::rows).orElse(0);
  }

  public String digest() {
    return proposal.effect().map(EffectSummary::digest).orElse("");
  }

  public @Nullable ReviewTerms terms() {
    return proposal.verification().map(Verification::review).orElse(null);
  }

  public @Nullable Instant expiresAt() {
    return proposal.verification().map(Verification::expiresAt).orElse(null);
  }

  public @Nullable Cause cause() {
    return proposal.verification().map(Verification::cause).orElse(proposal.cause());
  }

  public List<Decision> approvals() {
    ReviewTerms terms = terms();
    return terms == null ? List.of() : proposal.approvals(terms);
  }

  /** Why this reviewer cannot approve a proposal that awaits review, or null if they can. */
  public @Nullable String obstacle() {
    return Eligibility.whyNot(proposal, reviewer).orElse(null);
  }

  public boolean mayApprove() {
    return proposal.state() == State.AWAITING_REVIEW && obstacle() == null;
  }

  /** Leaving out the only row that the statements change would be declining. */
  public boolean mayLeaveOut(Diff.Line line) {
    return mayApprove() && ownRows() > 1 && LeaveOuts.obstacle(proposal, line.change()).isEmpty();
  }

  public boolean mayLeaveOutAny() {
    return diff != null
        && diff.sections().stream()
            .flatMap(section -> section.groups().stream())
            .flatMap(group -> group.lines().stream())
            .anyMatch(this::mayLeaveOut);
  }

  private int ownRows() {
    return proposal.effect().stream()
        .flatMap(effect -> effect.tables().stream())
        .filter(count -> !count.sideEffect())
        .mapToInt(EffectSummary.Count::rows)
        .sum();
  }

  public int leftOut() {
    return proposal.effect().map(EffectSummary::leftOut).orElse(0);
  }

  /**
   * Whether this revision was asked for without some rows, and leaves out no more than the last.
   */
  public boolean leaveOutFailed() {
    return cause() == Cause.ROWS_LEFT_OUT
        && terms() != null
        && proposal.verifications().stream()
            .filter(each -> each.revision() == proposal.revision() - 1)
            .map(Verification::effect)
            .anyMatch(earlier -> earlier != null && earlier.leftOut() == leftOut());
  }

  /**
   * Whether the statements match more rows than in an earlier dry run, or in an approved revision.
   */
  public boolean hasGrown() {
    return proposal.effect().filter(EffectSummary::growing).isPresent()
        || (drift != null
            && drift.added().stream()
                .anyMatch(change -> LeaveOuts.obstacle(proposal, change).isEmpty()));
  }

  public boolean updatesNumbers() {
    return diff != null
        && job == null
        && !proposal.submission().isUndo()
        && diff.sections().stream()
            .filter(section -> section.operation() == Operation.UPDATE)
            .anyMatch(
                section -> section.groups().stream().anyMatch(group -> !group.numeric().isEmpty()));
  }

  /** Differs whenever the page would, so that an open page can ask whether it is out of date. */
  public static String version(Proposal proposal) {
    return proposal.state().code() + "/" + proposal.revision() + "/" + proposal.decisions().size();
  }
}
