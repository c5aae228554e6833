package dev.countersign.undo;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.errors.DatabaseError;
import dev.countersign.model.Hashes;
import dev.countersign.model.Refusal;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.proposal.Submission;
import dev.countersign.sandbox.UndoChecks;
import dev.countersign.store.Jdbc;
import dev.countersign.undo.plan.Leftovers;
import dev.countersign.undo.plan.PlanComparison;
import dev.countersign.undo.plan.UndoPlan;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The checks that an undo faces beyond those of any proposal, at its dry runs and its commit. */
final class PlannedUndo implements UndoChecks {
  private final Submission submission;
  private final UndoPlan plan;
  private final UndoStatements statements;
  private final AgentView view;

  PlannedUndo(Submission submission, UndoPlan plan, UndoStatements statements, AgentView view) {
    this.submission = submission;
    this.plan = plan;
    this.statements = statements;
    this.view = view;
  }

  @Override
  public boolean triggersOff() {
    return plan.script().triggersOff();
  }

  @Override
  public Refusal explain(DatabaseError error) {
    return UndoRefusals.of(error, view);
  }

  @Override
  public void check(Measured run) {
    requireSound(plan.judge().apply(statements.read(run)), view);
  }

  static void requireSound(PlanComparison comparison, AgentView view) {
    if (!comparison.conflicts().isEmpty()) {
      throw UndoRefusals.of(comparison.conflicts(), view);
    }
    if (!comparison.restoresAnything()) {
      throw UndoRefusals.nothingToDo();
    }
  }

  @Override
  public ReviewTerms brief(ReviewTerms terms) {
    List<String> sentences = new ArrayList<>(List.of(terms.why()));
    if (triggersOff()) {
      sentences.add("Triggers are off, so none of them checks, records or passes on this change.");
    }
    Leftovers leftovers = plan.rehearsed().leftovers();
    leftovers.losses().forEach(item -> sentences.add("Not restored: " + item.sentence()));
    leftovers.notes().forEach(item -> sentences.add(item.sentence()));
    return terms.because(String.join(" ", sentences));
  }

  /** Rows without a key could otherwise be inserted twice. */
  @Override
  public void claim(Connection transaction) throws SQLException {
    Jdbc.update(
        transaction,
        "SELECT pg_advisory_xact_lock(?)",
        Hashes.sha256Long("undo " + submission.agent().lane().key()));
    Originals.requireNotUndone(transaction, submission.undoes());
  }
}
