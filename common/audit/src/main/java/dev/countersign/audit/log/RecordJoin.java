package dev.countersign.audit.log;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Flaw;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives each event of the chain its record, or marks it as erased. An event with neither a record
 * nor a notice is a flaw, and is passed on as withheld.
 */
final class RecordJoin implements AuditLog.Reader, AutoCloseable {
  private final Supplier<Removals> findRemovals;
  private final Supplier<RecordsTopic> openRecords;
  private final AuditLog.Reader reader;
  private final Consumer<Flaw> flaws;
  private Removals removals;
  private @Nullable RecordsTopic records;
  private boolean flawed;

  RecordJoin(
      Supplier<Removals> findRemovals,
      Supplier<RecordsTopic> openRecords,
      AuditLog.Reader reader,
      Consumer<Flaw> flaws) {
    this.findRemovals = findRemovals;
    this.openRecords = openRecords;
    this.reader = reader;
    this.flaws = flaws;
    removals = findRemovals.get();
  }

  @Override
  public void event(Event link) {
    Event event = removals.apply(link);
    if (event.isWithheld()) {
      if (records == null) {
        records = openRecords.get();
      }
      event = records.complete(link).orElseGet(() -> explain(link));
    }
    reader.event(event);
  }

  /** The record may have been removed since this read began. */
  private Event explain(Event link) {
    if (!flawed) {
      removals = findRemovals.get();
    }
    Event event = removals.apply(link);
    if (event.isWithheld()) {
      flawed = true;
      flaws.accept(new Flaw(link.seq(), "its record is gone, and no signed notice says so"));
    }
    return event;
  }

  @Override
  public boolean isDone() {
    return reader.isDone();
  }

  @Override
  public void close() {
    if (records != null) {
      records.close();
    }
  }
}
