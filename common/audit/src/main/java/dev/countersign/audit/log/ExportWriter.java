package dev.countersign.audit.log;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.ExportLine;
import dev.countersign.store.RecordType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes one unbroken stretch of the log as JSON Lines. Past {@code until} it goes on to the next
 * signature with the records withheld, so that a range verifies as the whole log does. A commit's
 * rows go with its outcome, so that no range has only a part of one.
 */
public final class ExportWriter implements AuditLog.Reader {
  private final @Nullable Instant since;
  private final @Nullable Instant until;
  private final boolean redact;
  private final Consumer<String> lines;
  private final List<Event> together = new ArrayList<>();
  private long written;
  private long missing;
  private boolean signed = true;
  private boolean past;

  public ExportWriter(
      @Nullable Instant since, @Nullable Instant until, boolean redact, Consumer<String> lines) {
    this.since = since;
    this.until = until;
    this.redact = redact;
    this.lines = lines;
  }

  @Override
  public void event(Event event) {
    if (!together.isEmpty()
        && !(event.isOutcomeOrRow()
            && Objects.equals(event.proposalId(), together.get(0).proposalId()))) {
      release();
    }
    together.add(event);
    // A batch has only whole commits.
    if (!event.isOutcomeOrRow() || event.signature() != null) {
      release();
    }
  }

  private void release() {
    Optional<Instant> time =
        together.stream()
            .filter(event -> event.readable() != null)
            .min(Comparator.comparing(event -> !event.is(RecordType.OUTCOME)))
            .map(Event::time);
    past = past || (until != null && time.filter(until::isBefore).isPresent());
    if (!isDone()
        && (written > 0 || since == null || time.filter(at -> !at.isBefore(since)).isPresent())) {
      together.forEach(this::write);
    }
    together.clear();
  }

  private void write(Event event) {
    boolean startsRange = written == 0 && event.seq() > 1;
    lines.accept(new ExportLine(redact || past ? event.redacted() : event, startsRange).text());
    signed = event.signature() != null;
    written++;
    missing += event.isWithheld() ? 1 : 0;
  }

  @Override
  public boolean isDone() {
    return past && signed;
  }

  /** How many of the written events have lost their record with no notice. */
  public long missing() {
    return missing;
  }

  public long written() {
    return written;
  }
}
