package dev.countersign.audit.log;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.model.Failure;
import java.util.function.Consumer;

/** Somewhere to read the audit log from: the topic, or an export. */
public interface AuditLog {
  /** Takes the events that a good signature covers, in order. */
  @FunctionalInterface
  interface Reader {
    void event(Event event);

    /** Whether it has all it wants. A batch that has begun is still handed over whole. */
    default boolean isDone() {
      return false;
    }
  }

  /** Hears how far a long read has come. */
  @FunctionalInterface
  interface Progress {
    Progress NONE = (done, total) -> {};

    void at(long done, long total);
  }

  /**
   * How far a read came.
   *
   * @param head the last signed event; in an export, its offset is -1
   * @param open whether linked but unsigned events follow it
   * @param strays the offsets of the topic's stray records that nobody has acknowledged
   */
  record Extent(AuditTopic.Place head, boolean open, Ranges strays) {
    public long lastSeq() {
      return head.link().seq();
    }
  }

  /**
   * Reads to the end that the log has now. Throws a {@link Failure} where the chain cannot be
   * followed any further, after telling {@code flaws} why.
   */
  Extent read(TrustedKeys keys, Reader reader, Consumer<Flaw> flaws);
}
