package dev.countersign.sandbox;

import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.model.SessionSetting;
import dev.countersign.model.binding.Draws;
import dev.countersign.model.effect.Authorship;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.policy.AgentLimits;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.proposal.SecretValues;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Statements that are ready to run, with whom they run as.
 *
 * @param limits the agent's own, unless the caller narrows them
 * @param undo set when the steps reverse committed proposals
 * @param edits what has been added to the steps
 * @param secrets the secret parameters that are in the steps
 */
public record SandboxTask(
    Agent agent,
    AgentView view,
    Policy policy,
    AgentLimits limits,
    List<Step> steps,
    Authorship authorship,
    @Nullable UndoChecks undo,
    StatementEdits edits,
    SecretValues secrets) {
  private static final Duration GROUP_STATEMENT_TIMEOUT = Duration.ofMillis(250);
  private static final Duration GROUP_LOCK_TIMEOUT = Duration.ofMillis(50);

  /** A task to whose steps nothing has been added. */
  public SandboxTask(
      Agent agent,
      AgentView view,
      Policy policy,
      AgentLimits limits,
      List<Step> steps,
      Authorship authorship,
      @Nullable UndoChecks undo) {
    this(
        agent,
        view,
        policy,
        limits,
        steps,
        authorship,
        undo,
        StatementEdits.NONE,
        SecretValues.NONE);
  }

  /** A task of the agent's own statements. */
  public SandboxTask(
      Agent agent,
      AgentView view,
      Policy policy,
      AgentLimits limits,
      List<Step> steps,
      Authorship authorship) {
    this(agent, view, policy, limits, steps, authorship, null);
  }

  /**
   * One statement, with its parameters filled in.
   *
   * @param checked the guard's decision; null for a statement that Countersign wrote itself
   */
  public record Step(
      String sql,
      boolean returnsRows,
      @Nullable Long expectRows,
      @Nullable CheckedStatement checked) {}

  /**
   * One task with each member's one statement, and little patience. A lone member keeps its own.
   */
  static SandboxTask together(List<SandboxTask> members) {
    SandboxTask first = members.get(0);
    if (members.size() == 1) {
      return first;
    }
    AgentLimits own = first.limits();
    return first
        .withSteps(members.stream().map(member -> member.steps().get(0)).toList())
        .withLimits(
            new AgentLimits(
                own.maxRows(),
                own.maxPlanTotalCost(),
                own.maxPlanRows(),
                own.maxResultRows(),
                own.maxOpenProposals(),
                Collections.min(List.of(own.statementTimeout(), GROUP_STATEMENT_TIMEOUT)),
                Collections.min(List.of(own.lockTimeout(), GROUP_LOCK_TIMEOUT))));
  }

  public SandboxTask withLimits(AgentLimits other) {
    return new SandboxTask(agent, view, policy, other, steps, authorship, undo, edits, secrets);
  }

  public SandboxTask withSteps(List<Step> other) {
    return new SandboxTask(agent, view, policy, limits, other, authorship, undo, edits, secrets);
  }

  /** How the role would read dates, times and search terms in a session of its own. */
  List<SessionSetting> roleSettings() {
    return view.catalog().sessionDefaults().of(view.agent().role(), policy);
  }

  /** Whether its commit may act outside the database, which a group's rollback would repeat. */
  boolean reachesOutside() {
    return steps.stream()
        .anyMatch(step -> step.checked() != null && step.checked().reachesOutside());
  }

  /** The same steps, handed the values that an earlier run drew. */
  public SandboxTask handing(Draws drawn) {
    return edits.draws() == null ? this : with(steps, edits.handing(drawn));
  }

  /**
   * The planner limits held for the statements as sent, and a test of each row's key costs extra.
   */
  SandboxTask with(List<Step> edited, StatementEdits made) {
    AgentLimits bounds = made.narrow() ? limits.withoutPlanLimits() : limits;
    return new SandboxTask(agent, view, policy, bounds, edited, authorship, undo, made, secrets);
  }

  public boolean isDdl() {
    return steps.stream().anyMatch(step -> step.checked() != null && step.checked().isDdl());
  }
}
