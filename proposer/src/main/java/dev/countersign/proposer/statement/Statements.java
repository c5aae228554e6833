package dev.countersign.proposer.statement;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.analysis.Purpose;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.syntax.NormalizedQuery;
import dev.countersign.model.Coded;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Authorship;
import dev.countersign.model.identity.Scope;
import dev.countersign.model.policy.AgentLimits;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Profile;
import dev.countersign.model.proposal.Statement;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.Metrics;
import dev.countersign.platform.http.Problems;
import dev.countersign.platform.identity.Permissions;
import dev.countersign.platform.settings.AdmissionSettings;
import dev.countersign.sandbox.Parameters;
import dev.countersign.sandbox.Sandbox;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.StatementReport;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.sandbox.catalog.StalePolicies;
import dev.countersign.store.Database;
import dev.countersign.store.records.Policies;
import dev.countersign.store.records.StatementCheck;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Checks, explains and reads for agents, by HTTP or by MCP, and records each. Nothing here can
 * write.
 */
public final class Statements implements AutoCloseable {
  /** How far a statement is taken. */
  public enum Kind implements Coded {
    POLICY_CHECK,
    CHECK,
    EXPLAIN,
    QUERY
  }

  private final LivePolicy livePolicy;
  private final Catalogs catalogs;
  private final Metrics metrics;
  private final CancellableReads reads;
  private final ReadGroups groups;
  private final CheckLog log;

  public Statements(
      Database database,
      LivePolicy livePolicy,
      Catalogs catalogs,
      AdmissionSettings admission,
      Metrics metrics,
      Database sandboxPool) {
    this.livePolicy = livePolicy;
    this.catalogs = catalogs;
    this.metrics = metrics;
    reads = new CancellableReads(admission, sandboxPool);
    groups = new ReadGroups(reads);
    log = new CheckLog(database);
  }

  public void start() {
    log.start();
  }

  /** Runs nothing. {@code kind} is any but QUERY. */
  public Answer check(RequestContext requestContext, Kind kind, StatementRequest request)
      throws SQLException {
    return new StatementCall(requestContext, kind, request).finish(1);
  }

  public Answer query(RequestContext requestContext, QueryRequest request) throws SQLException {
    StatementCall call = new StatementCall(requestContext, Kind.QUERY, request.statement());
    return call.finish(request.rowLimit(call.agent.limits()));
  }

  @Override
  public void close() {
    reads.close();
    log.close();
  }

  /** One check, explain or read, and what its record will say. */
  private final class StatementCall {
    private final RequestContext requestContext;
    private final Kind kind;
    private final Policies.Version policy;
    private final AgentPolicy agent;
    private final Statement statement;
    private @Nullable CheckedStatement checked;
    private @Nullable StatementReport planned;

    StatementCall(RequestContext requestContext, Kind kind, StatementRequest request)
        throws SQLException {
      this.requestContext = requestContext;
      this.kind = kind;
      policy = livePolicy.current();
      agent = Permissions.require(requestContext.agent(), Scope.READ, policy.policy());
      statement = request.resolve(agent);
    }

    /** A refusal of the statement is an answer; one of the request, such as overload, is thrown. */
    Answer finish(int maxRows) throws SQLException {
      Answer answer;
      try {
        answer = answer(maxRows);
      } catch (Refusal refusal) {
        answer = Answer.Refused.of(refusal.problem());
      }
      Problem problem = answer instanceof Answer.Refused refused ? refused.problem() : null;
      if (problem != null || agent.logAllChecks()) {
        log.append(entry(problem));
      }
      if (problem != null) {
        // PostgreSQL's internal_error is the statement's, though Countersign has a reason so named.
        if (problem.sqlstate() == null
            && Problems.status(problem) != Reason.UNPARSEABLE_SQL.httpStatus()) {
          throw new Refusal(problem);
        }
        metrics.refused(problem);
      }
      return answer;
    }

