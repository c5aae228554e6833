package dev.countersign.reviewer.decision;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Verification;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/** Says whether one person may approve one proposal now, and if not, why. */
public final class Eligibility {
  private Eligibility() {}

  /** Whether this person has approved the present revision, under any of their tokens. */
  public static boolean hasApproved(Proposal proposal, Reviewer reviewer) {
    return proposal.decisions().stream()
        .filter(
            each ->
                each.revision() == proposal.revision()
                    && each.decision() == Decision.Choice.APPROVE)
        .anyMatch(each -> each.by().equalsIgnoreCase(reviewer.name()));
  }

  /** Why this person cannot approve a proposal that awaits review, in a sentence for the page. */
  public static Optional<String> whyNot(Proposal proposal, Reviewer reviewer) {
    if (hasApproved(proposal, reviewer)) {
      return Optional.of("You have approved this revision. It needs someone else's approval too.");
    }
    return proposal
        .verification()
        .map(Verification::review)
        .flatMap(terms -> obstacle(proposal, reviewer, terms))
        .map(Problem::message);
  }

  /** What keeps this person from approving, whatever the proposal's state. */
  private static Optional<Problem> obstacle(
      Proposal proposal, Reviewer reviewer, ReviewTerms terms) {
    if (proposal.isRunBy(reviewer.name())) {
      return Optional.of(
          Problem.of(
              Reason.SELF_APPROVAL,
              "This was proposed on your behalf, so you cannot approve it.",
              "Ask another reviewer."));
    }
    if (!terms.admits(reviewer.groups())) {
      return Optional.of(
          Problem.of(
              Reason.FORBIDDEN,
              "Only someone in " + terms.admittedGroups() + " can approve this proposal.",
              "Ask one of them."));
    }
    return Optional.empty();
  }

  static boolean isRepeat(Proposal proposal, Reviewer reviewer, String digest) {
    return !proposal.state().isFinal()
        && hasApproved(proposal, reviewer)
        && hasDigest(proposal, digest);
  }

  /** Returns the terms under which the approval counts, or throws the reason why it would not. */
  static ReviewTerms require(Proposal proposal, Reviewer reviewer, String digest, Instant now) {
    if (proposal.state() != State.AWAITING_REVIEW) {
      throw new Refusal(
          Reason.WRONG_STATE,
          "The proposal is "
              + proposal.state().code()
              + ", and only one that awaits review can be approved or narrowed.",
          "Read the proposal again to see where it stands.");
    }
    Verification verification = proposal.verification().orElseThrow();
    Instant expiresAt = verification.expiresAt();
    if (expiresAt != null && expiresAt.isBefore(now)) {
      throw new Refusal(
          Reason.WRONG_STATE, "The proposal has expired.", "The agent can propose it again.");
    }
    ReviewTerms terms = Objects.requireNonNull(verification.review(), "a review has terms");
    Optional<Problem> obstacle = obstacle(proposal, reviewer, terms);
    if (obstacle.isPresent()) {
      throw new Refusal(obstacle.get());
    }
    requireDigest(proposal, digest);
    return terms;
  }

  static void requireDigest(Proposal proposal, String digest) {
    if (!hasDigest(proposal, digest)) {
      throw new Refusal(
          Reason.STALE_DIGEST,
          "The effect that you read is not that of the present revision, "
              + proposal.revision()
              + ", so nothing was approved or declined.",
          "Read the changes again before you decide.");
    }
  }

  private static boolean hasDigest(Proposal proposal, String digest) {
    return proposal.effect().filter(effect -> effect.digest().equals(digest)).isPresent();
  }
}
