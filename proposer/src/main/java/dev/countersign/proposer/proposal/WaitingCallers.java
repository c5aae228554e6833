package dev.countersign.proposer.proposal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * The new proposals whose callers are still waiting. While the later services have these to work
 * on, newer ones lose little by gathering, and then share every round trip from here to the commit.
 * For one thread only.
 */
final class WaitingCallers {
  /** One that takes longer is waiting for a lock or a person, and keeps no service busy. */
  private static final long COUNTS_FOR_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private record Entry(long since, Future<?> answer) {}

  private final Deque<Entry> entries = new ArrayDeque<>();

  void add(Future<?> answer) {
    entries.add(new Entry(System.nanoTime(), answer));
  }

  /** As many as are under way, so that a busy system has two large batches in hand. */
  int worthwhileBatch() {
    long now = System.nanoTime();
    entries.removeIf(entry -> entry.answer().isDone() || now - entry.since() > COUNTS_FOR_NANOS);
    return entries.size();
  }
}
