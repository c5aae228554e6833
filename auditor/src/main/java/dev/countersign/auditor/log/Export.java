package dev.countersign.auditor.log;

import dev.countersign.auditor.chain.Event;
import dev.countersign.auditor.chain.ExportLine;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes one unbroken stretch of the log as JSON Lines. Past {@code until} it goes on to the next
 * signature with the records withheld, so that a range verifies as the whole log does.
 */
public final class Export implements Log.Reader {
  private final @Nullable Instant since;
  private final @Nullable Instant until;
  private final boolean redact;
  private final Consumer<String> lines;
  private long written;
  private boolean signed = true;
  private boolean past;

  public Export(
      @Nullable Instant since, @Nullable Instant until, boolean redact, Consumer<String> lines) {
    this.since = since;
    this.until = until;
    this.redact = redact;
    this.lines = lines;
  }

  @Override
  public void event(Event event) {
    past = past || (until != null && event.time().isAfter(until));
    if (isDone() || (written == 0 && since != null && event.time().isBefore(since))) {
      return;
    }
    boolean startsRange = written == 0 && event.seq() > 1;
    lines.accept(new ExportLine(redact || past ? event.redacted() : event, startsRange).text());
    signed = event.signature() != null;
    written++;
  }

  @Override
  public boolean isDone() {
    return past && signed;
  }

  public long written() {
    return written;
  }
}
