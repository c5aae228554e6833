package dev.countersign.reviewer.queue;

import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.proposal.Proposal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A proposal in the queue, masked for one reviewer.
 *
 * @param changes its rows, if they are few enough to be read in a list; otherwise none
 */
public record Waiting(Proposal proposal, List<Change> changes) {
  /** A proposal with more rows than this is read on its own page. */
  static final int MOST_ROWS = 25;

  private static final int GLIMPSED_COLUMNS = 4;

  public String digest() {
    return proposal.effect().map(EffectSummary::digest).orElse("");
  }

  /** The first row that a statement changes directly, to tell this proposal from its neighbours. */
  public Optional<Change> firstRow() {
    return changes.stream().min(Comparator.comparing(Change::sideEffect));
  }

  /** The first few of a row's changed columns that say something. */
  public static List<String> glimpse(Change change) {
    Row key = change.key();
    return change.changed().stream()
        .filter(column -> !change.setAtCommit().contains(column))
        .filter(column -> change.operation() == Operation.UPDATE || key == null || !key.has(column))
        .limit(GLIMPSED_COLUMNS)
        .toList();
  }
}
