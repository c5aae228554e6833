package dev.countersign.auditor.stream;

import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.erasure.PersonalColumnNames;
import dev.countersign.audit.log.AuditLog;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.LogEvents;
import dev.countersign.audit.log.Ranges;
import dev.countersign.model.Failure;
import dev.countersign.platform.settings.PrivacySettings;
import dev.countersign.schemas.Topic;
import dev.countersign.store.records.AdminEvents;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Moves a log to the erasable form. It appends a copy of the whole chain, with the same hashes and
 * signatures and with the records on the second topic, and then deletes what precedes the copy.
 *
 * <p>Until then the original is whole. After a kill, the unfinished copy is stray records, which
 * the next run deletes.
 */
public final class LogMigration {
  private static final String SEGMENT_TIME = "segment.ms";

  /** Kafka frees a segment only when all of it is deleted, so the copy must begin a new one. */
  private static final Duration SHORT_SEGMENT = Duration.ofMillis(1001);

  /**
   * What was done.
   *
   * @param moved the records that were on the chain's own topic
   * @param strays the unacknowledged stray records that went with the original
   */
  public record Result(long events, long moved, long strays) {}

  private final AuditTopic topic;
  private final TrustedKeys keys;

  public LogMigration(AuditTopic topic, TrustedKeys keys) {
    this.topic = topic;
    this.keys = keys;
  }

  /** The auditor pauses until the operator's connection is closed. */
  public Result run(Connection operator, PrivacySettings privacy, String actor)
      throws SQLException {
    if (!PersonalColumnNames.isErasable(operator, privacy)) {
      throw Failure.refused(
          "New records are not erasable either. Annotate a column as personal data, or set"
              + " privacy.erasable to true and restart the auditor. Then run this again.");
    }
    try (LogTopics topics = new LogTopics(topic);
        ChainWriter writer = new ChainWriter(topic)) {
      topics.require(Topic.AUDIT_RECORDS);
      AuditorLock.take(operator);
      long end = writer.takeOver(topic, topics, true);
      Result result = survey(end);
      if (result.moved() > 0) {
        copy(topics, writer, end, result.events());
        AdminEvents.record(operator, "audit_migrated", actor, result);
      }
      return result;
    }
  }

  private Result survey(long end) {
    Ranges movable = new Ranges();
    AuditLog.Extent extent =
        topic.readChain(
            AuditTopic.Place.START,
            end,
            keys,
            event -> {
              if (event.record() != null && !LogEvents.isPermanent(event)) {
                movable.add(event.seq());
              }
            },
            flaw -> {});
    if (extent.open()) {
      throw Failure.refused(
          "Nothing was moved: no trusted key signed what follows seq %d. Run `countersign audit verify`."
              .formatted(extent.lastSeq()));
    }
    return new Result(extent.lastSeq(), movable.size(), extent.strays().size());
  }

  private void copy(LogTopics topics, ChainWriter writer, long end, long events) {
    String shortTime = Long.toString(SHORT_SEGMENT.toMillis());
    String usualTime = topics.set(SEGMENT_TIME, shortTime);
    try {
      LockSupport.parkNanos(2 * SHORT_SEGMENT.toNanos());
      long start = topics.highWatermark();
      topic.readAfter(
          AuditTopic.Place.START,
          end,
          keys,
          event -> {
            writer.append(event, true);
            String signature = event.signature();
            if (signature != null && (writer.isBatchFull() || event.seq() == events)) {
              writer.commit(link -> signature);
            }
          },
          flaw -> {});
      if (writer.committed().link().seq() != events) {
        throw Failure.refused("The log changed while it was copied. Run this again.");
      }
      topic.awaitVisible(writer.committed());
      topics.deleteBefore(start);
    } finally {
      topics.set(SEGMENT_TIME, shortTime.equals(usualTime) ? null : usualTime);
    }
  }
}
