package dev.countersign.auditor.stream;

import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;

/** The advisory lock of whoever writes the log. It is held until its connection closes. */
final class AuditorLock {
  private static final String KEY = "'countersign_state.audit_position'::regclass::oid::int, 0";

  private static final String OPERATOR_WAITS =
      """
      SELECT 1 FROM pg_locks l JOIN pg_stat_activity a USING (pid)
      WHERE l.locktype = 'advisory' AND NOT l.granted AND a.datname = current_database()
        AND (l.classid::int, l.objid::int) = (%s) AND a.usename = regexp_replace(session_user, 'auditor$', 'operator')
      """
          .formatted(KEY);

  private AuditorLock() {}

  static boolean tryTake(Connection connection) throws SQLException {
    String query = "SELECT pg_try_advisory_lock(" + KEY + ")";
    return Jdbc.first(connection, query, row -> row.getBoolean(1)).orElseThrow();
  }

  /** For the operator's login: waits until the active auditor has noticed and let go. */
  static void take(Connection operator) throws SQLException {
    Jdbc.script(operator, "SET lock_timeout = '2min'; SELECT pg_advisory_lock(" + KEY + ")");
  }

  static boolean isWanted(Connection auditor) throws SQLException {
    return Jdbc.first(auditor, OPERATOR_WAITS, row -> 1).isPresent();
  }
}
