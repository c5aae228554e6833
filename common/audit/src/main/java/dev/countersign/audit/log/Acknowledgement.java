package dev.countersign.audit.log;

import dev.countersign.audit.chain.Event;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The detail of the event with which an operator accepts that stray records are on the topic.
 *
 * @param firstHash the hash of event 1, since the same offsets mean other records in another log
 */
public record Acknowledgement(String reason, Ranges offsets, String firstHash) {
  public static final String ACTION = "audit_acknowledged";

  public Acknowledgement {
    Stream.of(reason, offsets, firstHash).forEach(Objects::requireNonNull);
  }

  public static Optional<Acknowledgement> in(Event event) {
    return event.action().equals(ACTION)
        ? LogEvents.detail(event.fields(), Acknowledgement.class)
        : Optional.empty();
  }
}
