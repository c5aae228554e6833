package dev.countersign.audit.log;

import dev.countersign.audit.chain.Checkpoint;
import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.model.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks a log's hashes, links and signatures, and compares it with a checkpoint. */
public final class LogVerification {
  /**
   * What was found.
   *
   * @param firstSeq above 1 for an export of a range
   * @param lastSeq the last event that a good signature covers
   * @param withheld events whose records are left out
   * @param erased events whose records a signed notice has removed
   * @param acknowledged the stray records that operators have accepted
   * @param flaw the first one
   */
  public record Result(
      long firstSeq,
      long lastSeq,
      long events,
      long signatures,
      long withheld,
      long erased,
      List<Acknowledged> acknowledged,
      @Nullable Flaw flaw) {}

  /**
   * The event at {@code seq}, with which {@code by} accepted the stray records at these offsets.
   */
  public record Acknowledged(long seq, String by, String reason, Ranges offsets) {}

  private final @Nullable Checkpoint checkpoint;
  private long firstSeq;
  private long lastSeq;
  private long signatures;
  private long withheld;
  private long erased;
  private final List<Acknowledged> acknowledged = new ArrayList<>();
  private @Nullable Flaw flaw;

  private LogVerification(@Nullable Checkpoint checkpoint) {
    this.checkpoint = checkpoint;
  }

  /** Reads the whole log, and passes each event that a good signature covers to {@code also}. */
  public static Result of(
      AuditLog log, TrustedKeys keys, @Nullable Checkpoint checkpoint, Consumer<Event> also) {
    String wrong = checkpoint == null ? null : keys.flaw(checkpoint.link(), checkpoint.signature());
    if (wrong != null) {
      throw Failure.refused(
          "The checkpoint's signature " + wrong + ". It was edited, or is of another log.");
    }
    return new LogVerification(checkpoint).run(log, keys, also);
  }

  private Result run(AuditLog log, TrustedKeys keys, Consumer<Event> also) {
    try {
      log.read(keys, also.andThen(this::count)::accept, this::found);
    } catch (Failure stopped) {
      if (flaw == null || stopped.kind() != Failure.Kind.REFUSED) {
        throw stopped;
      }
    }
    if (checkpoint != null && checkpoint.seq() > lastSeq) {
      found(
          new Flaw(
              lastSeq + 1,
              "the log ends before the checkpoint's seq " + checkpoint.seq() + ": it was cut off"));
    }
    long events = firstSeq == 0 ? 0 : lastSeq - firstSeq + 1;
    return new Result(firstSeq, lastSeq, events, signatures, withheld, erased, acknowledged, flaw);
  }

  private void count(Event event) {
    if (checkpoint != null) {
      compare(checkpoint, event);
    }
    firstSeq = firstSeq == 0 ? event.seq() : firstSeq;
    lastSeq = event.seq();
    signatures += event.signature() == null ? 0 : 1;
    withheld += event.isWithheld() ? 1 : 0;
    erased += event.erased() == null ? 0 : 1;
    Acknowledgement.in(event)
        .map(
            each ->
                new Acknowledged(
                    event.seq(),
                    event.fields().path("actor").asText(),
                    each.reason(),
                    each.offsets()))
        .ifPresent(acknowledged::add);
  }

  private void compare(Checkpoint kept, Event event) {
    if (firstSeq == 0 && kept.seq() < event.seq() - 1) {
      found(new Flaw(kept.seq(), "the export begins after the checkpoint, at seq " + event.seq()));
    } else if ((event.seq() == kept.seq() && !event.hash().equals(kept.hash()))
        || (event.seq() == kept.seq() + 1 && !event.prev().equals(kept.hash()))) {
      found(
          new Flaw(
              kept.seq(),
              "its hash is not the checkpoint's: the log was rewritten here or before"));
    }
  }

  private void found(Flaw another) {
    flaw = flaw == null || another.seq() < flaw.seq() ? another : flaw;
  }
}
