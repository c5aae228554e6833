package dev.countersign.store.records;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.text.Nouns;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The committed changes whose values were erased from the record. */
public final class ErasedChanges {
  private static final String FIND =
      """
      SELECT proposal_id, "table", operation, count(*) FROM countersign.every_row_change
      WHERE proposal_id = ANY (?::uuid[]) AND key::text = '{}' GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
      """;
  private static final int LISTED = 10;

  private ErasedChanges() {}

  /** How many erasures there have been. Rows that were read under a lower number may be gone. */
  public static long erasures(Connection connection) throws SQLException {
    return Jdbc.first(
            connection, "SELECT erasures FROM countersign_state.control", row -> row.getLong(1))
        .orElseThrow();
  }

  /** Throws {@code undo_conflict} if these committed proposals have any, and says which. */
  public static void refuseUndo(Connection connection, List<Proposal> originals)
      throws SQLException {
    Set<String> visible =
        originals.stream()
            .flatMap(each -> each.effect().orElseThrow().tables().stream())
            .filter(EffectSummary.Count::visible)
            .map(count -> count.table().toString())
            .collect(Collectors.toSet());
    List<String> erased =
        Jdbc.query(
            connection,
            FIND,
            row ->
                "the %s of %s in %s by proposal %s"
                    .formatted(
                        row.getString(3),
                        Nouns.count(row.getInt(4), "row"),
                        visible.contains(row.getString(2)) ? row.getString(2) : "another table",
                        row.getString(1)),
            originals.stream().map(Proposal::id).toList());
    if (!erased.isEmpty()) {
      throw new Refusal(
          Reason.UNDO_CONFLICT,
          "Rows were erased from the record, so they cannot be put back: "
              + erased.stream().limit(LISTED).collect(Collectors.joining("; "))
              + (erased.size() > LISTED ? "; and more." : "."),
          "To reverse the other rows, propose that as an ordinary change.");
    }
  }
}
