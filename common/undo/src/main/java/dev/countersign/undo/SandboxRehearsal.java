package dev.countersign.undo;

import dev.countersign.guard.catalog.OutsideEffects;
import dev.countersign.guard.catalog.Write;
import dev.countersign.guard.errors.DatabaseError;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.RunLimits;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.policy.AgentLimits;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.proposal.UndoOptions;
import dev.countersign.sandbox.EffectValidator;
import dev.countersign.sandbox.Sandbox;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.UndoChecks;
import dev.countersign.undo.plan.Original;
import dev.countersign.undo.plan.Rehearsal;
import dev.countersign.undo.plan.Round;
import dev.countersign.undo.plan.TableWrite;
import dev.countersign.undo.plan.UndoPlan;
import dev.countersign.undo.plan.UndoPlanner;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Rehearses an undo as dry runs in the sandbox, all on one connection. */
final class SandboxRehearsal implements Rehearsal {
  private static final Duration TIME_FOR_A_ROW = Duration.ofMillis(2);

  private final Connection connection;
  private final EffectValidator validator;
  private final SandboxTask caller;
  private final List<Original> originals;
  private final UndoOptions options;
  private final RunLimits sizes;
  private final UndoTables tables;

  /** {@code caller} says as whom, and under which policy, the statements run. */
  SandboxRehearsal(
      Connection connection,
      EffectValidator validator,
      SandboxTask caller,
      List<Original> originals,
      UndoOptions options,
      RunLimits sizes)
      throws SQLException {
    this.connection = connection;
    this.validator = validator;
    this.caller = caller;
    this.originals = originals;
    this.options = options;
    this.sizes = sizes;
    tables = new UndoTables(connection, caller.view(), options.triggersOff());
  }

  UndoPlan plan() throws SQLException {
    return UndoPlanner.plan(originals, tables::find, options, this);
  }

  @Override
  public Optional<Run> run(Script script) throws SQLException {
    UndoStatements statements = statements(script);
    Recorder recorder = new Recorder(script.triggersOff());
    SandboxTask task = task(statements, recorder);
    try {
      validator.inspect(task, Sandbox.dryRun(connection, task, sizes));
    } catch (Refusal refusal) {
      Round last = script.rounds().get(script.rounds().size() - 1);
      if (refusal.problem().reason().equals(Reason.UNDO_CONFLICT.code())
          && !last.isRowByRow()
          && script.toVerify() == null) {
        return Optional.empty();
      }
      throw refusal;
    }
    return Optional.of(statements.read(Objects.requireNonNull(recorder.measured)));
  }

  UndoStatements statements(Script script) throws SQLException {
    return new UndoStatements(script, tables, connection, caller.view());
  }

  /** The limits on rows and plans do not apply: what was committed must be able to go back. */
  SandboxTask task(UndoStatements statements, UndoChecks checks) {
    statements.writes().forEach(this::refuseOutsideEffects);
    AgentLimits usual = caller.view().agent().limits();
    long rows = originals.stream().mapToLong(original -> original.changes().size()).sum();
    AgentLimits limits =
        new AgentLimits(
            Integer.MAX_VALUE,
            Double.MAX_VALUE,
            Long.MAX_VALUE,
            Integer.MAX_VALUE,
            usual.maxOpenProposals(),
            usual.statementTimeout().plus(TIME_FOR_A_ROW.multipliedBy(rows)),
            usual.lockTimeout());
    return new SandboxTask(
        caller.agent(),
        caller.view(),
        caller.policy(),
        limits,
        statements.steps(),
        statements.authorship(),
        checks);
  }

  /** The statements do not pass through the guard, which asks this of an agent's own. */
  private void refuseOutsideEffects(TableWrite write) {
    long table = tables.relation(write.table()).oid();
    Operation operation = write.kind().operation();
    OutsideEffects outside = caller.view().outsideEffects();
    if (operation == Operation.UPDATE) {
      write.set().forEach(column -> outside.check(new Write(table, operation, column)));
    } else {
      outside.check(new Write(table, operation, null));
    }
  }

  /** Keeps what a run measured, and judges nothing. */
  private final class Recorder implements UndoChecks {
    private final boolean triggersOff;
    private @Nullable Measured measured;

    Recorder(boolean triggersOff) {
      this.triggersOff = triggersOff;
    }

    @Override
    public boolean triggersOff() {
      return triggersOff;
    }

    @Override
    public Refusal explain(DatabaseError error) {
      return UndoRefusals.of(error, caller.view());
    }

    @Override
    public void check(Measured run) {
      measured = run;
    }

    @Override
    public ReviewTerms brief(ReviewTerms terms) {
      throw new IllegalStateException("a rehearsal is never reviewed");
    }

    @Override
    public void claim(Connection transaction) {
      throw new IllegalStateException("a rehearsal never commits");
    }
  }
}
