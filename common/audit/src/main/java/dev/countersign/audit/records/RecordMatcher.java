package dev.countersign.audit.records;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.log.Ranges;
import dev.countersign.audit.log.RemovalNotice;
import dev.countersign.model.Failure;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Looks events up in the record tables, many at a time. */
public final class RecordMatcher implements Consumer<Event> {
  /** Hears what the tables say of each event. */
  public interface Listener {
    void same(Event event, long recordId);

    /** No row has the event's contents; {@code replaced} is whether another has its record_id. */
    void missing(Event event, boolean replaced);

    /** A second row has the record_id of one that matched. */
    default void twin(RecordEntry row) {}

    /** The event has no record to compare, and no notice says why. */
    default void withheld(Event event) {}
  }

  private static final int MOST_EVENTS = 2000;
  private static final int MOST_CHARS = 8 << 20;

  private final Connection connection;
  private final Listener listener;
  private final List<Event> events = new ArrayList<>();
  private long chars;

  public RecordMatcher(Connection connection, Listener listener) {
    this.connection = connection;
    this.listener = listener;
  }

  @Override
  public void accept(Event event) {
    String record = event.readable();
    if (record == null) {
      if (event.isWithheld()) {
        listener.withheld(event);
      }
      return;
    }
    events.add(event);
    chars += record.length();
    if (events.size() >= MOST_EVENTS || chars >= MOST_CHARS) {
      flush();
    }
  }

  /** Call it after the last event. */
  public void flush() {
    try {
      compare();
    } catch (SQLException e) {
      throw Failure.unreachable("Cannot read the record tables: " + e.getMessage(), e);
    }
    events.clear();
    chars = 0;
  }

  private void compare() throws SQLException {
    long[] ids = events.stream().mapToLong(Event::recordId).toArray();
    Ranges wanted = new Ranges();
    for (long id : ids) {
      wanted.add(id);
    }
    Map<Long, List<RecordEntry>> rows = new HashMap<>();
    RecordTables.read(
        connection,
        wanted,
        row -> rows.computeIfAbsent(row.recordId(), id -> new ArrayList<>(1)).add(row));
    List<RemovalNotice> notices = null;
    for (int i = 0; i < ids.length; i++) {
      Event event = events.get(i);
      List<RecordEntry> candidates = rows.getOrDefault(ids[i], List.of());
      int match = 0;
      while (match < candidates.size() && !same(event, candidates.get(match))) {
        match++;
      }
      if (match == candidates.size()) {
        // The tables lose a record at once, and the log only when it takes in the notice.
        notices = notices == null ? RemovalNotices.recorded(connection) : notices;
        if (notices.stream().anyMatch(notice -> notice.covers(event.seq(), event.recordId()))) {
          listener.same(event, ids[i]);
        } else {
          listener.missing(event, !candidates.isEmpty());
        }
        continue;
      }
      listener.same(event, ids[i]);
      for (int other = 0; other < candidates.size(); other++) {
        if (other != match) {
          listener.twin(candidates.get(other));
        }
      }
    }
  }

  /**
   * A column that an upgrade has added, or that an erasure has taken from the event, may differ.
   */
  private static boolean same(Event event, RecordEntry row) {
    String logged = Objects.requireNonNull(event.readable());
    return event.type().equals(row.type())
        && (logged.equals(row.record())
            || row.columns().entrySet().containsAll(RecordTables.columns(logged).entrySet()));
  }
}
