package dev.countersign.proposer.statement;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.database.catalog.StalePolicies;
import dev.countersign.database.records.Policies;
import dev.countersign.database.sandbox.Job;
import dev.countersign.database.sandbox.Parameters;
import dev.countersign.database.sandbox.Report;
import dev.countersign.database.sandbox.Sandbox;
import dev.countersign.guard.AgentView;
import dev.countersign.guard.Catalog;
import dev.countersign.guard.CheckedStatement;
import dev.countersign.guard.NormalizedQuery;
import dev.countersign.guard.Purpose;
import dev.countersign.rules.Coded;
import dev.countersign.rules.Problem;
import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.effect.Authorship;
import dev.countersign.rules.effect.Row;
import dev.countersign.rules.identity.Scope;
import dev.countersign.rules.policy.AgentLimits;
import dev.countersign.rules.policy.AgentPolicy;
import dev.countersign.rules.policy.Profile;
import dev.countersign.rules.proposal.Statement;
import dev.countersign.runtime.ServiceContext;
import dev.countersign.runtime.http.Problems;
import dev.countersign.runtime.identity.Permissions;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks, explains and reads for agents, by any door, and records each. Nothing here can write. */
public final class Statements implements AutoCloseable {
  /** How far a statement is taken. */
  public enum Kind implements Coded {
    POLICY_CHECK,
    CHECK,
    EXPLAIN,
    QUERY
  }

  private final ServiceContext context;
  private final Runner runner;
  private final CheckLog log;

  public Statements(ServiceContext context) {
    this.context = context;
    runner = new Runner(context);
    log = new CheckLog(context.database());
  }

  public void start() {
    log.start();
  }

  /** Runs nothing. {@code kind} is any but QUERY. */
  public Answer check(Asker asker, Kind kind, StatementRequest request) throws SQLException {
    return new Examination(asker, kind, request).finish(1);
  }

  public Answer query(Asker asker, QueryRequest request) throws SQLException {
    Examination examination = new Examination(asker, Kind.QUERY, request.statement());
    return examination.finish(request.rowLimit(examination.agent.limits()));
  }

  @Override
  public void close() {
    runner.close();
    log.close();
  }

  /** One request, and what has been learned of it so far. */
  private final class Examination {
    private final Asker asker;
    private final Kind kind;
    private final Policies.Version policy;
    private final AgentPolicy agent;
    private final Statement statement;
    private @Nullable CheckedStatement checked;
    private @Nullable Report planned;

    Examination(Asker asker, Kind kind, StatementRequest request) throws SQLException {
      this.asker = asker;
      this.kind = kind;
      policy = context.policy();
      agent = Permissions.require(asker.agent(), Scope.READ, policy.policy());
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
        context.metrics().refused(problem);
      }
      return answer;
    }

    private Answer answer(int maxRows) throws SQLException {
      CheckedStatement passed = guard();
      AgentView view = context.catalogs().view(agent, policy.policy());
      if (kind == Kind.POLICY_CHECK || passed.isDdl()) {
        return new Answer.Check(
            true,
            passed.commandTag(),
            null,
            null,
            passed.relations().stream().map(view::shortName).toList(),
            null,
            null,
            null);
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
      Job job = new Job(asker.agent(), view, policy.policy(), limits, List.of(), Authorship.NONE);
      return runner.run(
          asker.agent().lane(),
          asker.patience(),
          connection -> {
            Job bound = job.withSteps(List.of(Parameters.bind(connection, job, statement, passed)));
            return describe(
                Sandbox.read(
                    connection, bound, kind == Kind.QUERY ? Sandbox.Mode.READ : Sandbox.Mode.PLAN),
                bound,
                passed);
          });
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
          context
              .catalogs()
              .check(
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
      StalePolicies.refuse(context.catalogs().view(agent, policy.policy()), policy.policy());
      return passed;
    }

    private Answer describe(Report report, Job job, CheckedStatement passed) {
      Problem problem = report.problem(job);
      JsonNode explained = report.plan();
      if (explained == null) {
        return Answer.Refused.of(Objects.requireNonNull(problem));
      }
      planned = report;
      Plan plan = new Plan(explained, passed, job.view());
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
      Answer.Check check =
          new Answer.Check(
              true,
              passed.commandTag(),
              report.cost(),
              (long) report.rows(),
              plan.relations(),
              plan.nodeTypes(),
              explains ? plan.indexes() : null,
              explains ? plan.root() : null);
      if (kind != Kind.QUERY) {
        return check;
      }
      Report.Result result = Objects.requireNonNull(report.results()).get(0);
      List<Row> rows = Objects.requireNonNull(result.toStatementResult().returning());
      return new Answer.Rows(true, result.columns(), rows, result.rowCount() > rows.size(), check);
    }

    private CheckLog.Entry entry(@Nullable Problem problem) throws SQLException {
      Catalog catalog = context.catalogs().current(policy.policy());
      NormalizedQuery query = NormalizedQuery.forRecord(statement.sql(), problem).orElse(null);
      return new CheckLog.Entry(
          kind.code(),
          agent.name(),
          asker.agent().tenant(),
          asker.agent().workspace(),
          catalog.database(),
          agent.role(),
          asker.application(),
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
