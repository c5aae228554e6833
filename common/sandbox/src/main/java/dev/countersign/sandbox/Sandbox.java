package dev.countersign.sandbox;

import dev.countersign.guard.errors.DatabaseError;
import dev.countersign.guard.errors.ErrorExplainer;
import dev.countersign.model.Coded;
import dev.countersign.model.Json;
import dev.countersign.model.Refusal;
import dev.countersign.model.RunLimits;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.policy.AgentLimits;
import dev.countersign.model.policy.SettingTemplates;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.ProposalOrigin;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a task as the agent's role, in one round trip. The agent's SQL travels as a bound value, so
 * the driver never reads it. Connections must come from {@code Database.forAgents}.
 */
public final class Sandbox {
  private static final Logger LOG = LoggerFactory.getLogger(Sandbox.class);
  private static final String JOB =
      "ROW(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?::text[]::oid[], ?, ?, ?::json, ?)::countersign_state.job";

  /**
   * A timeout counts from the start of a statement, so it is set by the one before. It is set for
   * the session, because the driver may end the transaction between the two.
   */
  private static final String TIMED =
      "SELECT set_config('statement_timeout', ?, false); SELECT * FROM countersign_state.";

  private static final String RUN = "run(" + JOB + ", ?, ?::uuid[], ?, ?, ?, ?)";

  /** Cancelled or timed out, lock not available, and deadlock, met outside the role's function. */
  private static final Set<String> AGENTS_OWN = Set.of("57014", "55P03", "40P01");

  /** A row may be written several times, so more writes than rows are allowed. */
  private static final long WRITES_PER_ROW = 10;

  private static final long SPARE_WRITES = 10_000;
  private static final Duration NETWORK_GRACE = Duration.ofSeconds(30);

  /** A whole group's answers are then no larger than one lone read's. */
  private static final RunLimits GROUPED_READ = new RunLimits(0, 64 << 10, 0, 0);

  /** How far a task goes. */
  public enum Mode implements Coded {
    /** Finds which parameters are arrays. */
    TYPES,
    PLAN,
    /** Plans, then fetches up to the limits on results. */
    READ,
    DRY_RUN,
    /** Runs without planning first. */
    COMMIT,
    DDL
  }

  @FunctionalInterface
  private interface ResultReader<T> {
    T read(ResultSet rows) throws SQLException;
  }

  private Sandbox() {}

  /** Read-only, and rolled back. {@code mode} is TYPES, PLAN or READ, for a task of one step. */
  public static StatementReport read(Connection connection, SandboxTask task, Mode mode)
      throws SQLException {
    return readEach(connection, task, mode, RunLimits.WIDEST).get(0);
  }

  /**
   * Reads for several tasks of one step, which differ in nothing else. Returns the reports up to
   * the first read that failed, was slow or had a large answer, and so must run alone.
   */
  public static List<StatementReport> readTogether(Connection connection, List<SandboxTask> members)
      throws SQLException {
    SandboxTask task = SandboxTask.together(members);
    return readEach(connection, task, Mode.READ, GROUPED_READ).stream()
        .takeWhile(report -> report.hasAllRowsUpTo(task.limits().maxResultRows()))
        .toList();
  }

  private static List<StatementReport> readEach(
      Connection connection, SandboxTask task, Mode mode, RunLimits sizes) throws SQLException {
    return call(
        connection,
        task,
        mode,
        sizes,
        "read(" + JOB + ")",
        List.of(),
        rows -> {
          List<StatementReport> reports = new ArrayList<>();
          while (rows.next()) {
            reports.add(StatementReport.read(rows.getString(1)));
          }
          return reports;
        });
  }

  /** Runs and rolls back, keeping no lock. Sequences stay advanced. */
  public static SandboxResult dryRun(Connection connection, SandboxTask task, RunLimits sizes)
      throws SQLException {
    return call(
            connection,
            task,
            task.isDdl() ? Mode.DDL : Mode.DRY_RUN,
            sizes,
            RUN,
            dryRuns(1),
            rows -> SandboxResult.read(rows, sizes))
        .get(0);
  }

  /** Runs in the caller's transaction and leaves the writes there. It can then only roll back. */
  public static SandboxResult runDoomed(Connection transaction, SandboxTask task, RunLimits sizes)
      throws SQLException {
    return call(
            transaction,
            task,
            Mode.COMMIT,
            sizes,
            "run_doomed(" + JOB + ")",
            List.of(),
            rows -> SandboxResult.read(rows, sizes))
        .get(0);
  }

  /** Runs each member in turn, as far as the first that fails, and then rolls them all back. */
  public static List<SandboxResult> dryRun(
      Connection connection, CommitGroup group, RunLimits sizes) throws SQLException {
    return call(
        connection,
        group.task(),
        Mode.DRY_RUN,
        sizes,
        RUN,
        dryRuns(group.members().size()),
        rows -> SandboxResult.read(rows, sizes));
  }

  /**
   * Runs approved proposals in the caller's transaction, as far as the first that fails, unless
   * there is an obstacle. Until that transaction ends, nothing else can move them, freeze them,
   * revoke their token or change the policy.
   */
  public static List<SandboxResult> apply(
      Connection transaction, CommitGroup group, long policyVersion, RunLimits sizes)
      throws SQLException {
    SandboxTask task = group.task();
    Proposal proposal = group.members().get(0).proposal();
    boolean agentsOwn = ProposalOrigin.of(proposal).fallsWithAgent();
    return call(
        transaction,
        task,
        task.isDdl() ? Mode.DDL : Mode.COMMIT,
        sizes,
        RUN,
        Arrays.asList(
            group.members().size(),
            group.members().stream().map(member -> member.proposal().id()).toList(),
            proposal.revision(),
            policyVersion,
            agentsOwn ? proposal.agent().keyId() : null,
            agentsOwn),
        rows -> SandboxResult.read(rows, sizes));
  }

