package dev.countersign.audit.log;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.Event;
import dev.countersign.store.RecordType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The detail of an {@code erase} or {@code prune} event. It says what goes from the log and from
 * the tables, fully enough to be applied again after a restore, and holds no personal value.
 *
 * @param head a signed place at or after every seq that it names. In a log without that place, such
 *     as a clone's, the notice names no event.
 * @param table for an erasure, the table of the person's row
 * @param chosenAt for expired records, when they were chosen. A later record with one of their ids
 *     was written after a restore.
 * @param withdraws the proposals that cannot go on without what is erased
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RemovalNotice(
    String reason,
    AuditTopic.Place head,
    Ranges seqs,
    Ranges recordIds,
    @Nullable String table,
    @Nullable Instant chosenAt,
    List<ErasedRecord> records,
    List<ErasedPreview> previews,
    List<String> withdraws) {
  public static final String ERASE = "erase";
  public static final String PRUNE = "prune";

  /**
   * One record that held the person's data.
   *
   * @param seq null if the log's copy went earlier
   * @param kept its fields that cannot hold personal data
   * @param parts the columns to blank in the table, each with the places of the items concerned
   */
  public record ErasedRecord(
      RecordType type, @Nullable Long seq, JsonNode kept, Map<String, List<String>> parts) {}

  /** The places of the person's rows in one part of a preview. */
  public record ErasedPreview(String proposalId, int revision, int part, List<Integer> places) {}

  public RemovalNotice {
    Stream.of(head, seqs, recordIds, records, previews, withdraws).forEach(Objects::requireNonNull);
  }

  public static Optional<RemovalNotice> in(Event event) {
    return List.of(ERASE, PRUNE).contains(event.action()) ? in(event.fields()) : Optional.empty();
  }

  /** Reads the record of an {@code erase} or {@code prune} event. */
  public static Optional<RemovalNotice> in(JsonNode record) {
    return LogEvents.detail(record, RemovalNotice.class);
  }

  public boolean covers(long seq, long recordId) {
    return seqs.contains(seq) && recordIds.contains(recordId);
  }
}