    private Answer answer(int maxRows) throws SQLException {
      CheckedStatement passed = guard();
      AgentView view = catalogs.viewAfterCheck(agent, policy.policy());
      if (kind == Kind.POLICY_CHECK || passed.isDdl()) {
        return Answer.Check.withoutPlan(passed, view);
      }
      AgentLimits own = agent.limits();
      AgentLimits limits =
          new AgentLimits(
              own.maxRows(),
              own.maxPlanTotalCost(),
              own.maxPlanRows(),
              maxRows,
              own.maxOpenProposals(),
              own.statementTimeout(),
              own.lockTimeout());
      SandboxTask task =
          new SandboxTask(
              requestContext.agent(), view, policy.policy(), limits, List.of(), Authorship.NONE);
      ClientDeadline deadline = requestContext.deadline();
      SandboxTask bound =
          task.withSteps(
              List.of(
                  Parameters.bind(
                      probe -> reads.run(probe, Sandbox.Mode.TYPES, deadline),
                      task,
                      statement,
                      passed)));
      return describe(
          kind == Kind.QUERY
              ? groups.read(bound, deadline)
              : reads.run(bound, Sandbox.Mode.PLAN, deadline),
          bound,
          passed);
    }

    private CheckedStatement guard() throws SQLException {
      boolean named = statement.name() != null;
      if (!named && !agent.profile().includes(Profile.STATEMENT_CHECK)) {
        throw new Refusal(
            Reason.FORBIDDEN,
            "The profile " + agent.profile().code() + " may not send its own SQL.",
            "Use one of your named statements, or ask the operator for the profile statement_check.");
      }
      CheckedStatement passed =
          catalogs.check(
              statement.sql(),
              kind == Kind.QUERY ? Purpose.READ : Purpose.WRITE,
              agent,
              policy.policy());
      checked = passed;
      if (!named && passed.writes() && !agent.profile().includes(Profile.CONTROLLED_DML)) {
        throw new Refusal(
            Reason.DML_NOT_ALLOWED,
            "The profile " + agent.profile().code() + " may only read.",
            "Use one of your named statements, or ask the operator for the profile controlled_dml.");
      }
      StalePolicies.refuse(catalogs.viewAfterCheck(agent, policy.policy()), policy.policy());
      return passed;
    }

    private Answer describe(StatementReport report, SandboxTask task, CheckedStatement passed) {
      Problem problem = report.problem(task);
      JsonNode explained = report.plan();
      if (explained == null) {
        return Answer.Refused.of(Objects.requireNonNull(problem));
      }
      planned = report;
      Answer answer;
      if (!report.plansTenantRows(task)) {
        answer = withPlan(report, new Plan(explained, passed, task.view()), passed, problem);
      } else if (problem != null) {
        answer = Answer.Refused.of(problem);
      } else {
        answer = Answer.Check.withoutPlan(passed, task.view());
      }
      if (kind != Kind.QUERY || !(answer instanceof Answer.Check check)) {
        return answer;
      }
      StatementReport.Result result = Objects.requireNonNull(report.results()).get(0);
      List<Row> rows =
          passed.masked(Objects.requireNonNull(result.toStatementResult().returning()));
      return new Answer.Rows(true, result.columns(), rows, result.rowCount() > rows.size(), check);
    }

    private Answer withPlan(
        StatementReport report, Plan plan, CheckedStatement passed, @Nullable Problem problem) {
      boolean explains = kind == Kind.EXPLAIN;
      if (problem != null) {
        return new Answer.Refused(
            false,
            plan.advise(problem),
            report.cost(),
            (long) report.rows(),
            plan.relations(),
            plan.nodeTypes(),
            explains ? plan.root() : null);
      }
      return new Answer.Check(
          true,
          passed.commandTag(),
          report.cost(),
          (long) report.rows(),
          plan.relations(),
          plan.nodeTypes(),
          explains ? plan.indexes() : null,
          explains ? plan.root() : null);
    }

    private StatementCheck entry(@Nullable Problem problem) throws SQLException {
      Catalog catalog = catalogs.viewAfterCheck(agent, policy.policy()).catalog();
      NormalizedQuery query = NormalizedQuery.forRecord(statement.sql(), problem).orElse(null);
      return new StatementCheck(
          kind.code(),
          agent.name(),
          requestContext.agent().tenant(),
          requestContext.agent().workspace(),
          catalog.database(),
          agent.role(),
          requestContext.application(),
          query == null ? null : query.id(),
          query == null ? null : query.text(),
          problem == null ? "allowed" : "refused",
          problem == null ? null : problem.reason(),
          planned == null ? null : BigDecimal.valueOf(planned.cost()).toPlainString(),
          planned == null ? null : (long) planned.rows(),
          checked == null ? List.of() : List.copyOf(checked.relations()),
          policy.version(),
          catalog.version());
    }
  }
}
