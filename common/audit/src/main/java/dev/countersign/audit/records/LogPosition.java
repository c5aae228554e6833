package dev.countersign.audit.records;

import dev.countersign.audit.chain.Link;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.AuditTopic.Place;
import dev.countersign.audit.log.Ranges;
import dev.countersign.model.Failure;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * How far the log had come when the auditor last noted it in the database. A restore takes it back
 * together with the records, so only the events after it need comparing.
 *
 * @param logged the record_ids that are in the log by {@code place}, or that no record will have
 */
public record LogPosition(Place place, Ranges logged) {
  private static final Duration LOGGED_WITHIN = Duration.ofSeconds(45);
  private static final Duration PAUSE = Duration.ofMillis(200);

  public static LogPosition start() {
    return new LogPosition(Place.START, new Ranges());
  }

  public static LogPosition read(Connection connection) throws SQLException {
    return Jdbc.first(
            connection,
            "SELECT seq, hash, topic_offset, logged::text FROM countersign_state.audit_position",
            row ->
                new LogPosition(
                    new Place(new Link(row.getLong(1), row.getString(2)), row.getLong(3)),
                    Ranges.parse(row.getString(4))))
        .orElseGet(LogPosition::start);
  }

  /**
   * Waits until the auditor has logged these records and the topic shows them. Throws a {@link
   * Failure} if it does not.
   */
  public static void awaitLogged(Connection connection, AuditTopic topic, Ranges recordIds)
      throws SQLException {
    long deadline = System.nanoTime() + LOGGED_WITHIN.toNanos();
    LogPosition position = read(connection);
    while (!recordIds.without(position.logged).isEmpty()) {
      if (System.nanoTime() - deadline > 0) {
        throw Failure.unreachable(
            "The auditor has not logged the newest records. Check that `countersign serve` is running"
                + " and that /health is green, and run this again.",
            null);
      }
      LockSupport.parkNanos(PAUSE.toNanos());
      position = read(connection);
    }
    topic.awaitVisible(position.place);
  }

  public void save(Connection connection) throws SQLException {
    Jdbc.update(
        connection,
        """
        INSERT INTO countersign_state.audit_position (seq, hash, topic_offset, logged)
        VALUES (?, ?, ?, ?::int8multirange)
        ON CONFLICT (only_row) DO UPDATE SET (seq, hash, topic_offset, logged) =
          (excluded.seq, excluded.hash, excluded.topic_offset, excluded.logged)
        """,
        place.link().seq(),
        place.link().hash(),
        place.offset(),
        logged.toString());
  }
}
