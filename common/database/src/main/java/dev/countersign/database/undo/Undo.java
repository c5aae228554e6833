package dev.countersign.database.undo;

import dev.countersign.database.Jdbc;
import dev.countersign.guard.AgentView;
import dev.countersign.guard.DatabaseError;
import dev.countersign.rules.Hashes;
import dev.countersign.rules.QualifiedName;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.effect.Effect;
import dev.countersign.rules.policy.ReviewTerms;
import dev.countersign.rules.proposal.Submission;
import dev.countersign.rules.undo.Conflict;
import dev.countersign.rules.undo.UndoPlan;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The checks that an undo faces beyond those of any proposal, at its dry runs and its commit. */
public final class Undo {
  private final Submission submission;
  private final UndoPlan plan;
  private final AgentView view;

  Undo(Submission submission, UndoPlan plan, AgentView view) {
    this.submission = submission;
    this.plan = plan;
    this.view = view;
  }

  /** PostgreSQL's message can quote an old value, so an undo's errors never take the usual way. */
  public Refusal explain(DatabaseError error, @Nullable Integer statement) {
    QualifiedName written =
        statement == null ? null : plan.statements().get(statement - 1).get(0).table().name();
    return UndoRefusals.of(error, written, view);
  }

  /** Throws {@code undo_conflict} unless the effect is the reverse of the originals'. */
  public void check(Effect effect) {
    List<Conflict> conflicts = plan.compare(effect).conflicts();
    if (!conflicts.isEmpty()) {
      throw UndoRefusals.of(conflicts, view);
    }
  }

  /** The terms, saying also what the undo will not restore. */
  public ReviewTerms brief(ReviewTerms terms, Effect effect) {
    List<String> caveats = plan.compare(effect).caveats();
    String why = terms.rule() == null ? "A person always reviews an undo." : terms.why();
    return new ReviewTerms(
        terms.rule(),
        terms.approvals(),
        terms.fromGroups(),
        (why + " " + String.join(" ", caveats)).strip());
  }

  /**
   * Throws if another undo got there first, and holds others off until the transaction ends. Rows
   * without a key could otherwise be inserted twice.
   */
  public void claim(Connection transaction) throws SQLException {
    Jdbc.update(
        transaction,
        "SELECT pg_advisory_xact_lock(?)",
        Hashes.sha256Long("undo " + submission.agent().lane().key()));
    requireNotUndone(transaction, submission.undoes());
  }

  static void requireNotUndone(Connection connection, List<UUID> originals) throws SQLException {
    Optional<Map.Entry<UUID, UUID>> undone =
        Lineage.undoneBy(connection, originals).entrySet().stream().findFirst();
    if (undone.isPresent()) {
      throw UndoRefusals.alreadyUndone(undone.get().getKey(), undone.get().getValue());
    }
  }
}
