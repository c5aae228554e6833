package dev.countersign.auditor.stream;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.erasure.PersonalColumnNames;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.RemovalNotice;
import dev.countersign.platform.kafka.ErasureLimits;
import dev.countersign.platform.settings.PrivacySettings;
import dev.countersign.schemas.Topic;
import java.sql.Connection;
import java.sql.SQLException;

/** Decides whether records are logged in the erasable form, and has Kafka drop the erased ones. */
final class ErasableForm {
  private final Connection connection;
  private final AuditTopic topic;
  private final LogTopics topics;
  private final ChainWriter writer;
  private final PrivacySettings privacy;
  private final ErasureLimits limits;
  private boolean on;
  private boolean hasRecords;
  private long segmentDue = System.nanoTime();

  ErasableForm(
      Connection connection,
      AuditTopic topic,
      LogTopics topics,
      ChainWriter writer,
      PrivacySettings privacy) {
    this.connection = connection;
    this.topic = topic;
    this.topics = topics;
    this.writer = writer;
    this.privacy = privacy;
    limits = new ErasureLimits(topic.kafka(), privacy.eraseWithin());
    hasRecords = topics.hasRecords();
  }

  boolean isOn() {
    return on;
  }

  boolean hasRecords() {
    return hasRecords;
  }

  /** Reads the annotations again, and prepares the topics when the form is first needed. */
  void refresh() throws SQLException {
    boolean wanted = PersonalColumnNames.isErasable(connection, privacy);
    if (wanted && !on) {
      topics.require(Topic.AUDIT_RECORDS);
      topics.limit(limits);
      hasRecords = true;
    }
    on = wanted;
  }

  /** Acts on an admin event that has just been appended, in the same Kafka transaction. */
  void appended(Event event) throws SQLException {
    RemovalNotice.in(event)
        .filter(notice -> hasRecords && topic.holds(notice.head()))
        .ifPresent(notice -> writer.erase(notice.seqs()));
    if (event.action().equals("annotate")) {
      refresh();
    }
  }

  void closeSegmentIfDue() {
    if (hasRecords && System.nanoTime() - segmentDue >= 0) {
      writer.closeRecordsSegment();
      segmentDue = System.nanoTime() + limits.segmentTime().toNanos();
    }
  }
}