  /** The arguments of a run that names no proposal to commit. */
  private static List<@Nullable Object> dryRuns(int count) {
    return Arrays.asList(count, List.of(), 0, 0L, null, false);
  }

  /** Clears what a rollback leaves in a session. */
  public static void reset(Connection connection) throws SQLException {
    Jdbc.update(connection, "SELECT pg_advisory_unlock_all(); DISCARD SEQUENCES");
  }

  private static <T> T call(
      Connection connection,
      SandboxTask task,
      Mode mode,
      RunLimits sizes,
      String function,
      List<@Nullable Object> more,
      ResultReader<T> reader)
      throws SQLException {
    TenantIsolation.requireStanding(connection, task);
    Duration timeout = task.limits().statementTimeout();
    connection.setNetworkTimeout(
        Runnable::run, (int) Math.min(timeout.plus(NETWORK_GRACE).toMillis(), Integer.MAX_VALUE));
    boolean autoCommit = connection.getAutoCommit();
    boolean failed = false;
    long start = System.nanoTime();
    try (PreparedStatement statement = connection.prepareStatement(TIMED + function)) {
      List<@Nullable Object> parameters = new ArrayList<>(List.of(millis(timeout)));
      parameters.addAll(fields(task, mode, sizes));
      parameters.addAll(more);
      Jdbc.bind(statement, parameters.toArray());
      for (int i = 0; i < parameters.size(); i++) {
        // A parameter without a type would make the driver split the call into two round trips.
        if (parameters.get(i) == null) {
          statement.setNull(i + 1, Types.VARCHAR);
        }
      }
      statement.execute();
      statement.getMoreResults();
      try (ResultSet rows = statement.getResultSet()) {
        return reader.read(rows);
      }
    } catch (SQLException e) {
      String state = e.getSQLState();
      if (Encodings.isStrayByte(e, mode)) {
        failed = true;
        throw Encodings.refusal(e);
      }
      if (state == null || !AGENTS_OWN.contains(state)) {
        throw e;
      }
      failed = true;
      throw new Refusal(ErrorExplainer.explain(DatabaseError.of(state), null, task.view()));
    } finally {
      // A transaction's next statement is its own, and the executor discards a connection that
      // errs.
      if (autoCommit && (failed || System.nanoTime() - start >= timeout.toMillis() * 1_000_000)) {
        settle(connection);
      }
    }
  }

  /**
   * A timeout that falls just as its statement ends is sent after the answer, as an error of its
   * own. The connection's next user would read that error, and leave its own answer to the user
   * after it. So the reset goes first, and a connection on which it fails is closed.
   */
  private static void settle(Connection connection) {
    try {
      reset(connection);
    } catch (SQLException outOfStep) {
      try {
        connection.abort(Runnable::run);
        // A pool drops a connection only once it has seen it fail.
        connection.getAutoCommit();
      } catch (SQLException closed) {
        LOG.debug("Closed a connection that could not be reset: {}", outOfStep.getSQLState());
      }
    }
  }

  private static List<@Nullable Object> fields(SandboxTask task, Mode mode, RunLimits sizes) {
    Agent agent = task.agent();
    AgentLimits limits = task.limits();
    List<SandboxTask.Step> steps = mode == Mode.DDL ? Ddl.steps(task) : task.steps();
    String[] statements = new String[steps.size()];
    boolean[] returnsRows = new boolean[statements.length];
    for (int i = 0; i < statements.length; i++) {
      statements[i] = steps.get(i).sql();
      returnsRows[i] = steps.get(i).returnsRows();
    }
    List<String> readable =
        agent.tenant() == null
            ? List.of()
            : Stream.concat(Stream.ofNullable(agent.workspace()), agent.readWorkspaces().stream())
                .distinct()
                .toList();
    return Arrays.asList(
        task.view().agent().role(),
        mode,
        statements,
        returnsRows,
        limits.maxPlanTotalCost(),
        (double) limits.maxPlanRows(),
        limits.maxResultRows(),
        sizes.resultBytes(),
        limits.maxRows() * WRITES_PER_ROW + SPARE_WRITES,
        task.view().catalog().searchPath(),
        // Or a lock that outlasted the statement would end it as too slow, and not be waited out.
        millis(
            Collections.min(List.of(limits.lockTimeout(), limits.statementTimeout().dividedBy(2)))),
        task.policy().tenancy().namespace(),
        agent.tenant(),
        agent.workspace(),
        readable,
        task.view().agent().allWorkspaces(),
        TableActivity.tablesToCount(task.view(), mode == Mode.DRY_RUN || mode == Mode.COMMIT),
        Stream.concat(
                task.roleSettings().stream(),
                SettingTemplates.fill(task.view().agent().sessionSettings(), agent).stream())
            .flatMap(setting -> Stream.of(setting.name(), setting.value()))
            .toList(),
        sizes.reservedMemory(),
        task.edits().draws() == null ? null : Json.write(task.edits().draws()),
        task.undo() != null && task.undo().triggersOff());
  }

  /** To PostgreSQL, zero means no limit. */
  private static String millis(Duration time) {
    return Long.toString(Math.min(Math.max(1, time.toMillis()), Integer.MAX_VALUE));
  }
}
