package dev.countersign.model.policy;

import static dev.countersign.model.policy.Samples.HISTORY;
import static dev.countersign.model.policy.Samples.REFUND;
import static dev.countersign.model.policy.Samples.agent;
import static dev.countersign.model.policy.Samples.edit;
import static dev.countersign.model.policy.Samples.effect;
import static dev.countersign.model.policy.Samples.history;
import static dev.countersign.model.policy.Samples.refund;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reversibility.Verdict;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.policy.Rule.Action;
import dev.countersign.model.policy.Rule.When;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RulesTest {
  private static final When ALWAYS = new When(null, null, null, null, null, null, null);
  private static final Rule APPROVE_ALL = rule(Action.APPROVE, ALWAYS);

  @Test
  void conditionsMustHoldForEveryRowWithSideEffects() {
    Rule small =
        rule(
            Action.APPROVE,
            new When(
                Set.of(REFUND), null, Set.of(Operation.INSERT), null, null, 2, "new.amount <= 50"));

    assertThat(decide(List.of(small), refund("50"), refund("9"))).isEqualTo("approve");
    assertThat(decide(List.of(small), refund("9"), refund("50.01"))).isEqualTo("review");
    assertThat(decide(List.of(small), refund("9"), history())).isEqualTo("review");
    assertThat(decide(List.of(small), edit("amount"))).isEqualTo("review");
    assertThat(decide(List.of(small), refund("1"), refund("1"), refund("1"))).isEqualTo("review");
  }

  @Test
  void touchesNeedsOneRowThatMeetsTheRest() {
    List<Rule> rules =
        List.of(
            rule(
                Action.DENY,
                new When(null, Set.of(HISTORY), Set.of(Operation.DELETE), null, null, null, null)),
            APPROVE_ALL);
    List<Rule> onRefunds =
        List.of(
            rule(
                Action.DENY,
                new When(null, Set.of(REFUND), Set.of(Operation.DELETE), null, null, null, null)),
            APPROVE_ALL);

    assertThat(decide(rules, refund("1"), history())).isEqualTo("deny");
    assertThat(decide(rules, refund("1"))).isEqualTo("approve");
    assertThat(decide(onRefunds, refund("1"), history())).isEqualTo("approve");
  }

  @Test
  void anotherColumnEscapesNoGuardAndRidesOnNoApproval() {
    Rule guard =
        rule(Action.DENY, new When(null, Set.of(REFUND), null, Set.of("amount"), null, null, null));
    Rule notes =
        rule(
            Action.APPROVE, new When(Set.of(REFUND), null, null, Set.of("note"), null, null, null));

    assertThat(decide(List.of(guard, APPROVE_ALL), edit("amount", "note"))).isEqualTo("deny");
    assertThat(decide(List.of(guard, notes), edit("note"))).isEqualTo("approve");
    assertThat(decide(List.of(notes), edit("amount", "note"))).isEqualTo("review");
  }

  @Test
  void theUndoIsRehearsedOnlyForARuleThatOtherwiseMatches() {
    When exact = new When(Set.of(REFUND), null, null, null, null, null, null, Verdict.EXACT);
    AgentPolicy agent = agent(rule(Action.APPROVE, exact));

    for (Verdict found : Verdict.values()) {
      Ruling ruling =
          Rules.decide(agent.rules(), effect(refund("1")), Set::of, () -> Optional.of(found));
      assertThat(ruling instanceof Ruling.Approve).isEqualTo(found == Verdict.EXACT);
    }
    assertThat(decide(List.of(rule(Action.APPROVE, exact)), refund("1"))).isEqualTo("review");
    assertThat(decide(List.of(rule(Action.DENY, exact), APPROVE_ALL), refund("1")))
        .isEqualTo("deny");
    assertThat(
            Rules.decide(agent.rules(), effect(history()), Set::of, () -> fail("it was rehearsed")))
        .isInstanceOf(Ruling.Review.class);
  }

  @Test
  void whatCannotBeEvaluatedNeverApprovesAndNeverSkipsAGuard() {
    When large = new When(null, null, null, null, null, null, "new.amount > 50");
    When anyLarge = new When(null, Set.of(REFUND), null, null, null, null, "new.amount > 50");

    for (String odd : new String[] {"NaN", null}) {
      assertThat(decide(List.of(rule(Action.APPROVE, large)), refund(odd))).isEqualTo("review");
      assertThat(decide(List.of(rule(Action.DENY, large), APPROVE_ALL), refund(odd)))
          .isEqualTo("deny");
      assertThat(
              decide(List.of(rule(Action.REVIEW, anyLarge), APPROVE_ALL), refund("1"), refund(odd)))
          .isEqualTo("review");
    }
  }

  @Test
  void anEffectWithoutRowsIsNeverApproved() {
    Rule onRefunds =
        rule(Action.DENY, new When(Set.of(REFUND), null, null, null, null, null, null));

    assertThat(decide(List.of(onRefunds, APPROVE_ALL))).isEqualTo("review");
    assertThat(decide(List.of(rule(Action.DENY, ALWAYS)))).isEqualTo("deny");
  }

  @Test
  void aReviewRuleSaysWhoMustApproveAndWhy() {
    Rule big =
        new Rule(
            "big",
            new When(null, null, null, null, 2, null, null),
            Action.REVIEW,
            2,
            Set.of("dba"),
            Set.of(),
            null);

    assertThat(Rules.decide(agent(big, APPROVE_ALL), effect(refund("1"), refund("2")), Set::of))
        .isEqualTo(
            new Ruling.Review(
                new ReviewTerms(
                    "big",
                    2,
                    Set.of("dba"),
                    Set.of(),
                    "The rule big asks for 2 people's approval, from dba.")));
    assertThat(decide(List.of(big, APPROVE_ALL), refund("1"))).isEqualTo("approve");
  }

  @Test
  void aBudgetAddsExactlyAndWithoutSign() {
    Rule.Budget budget = new Rule.Budget(null, "new.amount", BigDecimal.TEN, Duration.ofHours(1));
    Rule rule = new Rule("r", ALWAYS, Action.APPROVE, 1, Set.of(), Set.of(), budget);

    assertThat(Rules.decide(agent(rule), effect(refund("0.1"), refund("-0.2"), history()), Set::of))
        .isEqualTo(new Ruling.Approve(rule, new Ruling.Spend(budget, 3, new BigDecimal("0.3"))));
    assertThat(decide(List.of(rule, APPROVE_ALL), refund("1"), refund("NaN"))).isEqualTo("review");
    assertThat(decide(List.of(rule, APPROVE_ALL), refund(null))).isEqualTo("review");
    assertThat(decide(List.of(rule, APPROVE_ALL), history())).isEqualTo("review");
  }

  @Test
  void findsEveryNameThatIsGone() {
    QualifiedName gone = QualifiedName.parse("public.gone");
    Rule rule =
        new Rule(
            "r",
            new When(
                Set.of(REFUND, gone),
                null,
                null,
                Set.of("note", "a"),
                null,
                null,
                "new.amount > old.b"),
            Action.APPROVE,
            1,
            Set.of(),
            Set.of(),
            new Rule.Budget(null, "new.c", BigDecimal.ONE, Duration.ofHours(1)));
    Tenancy tenancy =
        new Tenancy(
            "app",
            Tenancy.Reach.AGENTS,
            Tenancy.Bypass.NONE,
            List.of(new Tenancy.Table(HISTORY, "what", "d")));

    assertThat(
            PolicyNames.stale(
                agent(rule),
                new Policy(Map.of(), tenancy, "UTC", Set.of(), List.of()),
                name ->
                    Optional.ofNullable(Samples.SHAPES.get(name))
                        .map(shape -> new PolicyNames.Found(shape, false, name))))
        .containsExactly(
            "The rule r of bot names public.gone, which does not exist.",
            "The rule r of bot names the column a, which does not exist in public.refund.",
            "The rule r of bot names the column b, which does not exist in public.refund.",
            "The rule r of bot names the column c, which does not exist in public.refund.",
            "tenancy names the column d, which does not exist in public.history.");
  }

  @Test
  void aViewOrAPartitionIsStaleInARuleAndInTenancy() {
    Rule rule = rule(Action.DENY, new When(null, Set.of(REFUND), null, null, null, null, null));
    Tenancy tenancy =
        new Tenancy(
            "app",
            Tenancy.Reach.AGENTS,
            Tenancy.Bypass.NONE,
            List.of(new Tenancy.Table(HISTORY, "what", null)));

    assertThat(
            PolicyNames.stale(
                agent(rule),
                new Policy(Map.of(), tenancy, "UTC", Set.of(), List.of()),
                name ->
                    Optional.of(
                        new PolicyNames.Found(
                            Samples.SHAPES.get(name), name.equals(REFUND), REFUND))))
        .satisfiesExactly(
            view -> assertThat(view).startsWith("The rule deny of bot names public.refund, a view"),
            partition ->
                assertThat(partition).startsWith("tenancy names public.history, a partition"));
  }

  private static Rule rule(Action action, When when) {
    return new Rule(action.code(), when, action, 1, Set.of(), Set.of(), null);
  }

  private static String decide(List<Rule> rules, Change... changes) {
    return Rules.decide(agent(rules.toArray(Rule[]::new)), effect(changes), Set::of)
        .getClass()
        .getSimpleName()
        .toLowerCase();
  }
}
