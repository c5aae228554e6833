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
import java.util.Objects;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes commits' outcomes and row changes, in the transaction that made the writes. */
public final class Receipts {
  private static final String MORE_ROWS = "SELECT countersign_state.record_rows(?, ?::json);";
  private static final String PACK =
      "INSERT INTO countersign.row_pack (proposal_id, changes, key_hashes) VALUES (?, ?::json, ?);";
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

  /**
   * Some of a receipt's changes as a JSON array, their keys' hashes, and the ordinal after them.
   */
  @SuppressWarnings("ArrayRecordComponent") // as the driver takes it
  private record Part(String json, long[] keyHashes, int end) {}

  private Receipts() {}

  /**
   * For all but a large effect this is one round trip, COMMIT included. The log needs each outcome
   * followed by all its rows, so only the last receipt's rows are sent in parts.
   */
  public static void recordAndCommit(Connection transaction, List<Receipt> receipts)
      throws SQLException {
    Receipt last = receipts.get(receipts.size() - 1);
    boolean packed = last.proposal().submission().job() instanceof JobRole.Batch;
    List<String> rows = new ArrayList<>();
    receipts
        .subList(0, receipts.size() - 1)
        .forEach(receipt -> rows.add(part(receipt, 0, Integer.MAX_VALUE).json()));
    Part part = part(last, 0, packed ? 0 : PART_CHARACTERS);
    rows.add(part.json());
    ProposalLifecycle.commit(transaction, receipts, rows, isLast(part, last));
    UUID id = last.proposal().id();
    while (!isLast(part, last)) {
      part = part(last, part.end(), packed ? PACK_CHARACTERS : PART_CHARACTERS);
      String commit = isLast(part, last) ? "COMMIT" : "";
      if (packed) {
        Jdbc.update(transaction, PACK + commit, id, part.json(), part.keyHashes());
      } else {
        Jdbc.update(transaction, MORE_ROWS + commit, id, part.json());
      }
    }
  }

  private static boolean isLast(Part part, Receipt receipt) {
    return part.end() == receipt.changes().size();
  }

  private static Part part(Receipt receipt, int first, int characters) {
    StringBuilder rows = new StringBuilder("[");
    LongStream.Builder hashes = LongStream.builder();
    int next = first;
    for (; next < receipt.changes().size() && rows.length() < characters; next++) {
      Line line = line(next, receipt.changes().get(next));
      rows.append(next == first ? "" : ",").append(Json.write(line));
      Stream.of(line.keyHash(), line.newKeyHash()).filter(Objects::nonNull).forEach(hashes::add);
    }
    return new Part(rows.append(']').toString(), hashes.build().toArray(), next);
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
