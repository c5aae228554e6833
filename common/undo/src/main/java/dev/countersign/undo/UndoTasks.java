package dev.countersign.undo;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.model.RunLimits;
import dev.countersign.model.proposal.Submission;
import dev.countersign.sandbox.EffectValidator;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.store.Database;
import dev.countersign.undo.plan.Original;
import dev.countersign.undo.plan.UndoPlan;
import java.sql.SQLException;
import java.util.List;

/** Builds an undo's task from the recorded rows. The verifier and the executor each do so. */
public final class UndoTasks {
  private UndoTasks() {}

  /**
   * Rehearses the undo, and throws a {@link Refusal} if that shows that it cannot be made.
   *
   * @param caller a task without steps, which says as whom and under which policy the undo runs
   */
  public static SandboxTask prepare(
      Database sandboxPool, EffectValidator validator, Submission undo, SandboxTask caller)
      throws SQLException {
    return sandboxPool.call(
        connection -> {
          AgentView view = caller.view();
          List<Original> originals = Originals.read(connection, undo, view);
          if (undo.undoOptions().triggersOff()) {
            ConstraintQueries.requireGrant(connection);
          }
          // The work loop has reserved memory for an undo by the size of its records.
          SandboxRehearsal rehearsal =
              new SandboxRehearsal(
                  connection, validator, caller, originals, undo.undoOptions(), RunLimits.WIDEST);
          UndoPlan plan = rehearsal.plan();
          PlannedUndo.requireSound(plan.rehearsed(), view);
          UndoStatements statements = rehearsal.statements(plan.script());
          return rehearsal.task(statements, new PlannedUndo(undo, plan, statements, view));
        });
  }
}
