package dev.countersign.audit.erasure;

import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.log.AuditLog;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.LogEvents;
import dev.countersign.audit.log.Ranges;
import dev.countersign.audit.log.RemovalNotice;
import dev.countersign.audit.records.LogPosition;
import dev.countersign.audit.records.RemovalNotices;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Removes the records that are older than the retention, from the tables and from the log. */
public final class Pruner {
  /**
   * What went, or would go.
   *
   * @param inline the events whose records stay on the chain's own topic until it is migrated
   */
  public record Result(long records, int notices, Ranges inline) {}

  private final Connection connection;
  private final AuditTopic topic;
  private final TrustedKeys keys;

  public Pruner(Connection connection, AuditTopic topic, TrustedKeys keys) {
    this.connection = connection;
    this.topic = topic;
    this.keys = keys;
  }

  /** Each notice is a short transaction of its own, so it can be stopped at any moment. */
  public Result prune(Duration retention, String actor, boolean dryRun) throws SQLException {
    Instant now =
        Jdbc.first(connection, "SELECT now()", row -> row.getTimestamp(1).toInstant())
            .orElseThrow();
    Instant before = now.minus(retention);
    Ranges all = new Ranges();
    Ranges allSeqs = new Ranges();
    int notices = 0;
    for (List<Ranges> batches = expired(before, all);
        !batches.isEmpty();
        batches = expired(before, all)) {
      Map<Ranges, Ranges> seqs = new IdentityHashMap<>();
      batches.forEach(ids -> seqs.put(ids, new Ranges()));
      AuditTopic.Place head = findInLog(seqs, now);
      for (Ranges ids : batches) {
        Ranges itsSeqs = Objects.requireNonNull(seqs.get(ids));
        if (!dryRun) {
          String reason = "privacy.retention: ended before " + before;
          RemovalNotices.apply(
              connection,
              actor,
              new RemovalNotice(
                  reason, head, itsSeqs, ids, null, now, List.of(), List.of(), List.of()));
        }
        all.addAll(ids);
        allSeqs.addAll(itsSeqs);
        notices++;
      }
    }
    return new Result(all.size(), notices, allSeqs.isEmpty() ? allSeqs : topic.inline(allSeqs));
  }

  private List<Ranges> expired(Instant before, Ranges done) throws SQLException {
    return Jdbc.query(
        connection,
        "SELECT countersign_state.expired_records(?, ?, ?::int8multirange)::text",
        row -> Ranges.parse(row.getString(1)),
        before,
        LogEvents.PERMANENT,
        done.toString());
  }

  /** Fills in the seqs of each batch of record ids, and returns the log's head. */
  private AuditTopic.Place findInLog(Map<Ranges, Ranges> seqsByIds, Instant chosenAt)
      throws SQLException {
    topic.awaitVisible(LogPosition.read(connection).place());
    AuditLog.Reader reader =
        event -> {
          if (event.readable() != null && !LogEvents.isPermanent(event)) {
            long id = event.recordId();
            seqsByIds.forEach(
                (ids, seqs) -> {
                  if (ids.contains(id) && event.time().isBefore(chosenAt)) {
                    seqs.add(event.seq());
                  }
                });
          }
        };
    return Eraser.readAll(topic, keys, AuditTopic.Place.START, reader);
  }
}
