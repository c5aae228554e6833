package dev.countersign.model.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What must hold for any rules and any effect. */
class RulesPropertyTest {
  private static final List<String> CONDITIONS =
      Arrays.asList(null, "new.amount <= 50", "new.amount > 50", "new.missing == 1");

  private final Random random = new Random(11);

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private Rule rule(int number) {
    Set<QualifiedName> named = Set.of(any(List.of(Samples.REFUND, Samples.HISTORY)));
    Rule.When when =
        new Rule.When(
            random.nextInt(3) == 0 ? named : null,
            random.nextInt(3) == 0 ? named : null,
            random.nextInt(3) == 0 ? Set.of(any(List.of(Operation.values()))) : null,
            null,
            null,
            random.nextInt(3) == 0 ? 1 + random.nextInt(3) : null,
            any(CONDITIONS));
    return new Rule(
        "rule " + number, when, any(List.of(Rule.Action.values())), 1, Set.of(), Set.of(), null);
  }

  private List<Change> changes() {
    return Stream.generate(
            () ->
                any(
                    List.of(
                        Samples.refund(any(List.of("5", "500", "NaN"))),
                        Samples.edit("note"),
                        Samples.history())))
        .limit(1 + random.nextInt(4))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static Ruling decide(List<Change> changes, Rule... rules) {
    return Rules.decide(
        Samples.agent(rules), Samples.effect(changes.toArray(Change[]::new)), Set::of);
  }

  @Test
  void theFirstRuleThatWouldDecideAloneDecidesInAnyOrderOfRows() {
    for (int round = 0; round < 2000; round++) {
      Rule[] rules = IntStream.range(0, 4).mapToObj(this::rule).toArray(Rule[]::new);
      List<Change> changes = changes();
      Optional<Ruling> first =
          Arrays.stream(rules)
              .map(rule -> decide(changes, rule))
              .filter(
                  ruling ->
                      !(ruling instanceof Ruling.Review review && review.terms().rule() == null))
              .findFirst();
      Collections.shuffle(changes, random);

      Ruling ruling = decide(changes, rules);
      if (first.isPresent()) {
        assertThat(ruling).isEqualTo(first.get());
      } else {
        assertThat(ruling).isInstanceOf(Ruling.Review.class);
      }
    }
  }

  @Test
  void moreRowsNeitherEarnAnApprovalNorEscapeADenialOfWhatTheyTouch() {
    int approvals = 0;
    int denials = 0;
    for (int round = 0; round < 5000; round++) {
      Rule rule = rule(0);
      List<Change> some = changes();
      List<Change> more = Stream.concat(some.stream(), changes().stream()).toList();
      Rule.When when = rule.when();
      if (when.touches() == null && decide(more, rule) instanceof Ruling.Approve) {
        approvals++;
        assertThat(decide(some, rule)).as(rule.toString()).isInstanceOf(Ruling.Approve.class);
      }
      if (when.touches() != null
          && when.tables() == null
          && when.maxRows() == null
          && decide(some, rule) instanceof Ruling.Deny) {
        denials++;
        assertThat(decide(more, rule)).as(rule.toString()).isInstanceOf(Ruling.Deny.class);
      }
    }
    assertThat(Math.min(approvals, denials)).isGreaterThan(50);
  }
}
