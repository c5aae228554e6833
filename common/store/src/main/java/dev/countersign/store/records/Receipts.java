package dev.countersign.store.records;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.countersign.model.Json;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.StatementResult;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes commits' outcomes and row changes, in the transaction that made the writes. */
public final class Receipts {
  private static final String MORE_ROWS = "SELECT countersign_state.record_rows(?, ?::json);";
  private static final String PACK =
      "INSERT INTO countersign.row_pack (proposal_id, first_ordinal, changes, key_hashes, new_key_hashes)"
          + " VALUES (?, ?, ?::json, ?, ?);";
  private static final int PART_CHARACTERS = 1 << 20;

  /** Whoever wants one change of a pack must open all of it. */
  private static final int PACK_CHARACTERS = 1 << 18;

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

  /** Some of a receipt's changes from one ordinal on, and a JSON array with an item for each. */
  private record Part(int first, List<Line> lines, String json) {
    int end() {
      return first + lines.size();
    }

    boolean ends(Receipt receipt) {
      return end() == receipt.changes().size();
    }

    @Nullable Long[] each(Function<Line, @Nullable Long> hash) {
      return lines.stream().map(hash).toArray(Long[]::new);
    }
  }

  private Receipts() {}

  /**
   * For all but a large effect or a job's batch this is one round trip, COMMIT included. The log
   * needs each outcome followed by all its rows, so only the last receipt's rows are sent in parts.
   */
  public static void recordAndCommit(Connection transaction, List<Receipt> receipts)
      throws SQLException {
    Receipt last = receipts.get(receipts.size() - 1);
    boolean packed = last.proposal().submission().job() instanceof JobRole.Batch;
    List<String> rows = new ArrayList<>();
    receipts
        .subList(0, receipts.size() - 1)
        .forEach(receipt -> rows.add(part(receipt, 0, Integer.MAX_VALUE, line -> line).json()));
    Part part = part(last, 0, packed ? 0 : PART_CHARACTERS, line -> line);
    rows.add(part.json());
    ProposalLifecycle.commit(transaction, receipts, rows, part.ends(last));
    while (!part.ends(last)) {
      part =
          packed ? addPack(transaction, last, part.end()) : addRows(transaction, last, part.end());
    }
  }

  private static Part addRows(Connection transaction, Receipt receipt, int first)
      throws SQLException {
    Part part = part(receipt, first, PART_CHARACTERS, line -> line);
    Jdbc.update(
        transaction,
        MORE_ROWS + (part.ends(receipt) ? "COMMIT" : ""),
        receipt.proposal().id(),
        part.json());
    return part;
  }

  private static Part addPack(Connection transaction, Receipt receipt, int first)
      throws SQLException {
    Part part = part(receipt, first, PACK_CHARACTERS, Line::change);
    Jdbc.update(
        transaction,
        PACK + (part.ends(receipt) ? "COMMIT" : ""),
        receipt.proposal().id(),
        first,
        part.json(),
        part.each(Line::keyHash),
        part.each(Line::newKeyHash));
    return part;
  }

  private static Part part(
      Receipt receipt, int first, int characters, Function<Line, Object> item) {
    StringBuilder json = new StringBuilder("[");
    List<Line> lines = new ArrayList<>();
    for (int next = first; next < receipt.changes().size() && json.length() < characters; next++) {
      Line line = line(next, receipt.changes().get(next));
      json.append(next == first ? "" : ",").append(Json.write(item.apply(line)));
      lines.add(line);
    }
    return new Part(first, lines, json.append(']').toString());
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
