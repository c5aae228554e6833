package dev.countersign.proposer.proposal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Counts the new proposals whose callers are still waiting for an answer. While the verifier and
 * the executor are busy with those, the proposer can hold newer ones back for a moment at no cost,
 * and then record them together. It is not thread-safe.
 */
final class WaitingCallers {
  /** A proposal that takes longer is waiting for a lock or a person, and keeps no service busy. */
  private static final long COUNTS_FOR_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private record Entry(long since, Future<?> answer) {}

  private final Deque<Entry> entries = new ArrayDeque<>();

  void add(Future<?> answer) {
    entries.add(new Entry(System.nanoTime(), answer));
  }

  /** How many new proposals are worth gathering: as many as are being worked on now. */
  int worthwhileBatch() {
    long now = System.nanoTime();
    entries.removeIf(entry -> entry.answer().isDone() || now - entry.since() > COUNTS_FOR_NANOS);
    return entries.size();
  }
}
