package dev.countersign.sandbox;

import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.analysis.Guard;
import dev.countersign.guard.analysis.JobStatement;
import dev.countersign.guard.analysis.Purpose;
import dev.countersign.guard.analysis.StatementRewriter;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.approval.JobApproval;
import dev.countersign.model.binding.EffectBinder;
import dev.countersign.model.effect.Authorship;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Profile;
import dev.countersign.model.proposal.Statement;
import dev.countersign.model.proposal.Submission;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.sandbox.catalog.StalePolicies;
import dev.countersign.store.Database;
import dev.countersign.store.records.SecretParameters;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Takes a proposal through the guard and makes a {@link SandboxTask} of it. The verifier and the
 * executor each do so from the recorded text, under the policy of the moment.
 */
public final class TaskPreparer {

  /** Statements with their parameters filled in are held in memory, and sent as one value. */
  private static final int MOST_BOUND_CHARACTERS = 32 << 20;

  private final Catalogs catalogs;
  private final Database sandboxPool;
  private final SecretParameters secretParameters;
  private final UndoChecks.Planner undoPlanner;

  public TaskPreparer(
      Catalogs catalogs,
      Database sandboxPool,
      SecretParameters secretParameters,
      UndoChecks.Planner undoPlanner) {
    this.secretParameters = secretParameters;
    this.undoPlanner = undoPlanner;
    this.catalogs = catalogs;
    this.sandboxPool = sandboxPool;
  }

  /** Throws a {@link Refusal} if the proposal may not run. It may borrow a sandbox connection. */
  public SandboxTask prepare(Submission submission, Policy policy) throws SQLException {
    Agent agent = submission.agent();
    AgentPolicy agentPolicy =
        policy
            .agent(agent.name())
            .orElseThrow(
                () ->
                    new Refusal(
                        Reason.POLICY_STALE,
                        "The policy no longer has an agent named " + agent.name() + ".",
                        "Ask the operator to restore it."));
    JobRole job = submission.job();
    if (job != null && !submission.isUndo()) {
      JobApproval.requireAllowed(agentPolicy, job.bounds());
    }
    if (submission.isUndo()) {
      catalogs.refresh();
      AgentView current = catalogs.view(agentPolicy, policy);
      StalePolicies.refuse(current, policy);
      return undoPlanner.prepare(
          sandboxPool,
          new EffectValidator(catalogs),
          submission,
          new SandboxTask(
              agent, current, policy, agentPolicy.limits(), List.of(), Authorship.NONE));
    }
    Guard.checkSize(submission.statements().stream().map(Statement::sql).toList());
    List<CheckedStatement> checked = new ArrayList<>();
    for (Statement statement : submission.statements()) {
      try {
        checked.add(check(statement, submission.statements().size(), agentPolicy, policy));
      } catch (Refusal refusal) {
        throw new Refusal(refusal.problem().inStatement(checked.size() + 1));
      }
    }
    AgentView view = catalogs.viewAfterCheck(agentPolicy, policy);
    StalePolicies.refuse(view, policy);
    if (submission.job() instanceof JobRole.Batch batch && batch.keys() != null) {
      checked.set(0, new JobStatement(checked.get(0), view).within(batch.keys()));
    }
    Authorship authorship = CheckedStatement.authorship(checked);
    SandboxTask task =
        new SandboxTask(
            agent,
            view,
            policy,
            agentPolicy.limits(),
            List.of(),
            authorship,
            null,
            StatementEdits.NONE,
            secretParameters.read(submission));
    return task.withSteps(bind(task, submission.statements(), checked));
  }

  /**
   * A task that {@link #prepare} made of these statements, with the edits in its text. If none of
   * them applies, as to an undo or a schema change, it is the task itself.
   */
  public SandboxTask edit(SandboxTask task, List<Statement> statements, StatementEdits edits)
      throws SQLException {
    if (task.undo() != null || task.isDdl()) {
      return task;
    }
    List<CheckedStatement> edited = new ArrayList<>();
    boolean changed = false;
    for (SandboxTask.Step step : task.steps()) {
      CheckedStatement checked = Objects.requireNonNull(step.checked());
      CheckedStatement result =
          StatementRewriter.rewrite(
              checked,
              task.view(),
              edits.draws() == null ? null : edited.size() + 1,
              edits.filters());
      changed |= !result.text().equals(checked.text());
      edited.add(result);
    }
    return changed ? task.with(bind(task, statements, edited), edits) : task;
  }

  /** The binder for a task that was prepared here. */
  public static EffectBinder binder(SandboxTask task) {
    return new EffectBinder(
        task.authorship(),
        task.policy().unboundColumns(),
        task.steps().stream()
            .anyMatch(step -> step.checked() != null && step.checked().steersCall()));
  }

  private CheckedStatement check(Statement statement, int count, AgentPolicy agent, Policy policy)
      throws SQLException {
    boolean named =
        statement.name() != null
            && statement.sql().equals(agent.namedStatements().get(statement.name()));
    if (!named && !agent.profile().includes(Profile.CONTROLLED_DML)) {
      throw new Refusal(
          Reason.DML_NOT_ALLOWED,
          "The profile " + agent.profile().code() + " may not propose its own SQL.",
          "Use one of your named statements, or ask the operator for the profile controlled_dml.");
    }
    CheckedStatement checked = catalogs.check(statement.sql(), Purpose.WRITE, agent, policy);
    if (checked.isDdl() && count > 1) {
      throw new Refusal(
          Reason.DDL_NOT_ALLOWED,
          "A schema change must be alone in its proposal.",
          "Propose it by itself, and the rest once it has committed.");
    }
    return checked;
  }

  private StatementReport askTypes(SandboxTask probe) throws SQLException {
    return sandboxPool.call(connection -> Sandbox.read(connection, probe, Sandbox.Mode.TYPES));
  }

  private List<SandboxTask.Step> bind(
      SandboxTask task, List<Statement> recorded, List<CheckedStatement> checked)
      throws SQLException {
    List<Statement> statements = task.secrets().fill(recorded);
    List<SandboxTask.Step> steps = new ArrayList<>();
    long characters = 0;
    for (int i = 0; i < statements.size(); i++) {
      Statement statement = statements.get(i);
      CheckedStatement passed = checked.get(i);
      try {
        steps.add(Parameters.bind(this::askTypes, task, statement, passed));
      } catch (Refusal refusal) {
        throw new Refusal(task.secrets().censor(refusal.problem()).inStatement(i + 1));
      }
      characters += steps.get(i).sql().length();
      if (characters > MOST_BOUND_CHARACTERS) {
        throw new Refusal(
            Reason.TOO_COMPLEX,
            "The statements are too large once their parameters are filled in.",
            "Split them into smaller proposals.");
      }
    }
    return steps;
  }
}
