package dev.countersign.audit.records;

import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.log.Acknowledgement;
import dev.countersign.audit.log.AuditLog;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.Ranges;
import dev.countersign.model.Failure;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.AdminEvents;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Records on the audit topic that the auditor did not write. */
public final class StrayRecords {
  private StrayRecords() {}

  /**
   * Records an acknowledgement of those that have none, waits until it is logged, and returns their
   * offsets. A log that has lost events is refused, since no acknowledgement mends that.
   */
  public static Ranges acknowledge(
      Connection operator, AuditTopic topic, TrustedKeys keys, String actor, String reason)
      throws SQLException {
    List<String> firstHash = new ArrayList<>();
    AuditLog.Reader reader =
        event -> {
          if (event.seq() == 1) {
            firstHash.add(event.hash());
          }
        };
    Ranges strays =
        topic
            .readChain(AuditTopic.Place.START, topic.readableEnd(), keys, reader, flaw -> {})
            .strays();
    if (strays.isEmpty()) {
      return strays;
    } else if (firstHash.isEmpty()) {
      throw Failure.refused(
          "No trusted key has signed anything on the topic. Check the keys, and that the auditor runs.");
    }
    AdminEvents.record(
        operator,
        Acknowledgement.ACTION,
        actor,
        new Acknowledgement(reason, strays, firstHash.get(0)));
    Ranges recorded = new Ranges();
    Jdbc.first(operator, "SELECT currval('countersign.record_id')", row -> row.getLong(1))
        .ifPresent(recorded::add);
    LogPosition.awaitLogged(operator, topic, recorded);
    return strays;
  }
}
