package dev.countersign.store.records;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.countersign.model.Json;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.StatementResult;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes commits' outcomes and row changes, in the transaction that made the writes. */
public final class Receipts {
  private static final String MORE_ROWS = "SELECT countersign_state.record_rows(?, ?::json);";
  private static final int BATCH_CHARACTERS = 1 << 20;

  /** What to record of one proposal. */
  public record Receipt(
      Proposal proposal,
      EffectSummary effect,
      List<StatementResult> results,
      List<Change> changes) {}

  private record Line(
      int ordinal,
      @JsonUnwrapped Change change,
      @Nullable Long keyHash,
      @Nullable Long newKeyHash) {}

  /** Some of a receipt's changes as a JSON array, and the ordinal after them. */
  private record Batch(String json, int end) {}

  private Receipts() {}

  /**
   * For all but a large effect this is one round trip, COMMIT included. The log needs each outcome
   * followed by all its rows, so only the last receipt's rows are sent in batches.
   */
  public static void recordAndCommit(Connection transaction, List<Receipt> receipts)
      throws SQLException {
    Receipt last = receipts.get(receipts.size() - 1);
    List<String> rows = new ArrayList<>();
    receipts
        .subList(0, receipts.size() - 1)
        .forEach(receipt -> rows.add(batch(receipt, 0, Integer.MAX_VALUE).json()));
    Batch batch = batch(last, 0, BATCH_CHARACTERS);
    rows.add(batch.json());
    ProposalLifecycle.commit(transaction, receipts, rows, isLast(batch, last));
    while (batch.end() < last.changes().size()) {
      batch = batch(last, batch.end(), BATCH_CHARACTERS);
      Jdbc.update(
          transaction,
          MORE_ROWS + (isLast(batch, last) ? "COMMIT" : ""),
          last.proposal().id(),
          batch.json());
    }
  }

  private static boolean isLast(Batch batch, Receipt receipt) {
    return batch.end() == receipt.changes().size();
  }

  private static Batch batch(Receipt receipt, int first, int characters) {
    StringBuilder rows = new StringBuilder("[");
    int next = first;
    for (; next < receipt.changes().size() && rows.length() < characters; next++) {
      rows.append(next == first ? "" : ",")
          .append(Json.write(line(next, receipt.changes().get(next))));
    }
    return new Batch(rows.append(']').toString(), next);
  }

  private static Line line(int ordinal, Change change) {
    Row key = change.key();
    if (key == null) {
      return new Line(ordinal, change, null, null);
    }
    Row newKey = change.operation() == Operation.UPDATE ? change.row().project(key.columns()) : key;
    return new Line(
        ordinal,
        change,
        Changes.keyHash(change.table(), key),
        newKey.equals(key) ? null : Changes.keyHash(change.table(), newKey));
  }
}
