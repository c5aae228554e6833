package dev.countersign.reviewer.page;

import dev.countersign.model.Problem;
import dev.countersign.model.Row;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.store.records.Changes;
import dev.countersign.store.records.Proposals;
import dev.countersign.store.records.RowHistory;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Finds, for each row that stands in an undo's way, the proposal that left it as it is now. */
public final class LaterEdits {
  /** How far back in a row's history to look. */
  private static final int MOST_PROPOSALS = 10;

  /** A committed proposal, by what a page may say of it without a mask. */
  public record Editor(UUID proposal, String agent, @Nullable String onBehalfOf, Instant at) {}

  private LaterEdits() {}

  /** By the conflict's place in the list. An edit that did not go through Countersign has none. */
  static Map<Integer, Editor> of(Connection connection, Reviewer reviewer, Proposal undo)
      throws SQLException {
    Problem problem = undo.problem();
    List<UndoConflict> conflicts =
        problem == null || problem.conflicts() == null ? List.of() : problem.conflicts();
    Map<Integer, Editor> editors = new HashMap<>();
    for (int i = 0; i < conflicts.size(); i++) {
      Editor editor = editor(connection, reviewer, undo, conflicts.get(i));
      if (editor != null) {
        editors.put(i, editor);
      }
    }
    return editors;
  }

  private static @Nullable Editor editor(
      Connection connection, Reviewer reviewer, Proposal undo, UndoConflict conflict)
      throws SQLException {
    if (conflict.table() == null || conflict.key() == null) {
      return null;
    }
    for (RowHistory.Hit hit :
        RowHistory.find(
            connection,
            reviewer,
            conflict.table(),
            List.of(conflict.key()),
            Long.MAX_VALUE,
            MOST_PROPOSALS)) {
      if (undo.submission().undoes().contains(hit.proposal())) {
        return null;
      }
      for (Change change :
          Changes.committed(connection, hit.proposal(), Collections.max(hit.ordinals()), 1)) {
        if (explains(change, conflict)) {
          return Proposals.find(connection, hit.proposal()).map(LaterEdits::editor).orElse(null);
        }
      }
    }
    return null;
  }

  private static Editor editor(Proposal proposal) {
    Instant at = Objects.requireNonNull(proposal.outcome()).at();
    return new Editor(proposal.id(), proposal.agent().name(), proposal.agent().onBehalfOf(), at);
  }

  /** Whether the change made the row what the undo found. */
  private static boolean explains(Change change, UndoConflict conflict) {
    Row after = change.after();
    Row now = conflict.now();
    if (conflict.kind() == UndoConflict.Kind.MISSING) {
      return after == null;
    } else if (after == null || now == null) {
      return change.operation() == Operation.INSERT;
    }
    return now.columns().stream()
        .filter(change.changed()::contains)
        .anyMatch(column -> Objects.equals(after.get(column), now.get(column)));
  }
}
