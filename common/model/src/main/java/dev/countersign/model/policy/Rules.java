package dev.countersign.model.policy;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reversibility;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Applies an agent's rules to a measured effect. The first rule that matches decides. A condition
 * that cannot be evaluated never approves, and never skips a deny or review rule.
 */
public final class Rules {
  /** Tells which tables a rule must name to guard a table's rows. */
  @FunctionalInterface
  public interface Inheritance {
    /** The table itself, and those that it inherits from at every depth. */
    Set<QualifiedName> lineOf(QualifiedName table);
  }

  /** Tells whether an effect can be undone. It is asked only if a rule's other conditions hold. */
  @FunctionalInterface
  public interface Forecast {
    /** Empty if that is not known. */
    Optional<Reversibility.Verdict> verdict();
  }

  private Rules() {}

  /** Decides without knowing whether the effect can be undone. */
  public static Ruling decide(AgentPolicy agent, Effect effect, Inheritance inheritance) {
    return decide(agent.rules(), effect, inheritance, Optional::empty);
  }

  public static Ruling decide(
      List<Rule> rules, Effect effect, Inheritance inheritance, Forecast forecast) {
    String doubted = null;
    for (Rule rule : rules) {
      Truth match = matches(rule, effect, inheritance);
      Reversibility.Verdict wanted = rule.when().reversible();
      if (match != Truth.FALSE && wanted != null) {
        Truth reversible =
            forecast.verdict().map(found -> Truth.of(found == wanted)).orElse(Truth.UNKNOWN);
        match = reversible == Truth.TRUE ? match : reversible;
      }
      if (match == Truth.FALSE) {
        continue;
      }
      Ruling ruling =
          switch (rule.then()) {
            case DENY -> new Ruling.Deny(rule);
            case REVIEW -> review(rule, match);
            case APPROVE -> match == Truth.TRUE && effect.rows() > 0 ? approve(rule, effect) : null;
          };
      if (ruling != null) {
        return ruling;
      }
      if (match == Truth.UNKNOWN && doubted == null) {
        doubted = rule.name();
      }
    }
    String why;
    if (doubted != null) {
      why =
          "The rule "
              + doubted
              + " could not approve it: its condition cannot be evaluated on these rows.";
    } else if (rules.isEmpty()) {
      why = "This agent has no rules, so a person reviews each of its changes.";
    } else {
      why = "None of this agent's rules covers the change.";
    }
    return new Ruling.Review(ReviewTerms.onePerson(null, why));
  }

  /**
   * Throws {@link IllegalArgumentException}, with a message for the operator, for a faulty rule.
   */
  public static void validate(Rule rule) {
    Rule.When when = rule.when();
    if (when.minRows() != null && when.maxRows() != null && when.minRows() > when.maxRows()) {
      throw new IllegalArgumentException("min_rows is above max_rows, so the rule can never match");
    }
    if (rule.then() != Rule.Action.REVIEW
        && (rule.approvals() != 1
            || !rule.fromGroups().isEmpty()
            || !rule.oneFromEach().isEmpty())) {
      throw new IllegalArgumentException(
          "approvals, from_groups and one_from_each need `then: review`");
    }
    if (rule.approvals() < 1) {
      throw new IllegalArgumentException("approvals must be at least 1");
    }
    if (when.everyRow() != null) {
      Condition.of(when.everyRow());
    }
    Rule.Budget budget = rule.budget();
    if (budget == null) {
      return;
    }
    if (rule.then() != Rule.Action.APPROVE) {
      throw new IllegalArgumentException("a budget needs `then: approve`");
    }
    if ((budget.sum() == null) != (budget.max() == null)
        || (budget.rows() == null && budget.sum() == null)) {
      throw new IllegalArgumentException("a budget needs rows, or sum with max, or both");
    }
    if (budget.sum() != null) {
      BudgetSum.parse(budget.sum());
    }
  }

  /**
   * Whether deciding by this rule takes more of an effect than its tables, operations and counts.
   */
  public static boolean readsRows(Rule rule) {
    return rule.when().columns() != null
        || rule.when().everyRow() != null
        || (rule.budget() != null && rule.budget().sum() != null);
  }

  /** Whether the effect is known to meet all of an approve rule's conditions. */
  public static boolean fits(Rule approveRule, Effect effect) {
    return matches(approveRule, effect, Set::of) == Truth.TRUE;
  }

  /** Whether the effect's tables, operations and counts leave the rule a chance of matching. */
  public static boolean couldMatch(Rule rule, Effect effect, Inheritance inheritance) {
    Rule.When when = rule.when();
    Rule.When counted =
        new Rule.When(
            when.tables(),
            when.touches(),
            when.operations(),
            null,
            when.minRows(),
            when.maxRows(),
            null);
    return matches(
            new Rule(
                rule.name(),
                counted,
                rule.then(),
                rule.approvals(),
                rule.fromGroups(),
                rule.oneFromEach(),
                null),
            effect,
            inheritance)
        == Truth.TRUE;
  }

