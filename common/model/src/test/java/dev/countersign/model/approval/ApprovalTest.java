package dev.countersign.model.approval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Scope;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.policy.Rule;
import dev.countersign.model.policy.Ruling;
import dev.countersign.model.policy.Samples;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Submission;
import dev.countersign.model.proposal.UndoOptions;
import dev.countersign.model.proposal.Verification;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ApprovalTest {
  private static final UUID ID = new UUID(1, 1);
  private static final String DIGEST = "d1";
  private static final Effect EFFECT = Samples.effect(Samples.refund("5"));
  private static final Rule APPROVES = rule("small", Rule.Action.APPROVE, 1);
  private static final Rule DENIES = rule("never", Rule.Action.DENY, 1);
  private static final Rule TWO_DBAS = rule("big", Rule.Action.REVIEW, 2, "dba");
  private static final ReviewTerms ONE_PERSON = ReviewTerms.onePerson(null, "");

  private static Rule rule(String name, Rule.Action action, int approvals, String... groups) {
    return new Rule(
        name,
        new Rule.When(null, null, null, null, null, null, null),
        action,
        approvals,
        Set.of(groups),
        Set.of(),
        null);
  }

  private static Proposal proposal(boolean undo, ReviewTerms asked, Decision... decisions) {
    Agent agent = new Agent("bot", "k", null, null, List.of(), "Owner", Scope.ALL);
    Submission submission =
        new Submission(
            ID,
            Instant.EPOCH,
            agent,
            List.of(),
            null,
            null,
            undo ? List.of(ID) : List.of(),
            null,
            UndoOptions.DEFAULT,
            null);
    Verification verification =
        new Verification(
            ID,
            1,
            Instant.EPOCH,
            asked == null ? State.APPROVED : State.AWAITING_REVIEW,
            1,
            null,
            EffectSummary.of(EFFECT, DIGEST, table -> true),
            asked,
            List.of(),
            null,
            null);
    return new Proposal(
        submission,
        State.APPROVED,
        1,
        0,
        null,
        List.of(verification),
        List.of(decisions),
        null,
        null);
  }

  private static Decision approval(
      String by, int revision, String digest, Decision.Binding binding, String... groups) {
    return new Decision(
        ID,
        revision,
        Instant.EPOCH,
        by,
        Decision.Choice.APPROVE,
        digest,
        binding,
        null,
        Set.of(groups),
        "key of " + by);
  }

  private static Ruling decide(Proposal proposal, boolean schemaChange, Rule... rules) {
    return Approval.decide(
        proposal, Samples.agent(rules), EFFECT, schemaChange, Set::of, Optional::empty);
  }

  @Test
  void aRuleApprovesOnlyAnAgentsOwnRowChanges() {
    assertThat(decide(proposal(false, null), false, APPROVES)).isInstanceOf(Ruling.Approve.class);
    assertThat(decide(proposal(true, null), false, APPROVES))
        .isEqualTo(
            new Ruling.Review(ReviewTerms.onePerson("small", "A person always reviews an undo.")));
    assertThat(decide(proposal(false, null), true, APPROVES)).isInstanceOf(Ruling.Review.class);
  }

  @Test
  void denialsAndRequiredApproversHoldForEveryOrigin() {
    for (boolean undo : new boolean[] {false, true}) {
      assertThat(decide(proposal(undo, null), false, DENIES)).isEqualTo(new Ruling.Deny(DENIES));
      assertThat(
              ((Ruling.Review) decide(proposal(undo, null), !undo, TWO_DBAS)).terms().approvals())
          .isEqualTo(2);
    }
  }

  @Test
  void aRulesApprovalHoldsOnlyWhileThatRuleDecides() {
    Proposal proposal =
        proposal(false, null, Decision.ofRule(ID, 1, Instant.EPOCH, "small", DIGEST));
    Authority authority = Authority.of(proposal).orElseThrow();

    assertThat(authority.satisfies(decide(proposal, false, APPROVES))).isTrue();
    assertThat(authority.satisfies(decide(proposal, false, rule("other", Rule.Action.APPROVE, 1))))
        .isFalse();
    assertThat(authority.satisfies(decide(proposal, false, TWO_DBAS, APPROVES))).isFalse();
    assertThat(Authority.of(proposal(false, null))).isEmpty();
  }

  @Test
  void aLooserBindingNeedsEveryApprover() {
    Decision loose = approval("ana", 1, DIGEST, Decision.Binding.SAME_ROWS);
    Decision exact = approval("ben", 1, DIGEST, Decision.Binding.EXACT);

    assertThat(new Authority.ByPeople(ONE_PERSON, List.of(loose)).binding())
        .isEqualTo(Decision.Binding.SAME_ROWS);
    assertThat(new Authority.ByPeople(ONE_PERSON, List.of(loose, exact)).binding())
        .isEqualTo(Decision.Binding.EXACT);
  }

  @Test
  void onlyStandingApprovalsOfThisDigestByEligiblePeopleCount() {
    Random random = new Random(7);
    for (int round = 0; round < 2000; round++) {
      List<Decision> decisions = new ArrayList<>();
      Set<String> revoked = new HashSet<>();
      int sound = 0;
      for (int person = random.nextInt(5); person > 0; person--) {
        int flaw = random.nextInt(9);
        String name = flaw == 0 ? "owner" : "person " + person;
        decisions.add(
            approval(
                name,
                flaw == 1 ? 2 : 1,
                flaw == 2 ? "other" : DIGEST,
                Decision.Binding.EXACT,
                flaw == 3 ? "sales" : "dba"));
        if (flaw == 4) {
          revoked.add("key of " + name);
        }
        sound += flaw > 4 ? 1 : 0;
      }
      Proposal proposal = proposal(false, ONE_PERSON, decisions.toArray(Decision[]::new));
      Authority people =
          ((Authority.ByPeople) Authority.of(proposal).orElseThrow()).without(revoked);

      assertThat(people.satisfies(decide(proposal, false, TWO_DBAS)))
          .as(decisions.toString())
          .isEqualTo(sound >= 2);
      assertThat(people.satisfies(decide(proposal, false, DENIES))).isFalse();
    }
  }
}
