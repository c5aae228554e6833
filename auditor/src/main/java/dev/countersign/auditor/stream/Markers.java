package dev.countersign.auditor.stream;

import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Messages that the auditor sends itself through the WAL. One that comes back proves that all that
 * committed before it has been streamed. That measures the lag, lets an idle slot move, and tells
 * the record_ids that were rolled back from those still to come.
 */
final class Markers {
  /** Every transaction that has drawn a record_id holds this lock until it ends. */
  private static final String DRAWERS =
      """
      SELECT virtualtransaction FROM pg_locks
      WHERE relation = 'countersign.record_id'::regclass AND pid IS DISTINCT FROM pg_backend_pid()
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
      """;

  /** One marker; every record_id up to {@code settled} had committed or rolled back before it. */
  record Marker(String content, long sentNanos, long settled) {}

  private final Connection connection;
  private final Deque<Marker> waitingCallers = new ArrayDeque<>();
  private long settled;
  private long drawn;
  private List<String> drawers = List.of();

  Markers(Connection connection) {
    this.connection = connection;
  }

  void send() throws SQLException {
    long drawnNow =
        Jdbc.first(
                connection,
                "SELECT last_value - (NOT is_called)::int FROM countersign.record_id",
                row -> row.getLong(1))
            .orElseThrow();
    List<String> drawersNow = Jdbc.query(connection, DRAWERS, row -> row.getString(1));
    if (drawers.stream().noneMatch(drawersNow::contains)) {
      settled = drawersNow.isEmpty() ? drawnNow : drawn;
      drawn = drawnNow;
      drawers = drawersNow;
    }
    // Any login may emit a message, so only one that cannot be guessed counts.
    Marker marker = new Marker(UUID.randomUUID().toString(), System.nanoTime(), settled);
    waitingCallers.add(marker);
    Jdbc.update(
        connection,
        "SELECT pg_logical_emit_message(true, ?::text, ?::text)",
        ChangeStream.MARKER_PREFIX,
        marker.content());
  }

  /** The marker with this content, if this auditor sent it. */
  Optional<Marker> receive(String content) {
    Optional<Marker> marker =
        waitingCallers.stream().filter(each -> each.content().equals(content)).findFirst();
    marker.ifPresent(
        found -> waitingCallers.removeIf(each -> each.sentNanos() - found.sentNanos() <= 0));
    return marker;
  }

  Optional<Marker> oldestUnderWay() {
    return Optional.ofNullable(waitingCallers.peekFirst());
  }
}
