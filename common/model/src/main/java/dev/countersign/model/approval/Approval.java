package dev.countersign.model.approval;

import dev.countersign.model.effect.Effect;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.policy.Rule;
import dev.countersign.model.policy.Rules;
import dev.countersign.model.policy.Ruling;
import dev.countersign.model.proposal.Cause;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.ProposalOrigin;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a rule approves an effect, people must, or nobody may. The verifier asks about a
 * dry run, the executor about the run that it is about to commit, and {@code policy test} about
 * past effects under a draft.
 */
public final class Approval {
  /** A proposal that rules keep approving and the executor keeps sending back goes to a person. */
  private static final int MOST_RULE_REVISIONS = 3;

  private Approval() {}

  /**
   * The agent's rules, tightened for proposals that always need a person. A budget is shared with
   * other proposals, so the caller checks it, and takes {@link Ruling.Approve#overBudget} if it has
   * no room.
   */
  public static Ruling decide(
      Proposal proposal,
      AgentPolicy agent,
      Effect effect,
      boolean schemaChange,
      Rules.Inheritance inheritance,
      Rules.Forecast forecast) {
    JobRole job = proposal.submission().job();
    List<Rule> rules = job == null ? agent.rules() : JobApproval.rules(agent.rules(), job.bounds());
    Ruling ruling = Rules.decide(rules, effect, inheritance, forecast);
    Optional<String> needsPerson =
        schemaChange
            ? Optional.of("A person always reviews a schema change.")
            : ProposalOrigin.of(proposal).whyAPersonDecides();
    if (ruling instanceof Ruling.Review review && review.terms().rule() == null) {
      return needsPerson.map(why -> byOnePerson(null, why)).orElse(ruling);
    }
    if (ruling instanceof Ruling.Approve approve) {
      String rule = approve.rule().name();
      return needsPerson
          .or(() -> keepsLapsing(proposal, rule))
          .map(why -> byOnePerson(rule, why))
          .orElse(ruling);
    }
    return ruling;
  }

  private static Optional<String> keepsLapsing(Proposal proposal, String rule) {
    return proposal.cause() == Cause.RULE_LAPSED && proposal.revision() > MOST_RULE_REVISIONS
        ? Optional.of(
            "The rule "
                + rule
                + " approves the dry run, but the effect at commit has repeatedly been one that it does not.")
        : Optional.empty();
  }

  private static Ruling byOnePerson(@Nullable String rule, String why) {
    return new Ruling.Review(ReviewTerms.onePerson(rule, why));
  }
}
