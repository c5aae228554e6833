package dev.countersign.audit.log;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Link;
import dev.countersign.model.Failure;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The events whose records a signed notice has removed. A notice comes after the events that it
 * names, so a reader must look ahead for it.
 */
final class Removals {
  private final Ranges expired = new Ranges();
  private final Map<Long, String> kept = new HashMap<>();

  /**
   * Looks through a stretch of a log.
   *
   * @param quickly hands over at least the admin events, without checking them
   * @param signed hands over the events that a good signature covers; used only if there is a
   *     notice
   */
  static Removals find(Consumer<AuditLog.Reader> quickly, Consumer<AuditLog.Reader> signed) {
    Set<Link> heads = new HashSet<>();
    quickly.accept(event -> unchecked(event).ifPresent(notice -> heads.add(notice.head().link())));
    Removals removals = new Removals();
    if (heads.isEmpty()) {
      return removals;
    }
    Set<Link> met = new HashSet<>();
    try {
      signed.accept(
          event -> {
            if (heads.contains(event.link())) {
              met.add(event.link());
            }
            RemovalNotice.in(event)
                .filter(notice -> met.contains(notice.head().link()))
                .ifPresent(removals::add);
          });
    } catch (Failure broken) {
      // The read that follows stops at the same place, and says why.
      if (broken.kind() != Failure.Kind.REFUSED) {
        throw broken;
      }
    }
    return removals;
  }

  /** The event as a reader may see it, even where Kafka has yet to drop its record. */
  Event apply(Event event) {
    boolean hasExpired = expired.contains(event.seq());
    return hasExpired || kept.containsKey(event.seq())
        ? event.erasing(new Event.Erased(hasExpired ? null : kept.get(event.seq())))
        : event;
  }

  private void add(RemovalNotice notice) {
    if (notice.table() == null) {
      expired.addAll(notice.seqs());
    }
    for (RemovalNotice.ErasedRecord record : notice.records()) {
      if (record.seq() != null) {
        kept.put(record.seq(), record.kept().toString());
      }
    }
  }

  /** A stranger's event need not hold a record that can be read. */
  private static Optional<RemovalNotice> unchecked(Event event) {
    try {
      return RemovalNotice.in(event);
    } catch (IllegalStateException | UncheckedIOException unreadable) {
      return Optional.empty();
    }
  }
}
