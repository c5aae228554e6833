package dev.countersign.reviewer.decision;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.RowKey;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.http.Bodies;
import dev.countersign.reviewer.masking.MaskedEffects;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Starts a proposal's next revision without some of its rows. The page and the API both use it. */
public final class LeaveOuts {
  /** A row as a request names it. */
  public record NamedRow(QualifiedName table, Map<String, @Nullable String> key) {}

  private final Decisions decisions;
  private final MaskedEffects maskedEffects;

  public LeaveOuts(Decisions decisions, MaskedEffects maskedEffects) {
    this.decisions = decisions;
    this.maskedEffects = maskedEffects;
  }

  /** Why this row cannot be left out, as a sentence. Empty if it can. */
  public static Optional<String> obstacle(Proposal proposal, Change change) {
    if (proposal.submission().isJob()) {
      return Optional.of(
          "These rows are only samples of the job. Decline it, and ask for a narrower statement.");
    }
    if (proposal.submission().isUndo()) {
      return Optional.of("An undo restores all of its rows or none.");
    }
    if (change.sideEffect() || change.byTrigger()) {
      return Optional.of(
          "A cascade, a trigger or a function makes this change. Leave out the row that causes it.");
    }
    if (change.operation() == Operation.INSERT) {
      return Optional.of(
          "The row is inserted, and only a row that is updated or deleted can be left out.");
    }
    return change.key() == null
        ? Optional.of("Its table has no primary key, so the row cannot be told from others.")
        : Optional.empty();
  }

  /** Keys are matched as this reviewer sees them, so that a masked one cannot be guessed at. */
  public Proposal byKeys(Reviewer reviewer, Proposal proposal, String digest, List<NamedRow> rows)
      throws SQLException {
    decisions.requireEligible(reviewer, proposal, digest);
    Map<NamedRow, Integer> ordinals = new HashMap<>();
    Set<QualifiedName> keyless = new HashSet<>();
    List<Change> changes =
        maskedEffects.revision(reviewer, proposal, proposal.revision()).changes();
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      Row key = change.key();
      if (key == null) {
        keyless.add(change.table());
      } else if (!key.toMap().containsValue(Row.MASKED)) {
        ordinals.putIfAbsent(new NamedRow(change.table(), key.toMap()), i);
      }
    }
    List<Integer> chosen = new ArrayList<>();
    for (NamedRow row : rows) {
      Integer ordinal = ordinals.get(row);
      if (ordinal == null) {
        throw Bodies.invalid(
            keyless.contains(row.table())
                ? row.table() + " has no primary key, so none of its rows can be left out."
                : "Row "
                    + (chosen.size() + 1)
                    + " of the request is not among the proposal's changes.",
            "Give each row's table and key as the proposal's changes show them.");
      }
      chosen.add(ordinal);
    }
    return byOrdinals(reviewer, proposal, digest, chosen, null);
  }

  /** {@code ordinals} are places among the present revision's changes, from 0. */
  public Proposal byOrdinals(
      Reviewer reviewer,
      Proposal proposal,
      String digest,
      List<Integer> ordinals,
      @Nullable String comment)
      throws SQLException {
    decisions.requireEligible(reviewer, proposal, digest);
    List<Change> changes =
        maskedEffects.revision(reviewer, proposal, proposal.revision()).unmasked();
    if (ordinals.isEmpty()
        || ordinals.stream().anyMatch(each -> each < 0 || each >= changes.size())) {
      throw Bodies.invalid(
          "No row of this proposal was chosen.", "Choose at least one to leave out.");
    }
    Set<RowKey> rows = new LinkedHashSet<>();
    for (int ordinal : ordinals) {
      Change change = changes.get(ordinal);
      Optional<String> obstacle = obstacle(proposal, change);
      if (obstacle.isPresent()) {
        throw Bodies.invalid(
            "A row of " + change.table() + " cannot be left out. " + obstacle.get(),
            "Choose other rows, or decline with a comment that tells the agent what to change.");
      }
      rows.add(RowKey.of(change).orElseThrow());
    }
    if (rows.size()
        == changes.stream().filter(each -> !each.sideEffect() && !each.byTrigger()).count()) {
      throw Bodies.invalid("That would leave out every row.", "Decline the proposal instead.");
    }
    return decisions.leaveOut(reviewer, proposal.id(), digest, rows, comment);
  }
}
