package dev.countersign.store.records;

import dev.countersign.store.Database;
import dev.countersign.store.Installation;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the backlog, the switches and the replication slot for the metrics, in one query. */
public final class GaugeReadings {
  private static final String READ =
      """
      WITH backlog AS (
        SELECT s AS state, count(g.state) AS n, coalesce(extract(epoch FROM clock_timestamp() - min(g.touched_at)), 0) AS age
        FROM unnest(ARRAY['received', 'awaiting_review', 'approved']) s
        LEFT JOIN countersign_state.progress g ON g.state = s GROUP BY s),
      slot AS (SELECT * FROM pg_replication_slots WHERE slot_name = ?)
      SELECT 'open_proposals', state, n FROM backlog
      UNION ALL SELECT 'oldest_open_seconds', state, age FROM backlog
      UNION ALL SELECT 'frozen', NULL, frozen::int FROM countersign_state.control
      UNION ALL SELECT 'history_diverged', NULL, diverged::int FROM countersign_state.control
      UNION ALL SELECT 'slot_active', NULL, count(*) FROM slot WHERE active
      UNION ALL SELECT 'slot_lag_bytes', NULL, pg_current_wal_lsn() - confirmed_flush_lsn FROM slot
      UNION ALL SELECT 'slot_retained_bytes', NULL, pg_current_wal_lsn() - restart_lsn FROM slot
      UNION ALL SELECT 'slot_headroom_bytes', NULL, safe_wal_size FROM slot
      """;

  /** One value of a gauge. {@code state} is set for a gauge that has one value for each state. */
  public record Reading(String gauge, @Nullable String state, @Nullable BigDecimal value) {}

  private GaugeReadings() {}

  public static List<Reading> read(Database database, Installation installation)
      throws SQLException {
    return database.query(
        READ,
        row -> new Reading(row.getString(1), row.getString(2), row.getBigDecimal(3)),
        installation.slot());
  }
}
