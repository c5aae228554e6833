package dev.countersign.undo;

import dev.countersign.guard.analysis.Guard;
import dev.countersign.guard.analysis.Purpose;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.model.ColumnName;
import dev.countersign.model.Limits;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.effect.Change;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Statement;
import dev.countersign.model.proposal.Submission;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.Changes;
import dev.countersign.store.records.ErasedChanges;
import dev.countersign.store.records.Proposals;
import dev.countersign.store.records.UndoLineage;
import dev.countersign.undo.plan.Original;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Reads the committed proposals that an undo is to reverse. */
final class Originals {
  private static final int PAGE = 10_000;

  /** Records name the column beside each value, which the limit on an effect does not count. */
  private static final long MOST_RECORDED_BYTES = 4L * Limits.EFFECT_BYTES;

  private Originals() {}

  /** Oldest first. Throws a {@link Refusal} if they cannot be undone, whatever the rows hold. */
  static List<Original> read(Connection connection, Submission undo, AgentView view)
      throws SQLException {
    List<Proposal> proposals = proposals(connection, undo);
    ErasedChanges.refuseUndo(connection, proposals);
    requireNotUndone(connection, undo.undoes());
    Set<ColumnName> assigned = new HashSet<>();
    statements(connection, proposals).forEach(sql -> assigned.addAll(assigned(sql, view)));
    List<Original> originals = new ArrayList<>();
    for (Map.Entry<UUID, List<Change>> each : committed(connection, undo.undoes()).entrySet()) {
      List<Change> changes = each.getValue();
      originals.add(
          new Original(
              changes,
              assigned,
              ColumnRenames.since(connection, each.getKey(), changes, view.catalog())));
    }
    return originals;
  }

  static void requireNotUndone(Connection connection, List<UUID> originals) throws SQLException {
    Optional<Map.Entry<UUID, UUID>> undone =
        UndoLineage.undoneBy(connection, originals).entrySet().stream().findFirst();
    if (undone.isPresent()) {
      throw UndoRefusals.alreadyUndone(undone.get().getKey(), undone.get().getValue());
    }
  }

  /** The columns that a statement names; none if the guard no longer passes it. */
  private static Set<ColumnName> assigned(String sql, AgentView view) {
    try {
      return Guard.check(sql, Purpose.WRITE, view).authorship().assignments().keySet();
    } catch (Refusal refusal) {
      return Set.of();
    }
  }

  /** Takes no other service's word that these are the agent's own, and committed. */
  private static List<Proposal> proposals(Connection connection, Submission undo)
      throws SQLException {
    List<Proposal> originals = Proposals.load(connection, undo.undoes());
    if (originals.size() != undo.undoes().size()
        || !originals.stream()
            .allMatch(each -> each.state() == State.COMMITTED && each.isVisibleTo(undo.agent()))) {
      throw new Refusal(
          Reason.UNDO_CONFLICT,
          "An undo can reverse only what its own agent committed, in the same tenant and workspace.",
          "Ask for the undo of a committed proposal.");
    }
    if (originals.stream().anyMatch(each -> each.effect().orElseThrow().rows() == 0)) {
      throw UndoRefusals.schemaChange();
    }
    return originals;
  }

  /** Each proposal's changes, in the order of their commits. */
  private static Map<UUID, List<Change>> committed(Connection connection, List<UUID> ids)
      throws SQLException {
    long bytes =
        Jdbc.first(
                connection,
                "SELECT sum(coalesce(octet_length(old::text), 0) + coalesce(octet_length(new::text), 0))"
                    + " FROM countersign.every_row_change WHERE proposal_id = ANY (?::uuid[])",
                row -> row.getLong(1),
                ids)
            .orElseThrow();
    if (ids.size() > 1 && bytes > MOST_RECORDED_BYTES) {
      throw UndoRefusals.tooLarge();
    }
    List<UUID> newestFirst = UndoLineage.newestFirst(connection, ids);
    Map<UUID, List<Change>> committed = new LinkedHashMap<>();
    for (int i = newestFirst.size() - 1; i >= 0; i--) {
      List<Change> changes = new ArrayList<>();
      for (int from = 0; changes.size() == from; from += PAGE) {
        changes.addAll(Changes.committed(connection, newestFirst.get(i), from, PAGE));
      }
      committed.put(newestFirst.get(i), changes);
    }
    return committed;
  }

  /** The SQL of these proposals, and for those that are undos, of the proposals behind them. */
  private static Set<String> statements(Connection connection, List<Proposal> originals)
      throws SQLException {
    Set<String> statements = new HashSet<>();
    for (List<Proposal> proposals = originals; !proposals.isEmpty(); ) {
      Set<UUID> behind = new HashSet<>();
      for (Proposal proposal : proposals) {
        proposal.submission().statements().stream().map(Statement::sql).forEach(statements::add);
        behind.addAll(proposal.submission().undoes());
      }
      proposals = behind.isEmpty() ? List.of() : Proposals.load(connection, behind);
    }
    return statements;
  }
}
