package dev.countersign.audit.records;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.Ranges;
import dev.countersign.model.Failure;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Compares a whole log with the record tables, in both directions. Start it before reading. */
public final class LogComparison implements Consumer<Event> {
  /** One disagreement; {@code seq} is null for a row that the log lacks. */
  public record Difference(@Nullable Long seq, String type, long recordId, String reason) {}

  /**
   * What was found.
   *
   * @param waiting rows that the auditor has not reached, which is lag and no difference
   * @param reconciled events that the database lost and an operator acknowledged
   * @param first some of the differences
   */
  public record Result(
      long matched, long waiting, long reconciled, long differences, List<Difference> first) {}

  private static final int LISTED = 20;

  private final Connection connection;
  private final boolean whole;
  private final LogPosition before;
  private final Ranges acknowledged;
  private final RecordMatcher matcher;
  private final Ranges matched = new Ranges();
  private final Ranges edited = new Ranges();
  private final List<Difference> first = new ArrayList<>();
  private long waiting;
  private long reconciled;
  private long differences;

  /** An export is not {@code whole}: any record may lie outside it. */
  public LogComparison(Connection connection, boolean whole) throws SQLException {
    this.whole = whole;
    this.connection = connection;
    before = LogPosition.read(connection);
    acknowledged = Divergence.reconciled(connection);
    matcher = new RecordMatcher(connection, new Findings());
  }

  /** The log must be read at least this far, or rows that it has would seem to be missing. */
  public AuditTopic.Place logged() {
    return before.place();
  }

  @Override
  public void accept(Event event) {
    matcher.accept(event);
  }

  /** Call it after the last event. */
  public Result finish() throws SQLException {
    matcher.flush();
    RecordTables.read(
        connection,
        matched.gaps(Long.MIN_VALUE, Long.MAX_VALUE),
        row -> {
          if (edited.contains(row.recordId())) {
            return;
          }
          if (whole && (row.recordId() < 1 || before.logged().contains(row.recordId()))) {
            differ(
                null,
                row.type(),
                row.recordId(),
                "the auditor has passed this row, but the log lacks it");
          } else {
            waiting++;
          }
        });
    return new Result(matched.size(), waiting, reconciled, differences, List.copyOf(first));
  }

  private void differ(@Nullable Long seq, String type, long recordId, String reason) {
    if (differences++ < LISTED) {
      first.add(new Difference(seq, type, recordId, reason));
    }
  }

  private final class Findings implements RecordMatcher.Listener {
    @Override
    public void same(Event event, long recordId) {
      if (!matched.add(recordId)) {
        differ(event.seq(), event.type(), recordId, "the log has this record twice");
      }
    }

    @Override
    public void missing(Event event, boolean replaced) {
      if (acknowledged.contains(event.seq())) {
        reconciled++;
      } else {
        edited.add(event.recordId());
        String reason = replaced ? "the database's row differs" : "the database lacks this record";
        differ(event.seq(), event.type(), event.recordId(), reason);
      }
    }

    @Override
    public void withheld(Event event) {
      if (!whole) {
        throw Failure.usage(
            "The record of seq %d is withheld, so it cannot be compared with the database. Use the topic or a whole export."
                .formatted(event.seq()));
      }
    }

    @Override
    public void twin(RecordEntry row) {
      differ(null, row.type(), row.recordId(), "this row shares its record_id with a logged one");
    }
  }
}
