package dev.countersign.store.records;

import dev.countersign.model.proposal.State;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/** The open proposals that wait for a service, whether or not a message told it so. */
public final class Backlog {
  private static final int MOST_OF_ONE_LANE = 1000;

  /** An open proposal, as it was when {@code touchedAt} was read. */
  public record Entry(UUID id, String lane, Instant touchedAt) {}

  private static final Jdbc.Reader<Entry> ENTRY =
      row ->
          new Entry(
              row.getObject("proposal_id", UUID.class),
              row.getString("lane"),
              Objects.requireNonNull(Jdbc.instant(row, "touched_at")));

  private Backlog() {}

  public static List<Entry> among(Connection connection, Collection<UUID> ids, State state)
      throws SQLException {
    return Jdbc.query(
        connection,
        "SELECT proposal_id, lane, touched_at FROM countersign_state.progress WHERE proposal_id = ANY (?::uuid[]) AND state = ?",
        ENTRY,
        ids,
        state);
  }

  /**
   * Those that nobody has touched for {@code age}, less the approved ones that a freeze, or the
   * wait for an auditor, holds back.
   */
  public static List<Entry> stalled(Connection connection, State state, Duration age)
      throws SQLException {
    return Jdbc.query(
        connection,
        """
        SELECT * FROM (
          SELECT g.proposal_id, g.lane, g.touched_at, row_number() OVER (PARTITION BY g.lane ORDER BY g.touched_at) AS place
          FROM countersign_state.progress g, countersign_state.control c
          WHERE g.state = ? AND g.touched_at < clock_timestamp() - ? * interval '1 ms'
            AND (g.state <> 'approved' OR NOT (c.frozen OR c.diverged)
              AND (c.compared_in <> countersign_state.incarnation()) IS NOT TRUE AND (
              g.agent <> ALL (c.frozen_agents)
              OR (SELECT p.requested_by FROM countersign.proposal p WHERE p.id = g.proposal_id) IS NOT NULL))) stalled
        WHERE place <= ? ORDER BY place
        """,
        ENTRY,
        state,
        age.toMillis(),
        MOST_OF_ONE_LANE);
  }

  /**
   * Counts an attempt before it starts, so that one which kills its process counts too. Returns its
   * number, or nothing if someone else has touched the proposal since.
   */
  public static Optional<Integer> claim(Connection connection, Entry entry) throws SQLException {
    return Jdbc.first(
        connection,
        "UPDATE countersign_state.progress SET attempts = attempts + 1, touched_at = clock_timestamp()"
            + " WHERE proposal_id = (SELECT proposal_id FROM countersign_state.progress WHERE proposal_id = ? AND touched_at = ?"
            + " FOR UPDATE SKIP LOCKED) RETURNING attempts",
        row -> row.getInt(1),
        entry.id(),
        entry.touchedAt());
  }
}
