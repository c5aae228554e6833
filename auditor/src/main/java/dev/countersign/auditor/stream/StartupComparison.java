package dev.countersign.auditor.stream;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.log.AuditLog;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.Ranges;
import dev.countersign.audit.log.RemovalNotice;
import dev.countersign.audit.records.Divergence;
import dev.countersign.audit.records.LogPosition;
import dev.countersign.audit.records.RecordMatcher;
import dev.countersign.audit.records.RemovalNotices;
import dev.countersign.model.Failure;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.AdminEvents;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the log's end, and compares the events after the saved position with the database, to tell
 * whether either has lost records. After PostgreSQL has restarted, commits wait for this.
 */
final class StartupComparison implements RecordMatcher.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(StartupComparison.class);

  private final Connection connection;
  private final LogPosition saved;
  private final LogPosition from;
  private final Ranges acknowledged;
  private final Ranges lost = new Ranges();
  private final List<Event> lostRemovals = new ArrayList<>();
  private boolean savedSeen;
  private @Nullable Flaw firstFlaw;

  private StartupComparison(Connection connection, AuditTopic topic) throws SQLException {
    this.connection = connection;
    saved = LogPosition.read(connection);
    savedSeen = topic.has(saved.place());
    from = savedSeen ? saved : LogPosition.start();
    acknowledged = Divergence.reconciled(connection);
  }

  /** Saves and returns the position at the topic's end. Earlier writers must be fenced. */
  static LogPosition run(Connection connection, AuditTopic topic, long end, TrustedKeys keys)
      throws SQLException {
    return new StartupComparison(connection, topic).readOn(topic, end, keys);
  }

  private LogPosition readOn(AuditTopic topic, long end, TrustedKeys keys) throws SQLException {
    RecordMatcher matcher = new RecordMatcher(connection, this);
    AuditLog.Extent tail =
        topic.readAfter(
            from.place(),
            end,
            keys,
            event -> {
              savedSeen |= event.link().equals(saved.place().link());
              matcher.accept(event);
            },
            flaw -> firstFlaw = firstFlaw == null ? flaw : firstFlaw);
    matcher.flush();
    if (tail.open() && tail.head().link().seq() == 0) {
      throw Failure.usage(
          ("The topic %s holds a log that none of this auditor's keys signed. Restore the secret"
                  + " audit.public_keys that belongs to it, or choose another kafka.topic_prefix.")
              .formatted(topic.name()));
    }
    LogPosition now = new LogPosition(tail.head(), from.logged());
    return Jdbc.transaction(connection, transaction -> conclude(now));
  }

  private LogPosition conclude(LogPosition now) throws SQLException {
    if (firstFlaw != null) {
      LOG.error("Someone else has changed the audit log, at {}", firstFlaw);
      AdminEvents.record(connection, "audit_foreign_records", "auditor", firstFlaw);
    }
    if (!savedSeen) {
      long had = saved.place().link().seq();
      long has = now.place().link().seq();
      LOG.error("The audit topic had {} events and has lost some: it goes on from {}", had, has);
      AdminEvents.record(
          connection,
          "audit_log_shortened",
          "auditor",
          Map.of("had_seq", had, "had_hash", saved.place().link().hash(), "has_seq", has));
    }
    if (!lost.isEmpty()) {
      LOG.error(
          "history_diverged: the audit log has {} records that the database lacks, as after a restore."
              + " Nothing commits until `countersign audit reconcile` is run.",
          lost.size());
      Divergence.declare(connection, lost);
    }
    for (Event event : lostRemovals) {
      LOG.warn(
          "The database lacks the {} of seq {}: applying it again", event.action(), event.seq());
      RemovalNotices.apply(
          connection, event.fields().path("actor").asText(), RemovalNotice.in(event).orElseThrow());
    }
    now.save(connection);
    Jdbc.update(
        connection,
        "UPDATE countersign_state.control SET compared_in = countersign_state.incarnation()");
    return now;
  }

  @Override
  public void same(Event event, long recordId) {
    from.logged().add(recordId);
  }

  @Override
  public void missing(Event event, boolean replaced) {
    if (!acknowledged.contains(event.seq())) {
      lost.add(event.seq());
      RemovalNotice.in(event).ifPresent(notice -> lostRemovals.add(event));
    }
  }
}
