package dev.countersign.model.policy;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** What an agent's rules say about one effect. */
public sealed interface Ruling {
  /** The rule approves, provided that its budget, if it has one, can take {@code spend}. */
  record Approve(Rule rule, @Nullable Spend spend) implements Ruling {
    /** What holds instead if the budget has no room. */
    public Ruling overBudget() {
      return new Review(
          ReviewTerms.onePerson(
              rule.name(),
              "The rule "
                  + rule.name()
                  + " would approve this, but its budget has no room for it."));
    }
  }

  /** People decide. */
  record Review(ReviewTerms terms) implements Ruling {}

  /** The rule refuses. */
  record Deny(Rule rule) implements Ruling {
    public Problem problem() {
      return Problem.of(
          Reason.RULE_DENIED,
          "The rule "
              + rule.name()
              + " forbids this change, or a cascade or trigger that it sets off.",
          "Do not try it in other words: the rule judges the effect. Ask a person to make the change.");
    }
  }

  /** What an effect takes from a budget. */
  record Spend(Rule.Budget budget, long rows, BigDecimal amount) {
    /** Whether the budget can take this on top of what its window already holds. */
    public boolean fits(long spentRows, BigDecimal spentAmount) {
      Long maxRows = budget.rows();
      BigDecimal maxAmount = budget.max();
      return (maxRows == null || spentRows + rows <= maxRows)
          && (maxAmount == null || spentAmount.add(amount).compareTo(maxAmount) <= 0);
    }
  }
}
