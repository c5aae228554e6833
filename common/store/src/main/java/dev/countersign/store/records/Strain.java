package dev.countersign.store.records;

import dev.countersign.model.Coded;
import dev.countersign.model.job.JobProgress;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** Asks whether the database is under a strain that a job should not add to. */
public final class Strain {
  /**
   * Only a member of pg_read_all_stats sees a replica's lag in seconds. Anyone sees how much WAL
   * its slot holds back. The auditor saves its position every few seconds, hence its wide margin.
   */
  private static final String QUERY =
      """
      SELECT CASE
        WHEN EXISTS (SELECT FROM pg_stat_replication r WHERE replay_lag > interval '5 s' AND NOT starts_with(usename, ?))
          OR EXISTS (SELECT FROM pg_replication_slots WHERE active AND NOT temporary
                     AND pg_current_wal_lsn() - coalesce(confirmed_flush_lsn, restart_lsn) > 256 * 1024 * 1024) THEN 'replica_lag'
        WHEN EXISTS (SELECT FROM countersign_state.audit_position
                     WHERE (SELECT max(record_id) FROM countersign.outcome) - upper(logged) > 200000) THEN 'audit_lag'
        WHEN EXISTS (SELECT FROM pg_locks WHERE waitstart < clock_timestamp() - interval '500 ms') THEN 'lock_waits'
        END""";

  private Strain() {}

  public static Optional<JobProgress.SlowedBy> read(Connection connection) throws SQLException {
    return Jdbc.query(
            connection,
            QUERY,
            row -> Optional.ofNullable(row.getString(1)),
            Installation.LOGIN_PREFIX)
        .get(0)
        .map(code -> Coded.of(JobProgress.SlowedBy.class, code));
  }
}