  private static Ruling review(Rule rule, Truth match) {
    int approvals = Math.max(rule.approvals(), rule.oneFromEach().size());
    String people = approvals == 1 ? "a person's approval" : approvals + " people's approval";
    String each =
        rule.oneFromEach().isEmpty()
            ? ""
            : ", with one from each of " + String.join(" and ", new TreeSet<>(rule.oneFromEach()));
    String groups =
        rule.fromGroups().isEmpty()
            ? ""
            : ", from " + String.join(" or ", rule.fromGroups().stream().sorted().toList());
    String doubt =
        match == Truth.UNKNOWN
            ? " It applies because its condition cannot be evaluated on these rows."
            : "";
    return new Ruling.Review(
        new ReviewTerms(
            rule.name(),
            approvals,
            rule.fromGroups(),
            rule.oneFromEach(),
            "The rule " + rule.name() + " asks for " + people + groups + each + "." + doubt));
  }

  private static Ruling approve(Rule rule, Effect effect) {
    Rule.Budget budget = rule.budget();
    if (budget == null) {
      return new Ruling.Approve(rule, null);
    }
    Optional<BigDecimal> amount =
        budget.sum() == null
            ? Optional.of(BigDecimal.ZERO)
            : BudgetSum.parse(budget.sum()).over(effect);
    if (amount.isEmpty()) {
      return new Ruling.Review(
          ReviewTerms.onePerson(
              rule.name(),
              "The rule "
                  + rule.name()
                  + " has a budget on "
                  + budget.sum()
                  + ", which is not a number in every row."));
    }
    return new Ruling.Approve(rule, new Ruling.Spend(budget, effect.rows(), amount.get()));
  }

  private static Truth matches(Rule rule, Effect effect, Inheritance inheritance) {
    Rule.When when = rule.when();
    if ((when.minRows() != null && effect.rows() < when.minRows())
        || (when.maxRows() != null && effect.rows() > when.maxRows())) {
      return Truth.FALSE;
    }
    Set<QualifiedName> touches = when.touches();
    boolean asksOfRows =
        when.tables() != null
            || when.operations() != null
            || when.columns() != null
            || when.everyRow() != null;
    if (effect.rows() == 0 && asksOfRows) {
      return Truth.FALSE;
    }
    Predicate<QualifiedName> inTables = among(when.tables(), rule, inheritance);
    Predicate<QualifiedName> touched = among(touches, rule, inheritance);
    if (!effect.changes().stream().map(Change::table).allMatch(inTables)) {
      return Truth.FALSE;
    }
    Truth decisive = Truth.of(touches != null);
    Truth result = Truth.of(touches == null);
    Function<Change, Truth> everyRow = everyRow(when.everyRow(), effect);
    for (Change change : effect.changes()) {
      Truth row = touched.test(change.table()) ? holds(rule, change, everyRow) : Truth.FALSE;
      if (row == decisive) {
        return row;
      }
      if (row == Truth.UNKNOWN) {
        result = row;
      }
    }
    return result;
  }

  /** A child's rows are guarded as its parent's are, but are approved only under its own name. */
  private static Predicate<QualifiedName> among(
      @Nullable Set<QualifiedName> named, Rule rule, Inheritance inheritance) {
    if (named == null || rule.then() == Rule.Action.APPROVE) {
      return table -> within(named, table);
    }
    Map<QualifiedName, Boolean> known = new HashMap<>();
    return table ->
        known.computeIfAbsent(
            table, each -> !Collections.disjoint(named, inheritance.lineOf(each)));
  }

  private static Truth holds(Rule rule, Change change, Function<Change, Truth> everyRow) {
    Rule.When when = rule.when();
    if (!within(when.operations(), change.operation()) || !columnsHold(rule, change)) {
      return Truth.FALSE;
    }
    return everyRow.apply(change);
  }

  /**
   * Throws {@link IllegalArgumentException}, with a message for its author, for a faulty condition.
   */
  public static void validateCondition(String everyRow) {
    Condition.of(everyRow);
  }

  /** The columns that a condition reads. Empty if it can choose them as it runs. */
  public static Optional<Set<String>> columnsRead(String everyRow) {
    Condition condition = Condition.of(everyRow);
    return condition.usesWholeRow() ? Optional.empty() : Optional.of(condition.columns());
  }

  /** Whether each of the chosen changes is known to meet the condition, if there is one. */
  public static boolean allMeet(
      @Nullable String condition, Effect effect, Predicate<Change> chosen) {
    return effect.changes().stream()
        .filter(chosen)
        .map(everyRow(condition, effect))
        .allMatch(Truth.TRUE::equals);
  }

  /** One cost limit covers all the rows of the effect. */
  private static Function<Change, Truth> everyRow(@Nullable String text, Effect effect) {
    if (text == null) {
      return change -> Truth.TRUE;
    }
    Condition condition = Condition.of(text);
    CostLimit cost = new CostLimit();
    return change -> condition.test(change, effect.shape(change.table()), cost);
  }

  /** A rule that guards a column must not be escaped by changing another column beside it. */
  private static boolean columnsHold(Rule rule, Change change) {
    Set<String> columns = rule.when().columns();
    if (columns == null) {
      return true;
    }
    return rule.when().touches() != null && rule.then() != Rule.Action.APPROVE
        ? !Collections.disjoint(columns, change.changed())
        : columns.containsAll(change.changed());
  }

  private static <T> boolean within(@Nullable Set<T> allowed, T value) {
    return allowed == null || allowed.contains(value);
  }
}
