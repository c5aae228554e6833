package dev.countersign.executor;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.countersign.database.Jdbc;
import dev.countersign.database.records.Changes;
import dev.countersign.rules.Json;
import dev.countersign.rules.effect.Change;
import dev.countersign.rules.effect.EffectSummary;
import dev.countersign.rules.effect.Operation;
import dev.countersign.rules.effect.Row;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.rules.proposal.StatementResult;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a commit's outcome and row changes, in the transaction that made the write. */
final class Receipts {
  private static final String OUTCOME =
      "SELECT countersign_state.conclude(?, ?, ?::json, ?::json);";
  private static final String ROWS =
      """
      INSERT INTO countersign.row_change (proposal_id, ordinal, "table", operation, key, old, new, changed, set_at_commit,
                                          side_effect, by_trigger, trigger_columns, key_hash, new_key_hash)
      SELECT ?, * FROM json_to_recordset(?::json) AS (
        ordinal int, "table" text, operation text, key json, old json, new json, changed json, set_at_commit json,
        side_effect boolean, by_trigger boolean, trigger_columns json, key_hash bigint, new_key_hash bigint);
      """;
  private static final int BATCH_CHARACTERS = 1 << 20;

  private record Line(
      int ordinal,
      @JsonUnwrapped Change change,
      @Nullable Long keyHash,
      @Nullable Long newKeyHash) {}

  private Receipts() {}

  /** For all but a large effect this is one round trip, COMMIT included. */
  static void recordAndCommit(
      Connection transaction,
      Proposal proposal,
      EffectSummary effect,
      List<StatementResult> results,
      List<Change> changes)
      throws SQLException {
    String sql = OUTCOME;
    List<Object> parameters =
        new ArrayList<>(
            List.of(proposal.id(), proposal.revision(), Json.write(effect), Json.write(results)));
    int next = 0;
    do {
      StringBuilder rows = new StringBuilder("[");
      for (int first = next; next < changes.size() && rows.length() < BATCH_CHARACTERS; next++) {
        rows.append(next == first ? "" : ",").append(Json.write(line(next, changes.get(next))));
      }
      parameters.addAll(List.of(proposal.id(), rows.append(']').toString()));
      Jdbc.update(
          transaction, sql + ROWS + (next == changes.size() ? "COMMIT" : ""), parameters.toArray());
      sql = "";
      parameters.clear();
    } while (next < changes.size());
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
