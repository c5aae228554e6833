package dev.countersign.model.approval;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.JobShape;
import dev.countersign.model.job.JobBounds;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Rule;
import dev.countersign.model.policy.Rules;
import dev.countersign.model.text.Nouns;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Decides whether the approval of a job covers one of its batches. */
public final class JobApproval {
  private JobApproval() {}

  /**
   * Why the batch needs a person of its own, if it does.
   *
   * @param rowsBefore what the earlier batches changed
   */
  public static Optional<String> objection(
      JobShape shape, JobBounds bounds, long rowsBefore, Effect batch) {
    if (rowsBefore + batch.rows() > bounds.maxRows()) {
      return Optional.of(
          "This batch would take the job past its bound of "
              + Nouns.count(bounds.maxRows(), "row")
              + ".");
    }
    return shape
        .firstOutside(batch.changes())
        .map(write -> "This batch " + write + ", which the job's approval does not cover.")
        .or(
            () ->
                keepsEveryRow(bounds, batch)
                    ? Optional.empty()
                    : Optional.of("A row of this batch does not meet the job's every_row."));
  }

  /** Throws {@code forbidden} unless the agent may run a job of this size. */
  public static void requireAllowed(AgentPolicy agent, JobBounds bounds) {
    if (bounds.maxRows() > agent.maxJobRows()) {
      throw new Refusal(
          Reason.FORBIDDEN,
          agent.maxJobRows() == 0
              ? "This agent may not run jobs."
              : "A job of this agent may change at most "
                  + Nouns.count(agent.maxJobRows(), "row")
                  + ".",
          "Ask the operator to set jobs.max_rows for this agent, or make the change smaller.");
    }
  }

  /** A condition that cannot be evaluated is not kept. */
  public static boolean keepsEveryRow(JobBounds bounds, Effect batch) {
    return Rules.allMeet(bounds.everyRow(), batch, change -> !change.sideEffect());
  }

  /**
   * Throws if a row of the job's table changed its key, since a later batch could meet it again.
   */
  public static void requireSameKeys(Effect batch) {
    for (Change change : batch.changes()) {
      Row key = change.key();
      if (!change.sideEffect() && key != null && !key.equals(change.row().project(key.columns()))) {
        throw new Refusal(
            Reason.FORBIDDEN_STATEMENT,
            "A job cannot change the primary key of "
                + change.table()
                + ", by which it finds its way.",
            "Change keys in ordinary proposals.");
      }
    }
  }

  /**
   * The rules that apply to a job and its batches. No rule approves a job, and one that asks for at
   * least so many rows is held against the whole job's bound, so that small batches do not escape
   * it.
   */
  static List<Rule> rules(List<Rule> agentRules, JobBounds bounds) {
    return agentRules.stream()
        .filter(rule -> rule.then() != Rule.Action.APPROVE)
        .filter(rule -> Objects.requireNonNullElse(rule.when().minRows(), 0) <= bounds.maxRows())
        .map(Rule::fromOneRow)
        .toList();
  }
}
