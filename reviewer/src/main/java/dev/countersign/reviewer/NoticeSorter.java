package dev.countersign.reviewer;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.platform.kafka.Inbox;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.UnreadableException;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Sends unreadable verdicts and outcomes to the dead letters. The readable ones need no work: the
 * queue is read from the records, which a forged notice cannot change.
 */
final class NoticeSorter implements Inbox.Handler {
  private static final int FULL_BATCH = 200;
  private static final long GATHER_MILLIS = 250;

  private final Bus bus;

  NoticeSorter(Bus bus) {
    this.bus = bus;
  }

  @Override
  public void handle(List<ConsumerRecord<byte[], byte[]>> records) throws InterruptedException {
    for (ConsumerRecord<byte[], byte[]> record : records) {
      try {
        Codec.notice(record.value());
      } catch (UnreadableException e) {
        bus.deadLetter(
            record,
            Problem.of(
                Reason.INVALID_REQUEST,
                String.valueOf(e.getMessage()),
                "Only Countersign writes to this topic."));
      }
    }
    // Nothing waits for this reader, and a fetch for every notice would slow those who do.
    if (records.size() < FULL_BATCH) {
      Thread.sleep(GATHER_MILLIS);
    }
  }
}
