package dev.countersign.sandbox;

import dev.countersign.guard.analysis.JobStatement;
import dev.countersign.guard.analysis.KeyRangeFilter;
import dev.countersign.model.Row;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.JobShape;
import dev.countersign.model.effect.KeyRange;
import dev.countersign.model.policy.AgentLimits;
import dev.countersign.store.Database;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Reads the keys of a job's table, as the agent's role and tenant see them. It sorts with the
 * operators that a batch's own comparison finds, so ranges neither overlap nor leave a gap.
 */
public final class JobKeys {
  /** A sample takes whole pages, so a smaller one would say little about the table. */
  private static final int ENOUGH_SAMPLED = 20_000;

  /** The table's keys in consecutive parts of about equal size, and about how many there are. */
  public record Survey(List<KeyRange> parts, long keys) {
    public KeyRange whole() {
      return parts.get(0).through(parts.get(parts.size() - 1).high());
    }
  }

  private final Database pool;
  private final SandboxTask task;
  private final JobStatement statement;
  private final List<String> columns;
  private final String select;

  /** {@code task} is the job's own, which is never run whole. */
  public JobKeys(Database pool, SandboxTask task) {
    this.pool = pool;
    AgentLimits own = task.limits();
    // These queries stop early, which the planner's estimates do not show. The timeout still holds.
    this.task =
        task.withLimits(
            new AgentLimits(
                own.maxRows(),
                Double.MAX_VALUE,
                Long.MAX_VALUE,
                Integer.MAX_VALUE,
                own.maxOpenProposals(),
                own.statementTimeout(),
                own.lockTimeout()));
    this.statement =
        new JobStatement(Objects.requireNonNull(task.steps().get(0).checked()), task.view());
    this.columns = statement.key().stream().map(Sql::identifier).toList();
    this.select = "SELECT " + String.join(", ", columns) + " FROM ";
  }

  /** See {@link JobStatement#checkCondition}. */
  public void checkCondition(String everyRow) {
    statement.checkCondition(everyRow);
  }

  public JobShape ownShape() {
    return statement.ownShape();
  }

  /** Empty if the table has no rows. */
  public Optional<Survey> survey(int parts) throws SQLException {
    List<Row> ends =
        read(
            "(%1$s%2$s%3$s LIMIT 1) UNION ALL (%1$s%2$s%4$s LIMIT 1)"
                .formatted(select, table(), order("<"), order(">")));
    if (ends.isEmpty()) {
      return Optional.empty();
    }
    for (double percent = 0.001; ; percent = Math.min(100, percent * 10)) {
      String sample = table() + " TABLESAMPLE SYSTEM (" + percent + ") REPEATABLE (1)";
      long sampled =
          Long.parseLong(
              Objects.requireNonNull(
                  read("SELECT pg_catalog.count(*) FROM " + sample).get(0).get(0)));
      if (sampled >= ENOUGH_SAMPLED || percent == 100) {
        KeyRange rest = new KeyRange(ends.get(0), true, ends.get(1));
        List<KeyRange> found = new ArrayList<>();
        while (!rest.holdsNoKey()) {
          found.add(
              found.size() == parts - 1 ? rest : next(sample, rest, Math.max(1, sampled / parts)));
          rest = rest.after(found.get(found.size() - 1).high());
        }
        return Optional.of(new Survey(found, Math.round(sampled * 100 / percent)));
      }
    }
  }

  /** The first {@code size} keys of the range, or all of it if it has no more. */
  public KeyRange next(KeyRange rest, long size) throws SQLException {
    return next(table(), rest, size);
  }

  private KeyRange next(String source, KeyRange rest, long size) throws SQLException {
    String query =
        "%1$s(%1$s%2$s WHERE %3$s%4$s OFFSET %5$d LIMIT 1) found WHERE %6$s"
            .formatted(
                select,
                source,
                KeyRangeFilter.compare(columns, 0, rest.includesLow() ? ">=" : ">", rest.low()),
                order("<"),
                size - 1,
                KeyRangeFilter.compare(columns, 0, "<", rest.high()));
    return read(query).stream().findFirst().map(rest::through).orElse(rest);
  }

  private String table() {
    return statement.table().toString();
  }

  private String order(String operator) {
    return columns.stream()
        .map(column -> column + " USING " + operator)
        .collect(Collectors.joining(", ", " ORDER BY ", ""));
  }

  private List<Row> read(String query) throws SQLException {
    SandboxTask reading = task.withSteps(List.of(new SandboxTask.Step(query, true, null, null)));
    StatementReport report =
        pool.call(connection -> Sandbox.read(connection, reading, Sandbox.Mode.READ))
            .orRefuse(reading);
    return Objects.requireNonNull(
        Objects.requireNonNull(report.results()).get(0).toStatementResult().returning());
  }
}
