package dev.countersign.audit.log;

import dev.countersign.audit.chain.Chain;
import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.TrustedKeys;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows the chain along a topic's records, and keeps the offsets of the stray ones: all that are
 * not an event of the signed chain, and that no signed event acknowledges.
 */
final class TopicChain {
  private static final int MOST_FLAWS = 10_000;

  private final Chain chain;
  private final AuditLog.Reader reader;
  private final IdentityHashMap<Event, Long> unsigned = new IdentityHashMap<>();
  private final Ranges strays = new Ranges();
  private final Ranges acknowledged = new Ranges();
  private final NavigableMap<Long, Flaw> flaws = new TreeMap<>();
  private AuditTopic.Place head;
  private @Nullable String firstHash;
  private long offset;

  TopicChain(AuditTopic.Place from, TrustedKeys keys, AuditLog.Reader reader) {
    this.reader = reader;
    head = from;
    chain = new Chain(from.link(), keys, this::believe, this::note);
  }

  /** Takes the next record; {@code event} is null if it is not one. */
  void accept(long at, @Nullable Event event) {
    offset = at;
    if (event == null) {
      chain.reject("the record at offset " + at + " is not an event");
      strays.add(at);
      return;
    }
    unsigned.put(event, at);
    if (!chain.accept(event)) {
      unsigned.remove(event);
      strays.add(at);
    } else if (chain.head().seq() != head.link().seq()) {
      head = new AuditTopic.Place(chain.head(), at);
      giveUpUnsigned();
    }
  }

  /** Call it after the last record. It reports the first stray one. */
  AuditLog.Extent end(Consumer<Flaw> report) {
    chain.end();
    giveUpUnsigned();
    Ranges open = strays.without(acknowledged);
    if (!open.isEmpty()) {
      Map.Entry<Long, Flaw> first = flaws.ceilingEntry(open.first());
      report.accept(
          first != null
              ? first.getValue()
              : new Flaw(
                  head.link().seq() + 1,
                  "the record at offset " + open.first() + " is not signed"));
    }
    return new AuditLog.Extent(head, chain.isOpen(), open);
  }

  private void believe(Event event) {
    unsigned.remove(event);
    firstHash = event.seq() == 1 ? event.hash() : firstHash;
    Acknowledgement.in(event)
        .filter(each -> firstHash == null || firstHash.equals(each.firstHash()))
        .ifPresent(each -> acknowledged.addAll(each.offsets()));
    reader.event(event);
  }

  private void note(Flaw flaw) {
    if (flaws.size() < MOST_FLAWS) {
      flaws.putIfAbsent(offset, flaw);
    }
  }

  private void giveUpUnsigned() {
    unsigned.values().forEach(strays::add);
    unsigned.clear();
  }
}
