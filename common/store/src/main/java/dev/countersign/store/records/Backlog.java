package dev.countersign.store.records;

import dev.countersign.model.Json;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Submission;
import dev.countersign.store.Jdbc;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/** Finds the open proposals that wait for a service, whether or not a message told it so. */
public final class Backlog {
  /** Why the proposal in row {@code g} of progress may not commit for now, or NULL. */
  static final String HOLD =
      """
      (SELECT CASE WHEN g.state <> 'approved' THEN NULL
                   WHEN c.frozen THEN 'unfreeze'
                   WHEN g.agent = ANY (c.frozen_agents)
                        AND (SELECT p.requested_by FROM countersign.proposal p WHERE p.id = g.proposal_id) IS NULL THEN 'unfreeze'
                   WHEN c.diverged OR c.compared_in <> countersign_state.incarnation() THEN 'auditor' END
       FROM countersign_state.control c WHERE c.only_row)""";

  /** Whether an attempt may begin on the proposal in row {@code g} of progress. */
  static final String DUE =
      "g.next_attempt_at <= clock_timestamp() AND " + HOLD + " IS NULL AND NOT " + Jobs.PAUSED;

  private static final String UNDOES =
      "(SELECT json_array_length(p.undoes) > 0 FROM countersign.proposal p WHERE p.id = g.proposal_id) AS undoes";

  private static final int MOST_OF_ONE_LANE = 1000;

  /**
   * An open proposal that is due for an attempt.
   *
   * @param bytes the size of its statements
   * @param attempts how many earlier attempts began and never finished
   * @param undoes whether it is an undo, which has no statements until it is planned
   */
  public record Entry(UUID id, String lane, String agent, int bytes, int attempts, boolean undoes) {
    /** For a proposal that has just entered its state. Its claim finds out whether it is due. */
    public static Entry fresh(Submission proposal) {
      return new Entry(
          proposal.id(),
          proposal.agent().lane().key(),
          proposal.agent().name(),
          Json.write(proposal.statements()).getBytes(StandardCharsets.UTF_8).length,
          0,
          proposal.isUndo());
    }
  }

  private Backlog() {}

  /** Those of the ids that are due in {@code state}, oldest first. */
  public static List<Entry> among(Connection connection, Collection<UUID> ids, State state)
      throws SQLException {
    return Jdbc.query(
        connection,
        "SELECT *, "
            + UNDOES
            + " FROM countersign_state.progress g WHERE proposal_id = ANY (?::uuid[]) AND state = ? AND "
            + DUE
            + " ORDER BY touched_at",
        Backlog::read,
        ids,
        state);
  }

  /** Those that are due, and entered {@code state} at least {@code age} ago. */
  public static List<Entry> stalled(Connection connection, State state, Duration age)
      throws SQLException {
    return Jdbc.query(
        connection,
        """
        SELECT *, %s FROM (
          SELECT g.*, row_number() OVER (PARTITION BY g.lane ORDER BY g.touched_at) AS place
          FROM countersign_state.progress g
          WHERE g.state = ? AND g.touched_at < clock_timestamp() - ? * interval '1 ms' AND %s) g
        WHERE place <= ? ORDER BY place
        """
            .formatted(UNDOES, DUE),
        Backlog::read,
        state,
        age.toMillis(),
        MOST_OF_ONE_LANE);
  }

  /** The size of the recorded rows that a proposal would undo. */
  public static long undoneBytes(Connection connection, UUID undo) throws SQLException {
    return Jdbc.first(
            connection,
            """
            SELECT sum(octet_length(concat(c.old, c.new)))
            FROM countersign.proposal p, json_array_elements_text(p.undoes) undone, countersign.every_row_change c
            WHERE p.id = ? AND c.proposal_id = undone::uuid
            """,
            row -> row.getLong(1),
            undo)
        .orElseThrow();
  }

  private static Entry read(ResultSet row) throws SQLException {
    return new Entry(
        row.getObject("proposal_id", UUID.class),
        row.getString("lane"),
        row.getString("agent"),
        row.getInt("bytes"),
        row.getInt("attempts"),
        row.getBoolean("undoes"));
  }
}
