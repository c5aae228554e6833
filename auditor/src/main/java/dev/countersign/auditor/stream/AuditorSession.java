package dev.countersign.auditor.stream;

import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.Ranges;
import dev.countersign.audit.records.Divergence;
import dev.countersign.audit.records.KeyRecords;
import dev.countersign.audit.records.LogPosition;
import dev.countersign.audit.records.RecordEntry;
import dev.countersign.audit.records.RecordTables;
import dev.countersign.model.Failure;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.PrivacySettings;
import dev.countersign.schemas.Topic;
import java.sql.Connection;
import java.sql.SQLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One period as the active auditor. All its database work is on the connection that holds the lock,
 * so none can happen once the lock is lost. Any failure ends it, and the next one recovers.
 *
 * <p>Records come from the stream, in commit order. The slot is new in every period, so what
 * committed before it is read from the tables, and so is whatever the stream does not bring.
 */
final class AuditorSession implements ChangeStream.Sink {
  private static final Logger LOG = LoggerFactory.getLogger(AuditorSession.class);

  /** How many ticks the stream may bring nothing while records wait. */
  private static final int SILENT_TICKS = 3;

  private final Connection connection;
  private final ReplicationSlot slot;
  private final ChainWriter writer;
  private final AuditorStatus status;
  private final SettledIds settled;
  private final Ranges logged;
  private final ErasableForm form;
  private final RecordAppender appender;
  private String savedPosition = "";
  private boolean streaming;
  private int silentTicks;
  private boolean stopped;

  /** Takes over the topic, and compares it with the database. */
  AuditorSession(
      ReplicationSlot slot,
      AuditTopic topic,
      LogTopics topics,
      ChainWriter writer,
      PrivacySettings privacy,
      Home home,
      AuditorStatus status)
      throws SQLException {
    this.connection = slot.connection();
    this.slot = slot;
    this.writer = writer;
    this.status = status;
    settled = new SettledIds(connection);
    topics.require(Topic.AUDIT);
    form = new ErasableForm(connection, topic, topics, writer, privacy);
    form.refresh();
    long end = writer.takeOver(topic, topics, form.hasRecords());
    KeyRecords keys = new KeyRecords(connection, home);
    LogPosition resumed = StartupComparison.run(connection, topic, end, keys.trusted());
    logged = resumed.logged();
    writer.resumeAt(resumed.place());
    try {
      AuditKeys.retireEarlierKeys(home, resumed.place().link().seq());
    } catch (Failure readOnly) {
      LOG.warn(
          "Run `countersign secrets rotate` to limit the rotated audit keys. {}",
          readOnly.getMessage());
    }
    keys.signingKey();
    appender = new RecordAppender(writer, logged, keys, form, status);
  }

  /** Looks for records that the stream has not brought, and saves how far the log has come. */
  synchronized void tick() throws SQLException {
    if (Divergence.isUncompared(connection)) {
      throw Failure.unreachable("Countersign's tables were replaced or rewritten.", null);
    }
    if (AuditorLock.isWanted(connection)) {
      throw Failure.unreachable("It pauses while `countersign audit migrate` runs.", null);
    }
    if (!streaming) {
      fillIn();
    }
    long end = settled.advance() + 1;
    RecordTables.Backlog backlog = RecordTables.backlog(connection, logged.gaps(1, end));
    // An id that is settled and has no row was rolled back.
    logged.addAll(backlog.ids().gaps(1, end));
    silentTicks = backlog.ids().isEmpty() && appender.isBetweenCommits() ? 0 : silentTicks + 1;
    if (silentTicks > SILENT_TICKS) {
      if (!appender.isBetweenCommits()) {
        throw Failure.unreachable("The stream stopped in the middle of a commit.", null);
      }
      LOG.warn("The stream has not brought {} records: reading the tables", backlog.ids().size());
      fillIn();
    }
    if (appender.isBetweenCommits()) {
      appender.flush();
      savePosition();
    }
    form.closeSegmentIfDue();
    status.lagging(backlog.age());
    if (streaming || slot.exists()) {
      status.working();
    }
  }

  /** Waits for the work in hand, and takes no more. */
  synchronized void stop() {
    stopped = true;
  }

  @Override
  public synchronized void record(RecordEntry entry) throws SQLException {
    if (stopped) {
      return;
    }
    if (!streaming) {
      // The slot exists by now, so the tables have every record that it will not stream.
      fillIn();
      streaming = true;
    }
    silentTicks = 0;
    appender.add(entry);
  }

  @Override
  public synchronized void endOfBatch() throws SQLException {
    if (!stopped && appender.isBetweenCommits()) {
      appender.flush();
    }
  }

  private void fillIn() throws SQLException {
    RecordTables.read(connection, logged.gaps(1, Long.MAX_VALUE), appender::add);
    appender.flush();
  }

  /** An idle auditor writes nothing, so that it sends nothing to the database's other slots. */
  private void savePosition() throws SQLException {
    LogPosition position = new LogPosition(writer.committed(), logged);
    String text = position.toString();
    if (!text.equals(savedPosition)) {
      position.save(connection);
      savedPosition = text;
    }
  }
}
