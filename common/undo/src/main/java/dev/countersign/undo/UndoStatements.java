package dev.countersign.undo;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.errors.DatabaseError;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.Authorship;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.UndoChecks;
import dev.countersign.undo.plan.Rehearsal;
import dev.countersign.undo.plan.Round;
import dev.countersign.undo.plan.TableWrite;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An undo's script as the statements that the sandbox runs, and the reading of their results. */
final class UndoStatements {
  private static final String SERIALIZATION_FAILURE = "40001";

  /** A step that returns the failures of a round's statements. */
  private record AnyOrder(int step, int round, List<List<TableWrite>> statements) {}

  private final UndoTables tables;
  private final AgentView view;
  private final List<SandboxTask.Step> steps = new ArrayList<>();
  private final List<AnyOrder> anyOrders = new ArrayList<>();
  private final List<TableWrite> writes = new ArrayList<>();
  private final @Nullable ConstraintQueries constraints;
  private final List<String> checkQueries = new ArrayList<>();

  UndoStatements(Rehearsal.Script script, UndoTables tables, Connection connection, AgentView view)
      throws SQLException {
    this.tables = tables;
    this.view = view;
    for (int i = 0; i < script.rounds().size(); i++) {
      add(script.rounds().get(i), i);
    }
    Effect toVerify = script.toVerify();
    constraints =
        toVerify == null ? null : new ConstraintQueries(connection, toVerify, view.catalog());
    if (toVerify != null) {
      checks(toVerify).forEach(check -> checkQueries.add(check.query()));
      checkQueries.forEach(query -> addStep(query, true));
    }
  }

  List<SandboxTask.Step> steps() {
    return steps;
  }

  List<TableWrite> writes() {
    return writes;
  }

  /** The undo writes only recorded values, so no column's value can be steered. */
  Authorship authorship() {
    Set<QualifiedName> targets =
        writes.stream().map(write -> write.table().name()).collect(Collectors.toSet());
    return new Authorship(targets, Map.of(), false);
  }

  /** Reads what a run of these statements did. */
  Rehearsal.Run read(UndoChecks.Measured measured) {
    List<Rehearsal.Failure> failures = new ArrayList<>();
    for (AnyOrder step : anyOrders) {
      for (Row row : returned(measured, step.step())) {
        failures.add(
            new Rehearsal.Failure(
                step.round(),
                step.statements().get(number(row) - 1),
                Objects.requireNonNull(row.get("state")),
                measured.crossedTenants() ? null : row.get("message")));
      }
    }
    List<ConstraintQueries.Check> checks = checks(measured.effect());
    if (!checks.stream().map(ConstraintQueries.Check::query).toList().equals(checkQueries)) {
      // Someone changed a key between the rehearsal and this run, so its check is out of date.
      throw UndoRefusals.of(DatabaseError.of(SERIALIZATION_FAILURE), view);
    }
    Map<Change, String> violations = new HashMap<>();
    for (int i = 0; i < checks.size(); i++) {
      ConstraintQueries.Check check = checks.get(i);
      for (Row row : returned(measured, steps.size() - checks.size() + i)) {
        if (check.changes().isEmpty()) {
          throw UndoRefusals.collision(check.table(), check.constraint(), view);
        }
        violations.put(
            check.changes().get(number(row)),
            "it would break the constraint " + Sql.identifier(check.constraint()));
      }
    }
    return new Rehearsal.Run(measured.effect(), measured.rewritten(), failures, violations);
  }

  private List<ConstraintQueries.Check> checks(Effect effect) {
    return constraints == null ? List.of() : constraints.of(effect);
  }

  private static List<Row> returned(UndoChecks.Measured measured, int step) {
    return Objects.requireNonNull(measured.results().get(step).returning());
  }

  private static int number(Row row) {
    return Integer.parseInt(Objects.requireNonNull(row.get(0)));
  }

  private void add(Round round, int place) throws SQLException {
    addStep("SELECT countersign.begin_round()", false);
    List<List<TableWrite>> statements = round.statements();
    if (round.isRowByRow()) {
      addStep(inAnyOrder(round.parking()), false);
      anyOrders.add(new AnyOrder(steps.size(), place, statements));
      addStep(inAnyOrder(statements), true);
    } else {
      for (List<TableWrite> statement : statements) {
        addStep(sql(statement), false);
      }
    }
  }

  private String inAnyOrder(List<List<TableWrite>> statements) throws SQLException {
    StringJoiner call =
        new StringJoiner(
            ", ", "SELECT * FROM countersign.run_in_any_order(ARRAY[", "]::pg_catalog.text[])");
    for (List<TableWrite> statement : statements) {
      call.add(Sql.literal(sql(statement)));
    }
    return call.toString();
  }

  private String sql(List<TableWrite> statement) throws SQLException {
    writes.addAll(statement);
    return UndoSql.of(statement, tables);
  }

  private void addStep(String sql, boolean returnsRows) {
    steps.add(new SandboxTask.Step(sql, returnsRows, null, null));
  }
}
