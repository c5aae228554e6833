package dev.countersign.model.proposal;

import dev.countersign.model.Problem;
import dev.countersign.model.Reversibility;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.JobPlan;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.policy.ReviewTerms;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A proposal's records, as read at one moment.
 *
 * @param misses how many times in a row its digest missed although the data was unchanged
 * @param cause why it went back for its present revision
 * @param verifications one for each revision that has been verified, oldest first
 * @param waitingFor what holds it back for now, if anything
 */
public record Proposal(
    Submission submission,
    State state,
    int revision,
    int misses,
    @Nullable Cause cause,
    List<Verification> verifications,
    List<Decision> decisions,
    @Nullable Outcome outcome,
    @Nullable WaitingFor waitingFor) {

  /** A proposal that has only just been recorded. */
  public static Proposal received(Submission submission) {
    return new Proposal(submission, State.RECEIVED, 1, 0, null, List.of(), List.of(), null, null);
  }

  public UUID id() {
    return submission.id();
  }

  public Agent agent() {
    return submission.agent();
  }

  /** The verdict on the present revision, once there is one. */
  public Optional<Verification> verification() {
    return verifications.stream().filter(each -> each.revision() == revision).findFirst();
  }

  /** As committed, else as previewed for the present revision. */
  public Optional<EffectSummary> effect() {
    return Optional.ofNullable(outcome)
        .map(Outcome::effect)
        .or(() -> verification().map(Verification::effect));
  }

  public List<StatementResult> results() {
    return state == State.COMMITTED && outcome != null
        ? outcome.results()
        : verification().map(Verification::results).orElse(List.of());
  }

  public @Nullable Problem problem() {
    return outcome == null ? null : outcome.problem();
  }

  /** The people's approvals of the present revision's digest that count under {@code terms}. */
  public List<Decision> approvals(ReviewTerms terms) {
    Optional<String> digest = verification().map(Verification::effect).map(EffectSummary::digest);
    return decisions.stream()
        .filter(each -> each.revision() == revision && each.decision() == Decision.Choice.APPROVE)
        .filter(
            each -> !each.madeByRule() && digest.isPresent() && digest.get().equals(each.digest()))
        .filter(each -> terms.admits(each.groups()) && !isRunBy(each.by()))
        .toList();
  }

  /** The groups of each person whose approval counts. */
  public List<Set<String>> approverGroups(ReviewTerms terms) {
    return approvals(terms).stream().map(Decision::groups).toList();
  }

  /** Whether the agent works for this person, who therefore cannot approve it. */
  public boolean isRunBy(String person) {
    return person.equalsIgnoreCase(agent().onBehalfOf());
  }

  /** To anyone else it does not exist. */
  public boolean isVisibleTo(Caller caller) {
    Agent owner = agent();
    if (caller instanceof Reviewer reviewer) {
      return reviewer.allTenants() || Objects.equals(reviewer.tenant(), owner.tenant());
    }
    Agent agent = (Agent) caller;
    return agent.name().equals(owner.name())
        && Objects.equals(agent.tenant(), owner.tenant())
        && Objects.equals(agent.workspace(), owner.workspace());
  }

  /** What the rehearsal of its undo showed. There is one only if people were asked. */
  public Optional<Reversibility> reversible() {
    return verification().map(Verification::review).map(ReviewTerms::reversible);
  }

  /** What the verifier planned, if this is a job that has passed it. */
  public Optional<JobPlan> jobPlan() {
    return verification().map(Verification::effect).map(EffectSummary::job);
  }
}
