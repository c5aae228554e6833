package dev.countersign.audit.log;

import dev.countersign.audit.chain.Event;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * Finds events' records on the compacted topic of an erasable log. They are nearly always in the
 * chain's order, so it reads on from the last one, and from the start only if that fails.
 */
final class RecordsTopic implements AutoCloseable {
  /** Kafka can show a transaction on one topic a moment before it does on the other. */
  private static final Duration USUAL_DELAY = Duration.ofSeconds(1);

  private static final Duration LONGEST_DELAY = Duration.ofSeconds(5);
  private static final Duration PAUSE = Duration.ofMillis(20);

  private final TopicCursor cursor;
  private final boolean exists;
  private final Ranges seen = new Ranges();
  private long highestSeen;
  private boolean seenAll;
  private long end;

  /** Starts about {@code back} records before the end. */
  RecordsTopic(TopicCursor cursor, long back) {
    this.cursor = cursor;
    exists = cursor.open();
    if (exists) {
      end = cursor.end();
      cursor.seek(Math.max(0, end - back));
    }
  }

  /** The event with its salt and record, if the topic has a pair that matches its hash. */
  Optional<Event> complete(Event event) {
    if (!exists) {
      return Optional.empty();
    } else if (seenAll && !seen.contains(event.seq())) {
      return event.seq() > highestSeen ? readOn(event, Duration.ZERO) : Optional.empty();
    }
    return readOn(event, USUAL_DELAY)
        .or(
            () -> {
              cursor.seek(0);
              Optional<Event> found = readOn(event, seenAll ? Duration.ZERO : LONGEST_DELAY);
              seenAll |= found.isEmpty();
              return found;
            });
  }

  private Optional<Event> readOn(Event wanted, Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    while (true) {
      for (var record = cursor.next(end); record != null; record = cursor.next(end)) {
        Optional<Event> found = AuditTopic.decode(record).flatMap(each -> match(wanted, each));
        if (found.isPresent()) {
          return found;
        }
      }
      long before = end;
      end = cursor.end();
      if (end == before) {
        if (System.nanoTime() - deadline >= 0) {
          return Optional.empty();
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
  }

  private Optional<Event> match(Event wanted, Event stored) {
    seen.add(stored.seq());
    highestSeen = Math.max(highestSeen, stored.seq());
    return Optional.of(stored)
        .filter(each -> each.link().equals(wanted.link()) && each.record() != null)
        .map(each -> wanted.withRecord(each.salt(), each.record()))
        .filter(whole -> whole.flaw() == null);
  }

  @Override
  public void close() {
    cursor.close();
  }
}
