package dev.countersign.auditor.stream;

import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Finds the record_id up to which every transaction has either committed or rolled back. */
final class SettledIds {
  /** Every transaction that has drawn a record_id holds this lock until it ends. */
  private static final String WRITERS =
      """
      SELECT virtualtransaction FROM pg_locks
      WHERE relation = 'countersign.record_id'::regclass AND pid IS DISTINCT FROM pg_backend_pid()
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
      """;

  private final Connection connection;
  private long settled;
  private long drawn;
  private List<String> writers = List.of();

  SettledIds(Connection connection) {
    this.connection = connection;
  }

  /** The ids that had been drawn at an earlier call are settled once its writers have all ended. */
  long advance() throws SQLException {
    long drawnNow =
        Jdbc.first(
                connection,
                "SELECT last_value - (NOT is_called)::int FROM countersign.record_id",
                row -> row.getLong(1))
            .orElseThrow();
    List<String> writersNow = Jdbc.query(connection, WRITERS, row -> row.getString(1));
    if (writers.stream().noneMatch(writersNow::contains)) {
      settled = writersNow.isEmpty() ? drawnNow : drawn;
      drawn = drawnNow;
      writers = writersNow;
    }
    return settled;
  }
}
