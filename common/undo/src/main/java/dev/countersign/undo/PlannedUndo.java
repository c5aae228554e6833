package dev.countersign.undo;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.errors.DatabaseError;
import dev.countersign.model.Hashes;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Refusal;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.proposal.Submission;
import dev.countersign.sandbox.UndoChecks;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.UndoLineage;
import dev.countersign.undo.plan.UndoPlan;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Holds a run of an undo against its plan. */
final class PlannedUndo implements UndoChecks {
  private final Submission submission;
  private final UndoPlan plan;
  private final AgentView view;

  PlannedUndo(Submission submission, UndoPlan plan, AgentView view) {
    this.submission = submission;
    this.plan = plan;
    this.view = view;
  }

  @Override
  public Refusal explain(DatabaseError error, @Nullable Integer statement) {
    QualifiedName written =
        statement == null ? null : plan.statements().get(statement - 1).get(0).table().name();
    return UndoRefusals.of(error, written, view);
  }

  @Override
  public void check(Effect effect) {
    List<UndoConflict> conflicts = plan.compare(effect).conflicts();
    if (!conflicts.isEmpty()) {
      throw UndoRefusals.of(conflicts, view);
    }
  }

  @Override
  public ReviewTerms brief(ReviewTerms terms, Effect effect) {
    List<String> caveats = plan.compare(effect).caveats();
    String why = terms.rule() == null ? "A person always reviews an undo." : terms.why();
    return terms.because((why + " " + String.join(" ", caveats)).strip());
  }

  @Override
  public void claim(Connection transaction) throws SQLException {
    // Without this lock, rows that have no key could be inserted twice.
    Jdbc.update(
        transaction,
        "SELECT pg_advisory_xact_lock(?)",
        Hashes.sha256Long("undo " + submission.agent().lane().key()));
    requireNotUndone(transaction, submission.undoes());
  }

  static void requireNotUndone(Connection connection, List<UUID> originals) throws SQLException {
    Optional<Map.Entry<UUID, UUID>> undone =
        UndoLineage.undoneBy(connection, originals).entrySet().stream().findFirst();
    if (undone.isPresent()) {
      throw UndoRefusals.alreadyUndone(undone.get().getKey(), undone.get().getValue());
    }
  }
}
