package dev.countersign.database.sandbox;

import dev.countersign.database.Database;
import dev.countersign.database.catalog.Catalogs;
import dev.countersign.database.catalog.StalePolicies;
import dev.countersign.database.undo.UndoJobs;
import dev.countersign.guard.AgentView;
import dev.countersign.guard.CheckedStatement;
import dev.countersign.guard.Purpose;
import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.effect.Authorship;
import dev.countersign.rules.identity.Agent;
import dev.countersign.rules.policy.AgentPolicy;
import dev.countersign.rules.policy.Policy;
import dev.countersign.rules.policy.Profile;
import dev.countersign.rules.proposal.Statement;
import dev.countersign.rules.proposal.Submission;
import dev.countersign.rules.seal.Sealer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes a proposal through the guard and makes a {@link Job} of it. The verifier and the executor
 * each do so from the recorded text, under the policy of the moment.
 */
public final class Preparer {

  /** Statements with their parameters filled in are held in memory, and sent as one value. */
  private static final int MOST_BOUND_CHARACTERS = 32 << 20;

  private final Catalogs catalogs;
  private final Database sandboxPool;

  public Preparer(Catalogs catalogs, Database sandboxPool) {
    this.catalogs = catalogs;
    this.sandboxPool = sandboxPool;
  }

  /** Throws a {@link Refusal} if the proposal may not run. It may borrow a sandbox connection. */
  public Job prepare(Submission submission, Policy policy) throws SQLException {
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
    if (submission.isUndo()) {
      catalogs.refresh();
      AgentView current = catalogs.view(agentPolicy, policy);
      StalePolicies.refuse(current, policy);
      return UndoJobs.prepare(sandboxPool, submission, policy, current);
    }
    List<CheckedStatement> checked = new ArrayList<>();
    for (Statement statement : submission.statements()) {
      try {
        checked.add(check(statement, submission.statements().size(), agentPolicy, policy));
      } catch (Refusal refusal) {
        throw new Refusal(refusal.problem().inStatement(checked.size() + 1));
      }
    }
    AgentView view = catalogs.view(agentPolicy, policy);
    StalePolicies.refuse(view, policy);
    Authorship authorship = CheckedStatement.authorship(checked);
    Job job = new Job(agent, view, policy, agentPolicy.limits(), List.of(), authorship);
    return job.withSteps(bind(job, submission.statements(), checked));
  }

  /** The sealer for a job that was prepared here. */
  public static Sealer sealer(Job job) {
    return new Sealer(
        job.authorship(),
        job.policy().unboundColumns(),
        job.steps().stream()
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

  private List<Job.Step> bind(Job job, List<Statement> statements, List<CheckedStatement> checked)
      throws SQLException {
    List<Job.Step> steps = new ArrayList<>();
    long characters = 0;
    for (int i = 0; i < statements.size(); i++) {
      Statement statement = statements.get(i);
      CheckedStatement passed = checked.get(i);
      try {
        steps.add(
            Parameters.needTypes(statement)
                ? sandboxPool.call(
                    connection -> Parameters.bind(connection, job, statement, passed))
                : Parameters.bind(statement, passed, List.of()));
      } catch (Refusal refusal) {
        throw new Refusal(refusal.problem().inStatement(i + 1));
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
