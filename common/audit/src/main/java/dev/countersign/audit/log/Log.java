package dev.countersign.audit.log;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.KeyRing;
import dev.countersign.audit.chain.Link;
import dev.countersign.model.Failure;
import java.util.function.Consumer;

/** Somewhere to read the audit log from: the topic, or an export. */
public interface Log {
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

  /** How far a read came; {@code open} is whether linked but unsigned events follow that. */
  record Extent(Link head, boolean open) {}

  /**
   * Reads to the end that the log has now. Throws a {@link Failure} where the chain cannot be
   * followed any further, after telling {@code flaws} why.
   */
  Extent read(KeyRing keys, Reader reader, Consumer<Flaw> flaws);
}
