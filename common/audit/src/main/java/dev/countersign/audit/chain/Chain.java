package dev.countersign.audit.chain;

import dev.countersign.model.Failure;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks events in order, and passes on only those that a good signature covers. It holds one batch
 * at a time.
 *
 * <p>A stray record on the topic must not hide the auditor's events. So each flaw is reported, and
 * the signed chain is followed around it.
 */
public final class Chain {
  /** Well above the largest batch, which is one proposal's whole effect. */
  private static final long MOST_UNSIGNED_CHARS = 1L << 30;

  private static final int EVENT_CHARS = 512;

  private final TrustedKeys keys;
  private final Consumer<Event> believed;
  private final Consumer<Flaw> flaws;
  private final Map<String, Event> unsigned = new HashMap<>();
  private long unsignedChars;
  private Link signed;
  private Link newest;

  public Chain(Link start, TrustedKeys keys, Consumer<Event> believed, Consumer<Flaw> flaws) {
    this.keys = keys;
    this.believed = believed;
    this.flaws = flaws;
    signed = start;
    newest = start;
  }

  /** The last place that a good signature covers. */
  public Link head() {
    return signed;
  }

  /** Whether events follow the last good signature. */
  public boolean isOpen() {
    return !unsigned.isEmpty();
  }

  /** Reports what stands in the next event's place. */
  public void reject(String reason) {
    flaws.accept(new Flaw(newest.seq() + 1, reason));
  }

  /**
   * Returns false if it drops the event. One that it keeps is passed on, as the same object, once a
   * signature covers it. Throws a {@link Failure} if the signed chain goes on without an event.
   */
  public boolean accept(Event event) {
    String flaw = event.flaw();
    if (flaw != null) {
      reject(flaw);
      return false;
    }
    Link before = new Link(event.seq() - 1, event.prev());
    if (!before.equals(newest)) {
      Flaw misplaced = new Flaw(newest.seq() + 1, misplaced(event));
      flaws.accept(misplaced);
      if (!isKnown(before)) {
        refuseGap(event);
        return false;
      }
    }
    String signature = event.signature();
    String wrong = signature == null ? null : keys.flaw(event.link(), signature);
    if (signature != null && wrong == null) {
      release(event);
      return true;
    }
    if (wrong != null) {
      flaws.accept(new Flaw(signed.seq() + 1, unvouched(event.seq(), wrong)));
    }
    return hold(signature == null ? event : event.withSignature(null));
  }

  /** Reports events that no signature covers. Call it at the end of the log. */
  public void end() {
    if (isOpen()) {
      flaws.accept(
          new Flaw(
              signed.seq() + 1,
              "no signature covers it or what follows: the end was cut off, or they were forged"));
    }
  }

  private boolean isKnown(Link link) {
    Event held = unsigned.get(link.hash());
    return link.equals(signed) || (held != null && held.seq() == link.seq());
  }

  private String misplaced(Event event) {
    long expected = newest.seq() + 1;
    if (event.seq() == expected) {
      return "its prev is not the hash of the event before, so one of the two was replaced";
    }
    return "seq "
        + event.seq()
        + " stands in its place, so events were "
        + (event.seq() > expected ? "removed or reordered" : "repeated, reordered or forged");
  }

  private String unvouched(long seq, String wrong) {
    return seq == signed.seq() + 1
        ? "its signature " + wrong
        : "the signature on seq " + seq + ", the first to cover it, " + wrong;
  }

  private void refuseGap(Event event) {
    String signature = event.signature();
    if (event.seq() > signed.seq()
        && signature != null
        && keys.flaw(event.link(), signature) == null) {
      throw Failure.refused(
          ("The audit log is broken at seq %d: the signed event %d does not follow from it."
                  + " Events were removed or replaced; restore the topic from a copy.")
              .formatted(newest.seq() + 1, event.seq()));
    }
  }

  private boolean hold(Event event) {
    boolean isNew = unsigned.putIfAbsent(event.hash(), event) == null;
    if (isNew) {
      unsignedChars += EVENT_CHARS + (event.record() == null ? 0 : event.record().length());
    }
    newest = event.link();
    if (unsignedChars > Math.min(MOST_UNSIGNED_CHARS, Runtime.getRuntime().maxMemory() / 2)) {
      throw Failure.refused(
          "Too much of the audit log has no signature, from seq "
              + (signed.seq() + 1)
              + ". It was forged, or Java needs more memory to hold one batch.");
    }
    return isNew;
  }

  private void release(Event last) {
    Deque<Event> batch = new ArrayDeque<>();
    for (@Nullable Event event = last; event != null; event = unsigned.get(event.prev())) {
      batch.push(event);
    }
    unsigned.clear();
    unsignedChars = 0;
    signed = last.link();
    newest = signed;
    batch.forEach(believed);
  }
}
