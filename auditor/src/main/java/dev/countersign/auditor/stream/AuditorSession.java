package dev.countersign.auditor.stream;

import dev.countersign.audit.chain.KeyRing;
import dev.countersign.audit.chain.SigningKey;
import dev.countersign.audit.chain.VerifyingKey;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.records.Divergence;
import dev.countersign.audit.records.Position;
import dev.countersign.audit.records.Ranges;
import dev.countersign.audit.records.RecordEntry;
import dev.countersign.audit.records.RecordTables;
import dev.countersign.model.Failure;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.AdminEvents;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One spell as the active auditor. All its database work is on the connection that holds the lock,
 * so none can happen once the lock is lost. Any failure ends it, and the next one recovers.
 */
final class AuditorSession implements ChangeStream.Sink {
  private static final Logger LOG = LoggerFactory.getLogger(AuditorSession.class);
  private static final String KEY_EVENT = "audit_key";

  private final Connection connection;
  private final Slot slot;
  private final ChainWriter writer;
  private final Status status;
  private final Markers markers;
  private final Position resumed;
  private final Ranges logged;
  private final Appender appender;
  private boolean stopped;

  /** Takes over the topic, and compares it with the database. */
  AuditorSession(
      Slot slot, AuditTopic topic, ChainWriter writer, SigningKey key, KeyRing keys, Status status)
      throws SQLException {
    this.connection = slot.connection();
    this.slot = slot;
    this.writer = writer;
    this.status = status;
    markers = new Markers(connection);
    long end;
    try (Retention retention = new Retention(topic)) {
      retention.require();
      writer.fence();
      end = retention.highWatermark();
      if (topic.readableEnd() < end) {
        LOG.warn("Kafka holds a batch of the audit topic open: aborting it, to write it again");
        writer.abortForgottenBatch();
      }
    }
    resumed = Recovery.run(connection, topic, end, keys.with(announcedKeys()));
    logged = resumed.logged();
    writer.resumeAt(resumed.place());
    announce(key);
    appender = new Appender(writer, logged, key, status);
  }

  /** Makes sure that the slot will stream every record that the log lacks. */
  void prepareSlot() throws SQLException {
    slot.evictReader();
    Optional<String> doubt = slot.doubt(resumed.lsn());
    if (doubt.isEmpty()) {
      return;
    }
    new Position(writer.committed(), logged, null).save(connection);
    long lsn = slot.renew();
    boolean first = resumed.place().link().seq() == 0;
    long filled = fillIn(Long.MAX_VALUE);
    if (!first) {
      LOG.warn("At start {}: filled in {} records from the tables", doubt.get(), filled);
      AdminEvents.record(
          connection, "audit_slot_lost", "auditor", Map.of("cause", doubt.get(), "filled", filled));
    }
    new Position(writer.committed(), logged, lsn).save(connection);
  }

  /** Sends the next marker, and takes up a rotated key. */
  synchronized void tick(SigningKey key) throws SQLException {
    if (!key.publicKey().equals(appender.key().publicKey())) {
      announce(key);
      appender.signWith(key);
    }
    if (Divergence.isUncompared(connection)) {
      throw Failure.unreachable("Countersign's tables were replaced or rewritten.", null);
    }
    markers.send();
    markers.oldestUnderWay().ifPresent(marker -> status.behindSince(marker.sentNanos()));
  }

  /** Waits for the work in hand, and takes no more. */
  synchronized void stop() {
    stopped = true;
  }

  @Override
  public synchronized void record(RecordEntry entry) {
    if (!stopped) {
      appender.add(entry);
    }
  }

  @Override
  public synchronized void endOfBatch() {
    if (!stopped) {
      appender.flushIfWhole();
    }
  }

  @Override
  public synchronized boolean marker(String content, long lsn) throws SQLException {
    Optional<Markers.Marker> marker = stopped ? Optional.empty() : markers.receive(content);
    if (marker.isEmpty()) {
      return false;
    }
    appender.flush();
    long end = marker.get().settled() + 1;
    long missed = fillIn(end);
    if (missed > 0) {
      LOG.error("The stream passed over {} records, which were filled in from the tables", missed);
      AdminEvents.record(connection, "audit_gap_filled", "auditor", Map.of("filled", missed));
    }
    logged.add(1, end);
    new Position(writer.committed(), logged, lsn).save(connection);
    status.caughtUp(marker.get().sentNanos());
    markers.oldestUnderWay().ifPresent(next -> status.behindSince(next.sentNanos()));
    return true;
  }

  private long fillIn(long end) throws SQLException {
    long count = RecordTables.read(connection, logged.gaps(1, end), appender::add);
    appender.flush();
    return count;
  }

  /** Lets another auditor, with another key, believe the batches that this one signs. */
  private void announce(SigningKey key) throws SQLException {
    VerifyingKey publicKey = key.publicKey();
    if (!announcedKeys().contains(publicKey)) {
      AdminEvents.record(
          connection,
          KEY_EVENT,
          "auditor",
          Map.of("key_id", publicKey.id(), "public_key", publicKey.base64()));
    }
  }

  private List<VerifyingKey> announcedKeys() throws SQLException {
    return Jdbc.query(
        connection,
        "SELECT detail ->> 'public_key' FROM countersign.admin_event WHERE action = ? AND recorded_by = session_user",
        row -> VerifyingKey.parse(row.getString(1)),
        KEY_EVENT);
  }
}
