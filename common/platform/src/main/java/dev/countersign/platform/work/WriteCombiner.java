package dev.countersign.platform.work;

import dev.countersign.platform.MemoryBudget;
import dev.countersign.store.Database;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes together whatever arrived while the last write was under way, so that many items share one
 * round trip and one flush to disk. A lone item waits for nothing.
 */
public final class WriteCombiner<T, R> implements AutoCloseable {
  private static final int MOST_ITEMS = 200;
  private static final int MOST_BYTES = 1 << 20;
  private static final int MOST_QUEUED_BYTES = 8 * MOST_BYTES;
  private static final long LONGEST_STOP_MILLIS = 15_000;

  private static final long LONGEST_GATHER_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long GATHER_STEP_MILLIS = 2;

  /** Writes all of the items or none, and returns a result for each, in order. */
  @FunctionalInterface
  public interface Writer<T, R> {
    List<R> write(List<T> items) throws SQLException;
  }

  private record Pending<T, R>(T item, int bytes, CompletableFuture<R> result) {}

  private final BlockingQueue<Pending<T, R>> queue = new LinkedBlockingQueue<>();
  private final MemoryBudget room = new MemoryBudget(MOST_QUEUED_BYTES);
  private final ToIntFunction<T> bytes;
  private final Writer<T, R> writer;
  private final IntSupplier worthwhile;
  private final Thread thread;
  private volatile boolean closed;

  /** {@code bytes} estimates an item's size, to keep a batch small. */
  public WriteCombiner(String name, ToIntFunction<T> bytes, Writer<T, R> writer) {
    this(name, bytes, writer, () -> 1);
  }

  /**
   * A batch is held back, for at most 50 ms, until it has as many items as {@code worthwhile} says.
   * That is called on the writing thread.
   */
  public WriteCombiner(
      String name, ToIntFunction<T> bytes, Writer<T, R> writer, IntSupplier worthwhile) {
    this.bytes = bytes;
    this.writer = writer;
    this.worthwhile = worthwhile;
    this.thread = new Thread(this::repeat, name);
    thread.setDaemon(true);
  }

  /** A failed write goes to the results of its items, whose owners report it. */
  private void repeat() {
    try {
      while (!closed) {
        turn();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void turn() throws InterruptedException {
    while (queue.isEmpty() && !closed) {
      LockSupport.park(this);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
    long began = System.nanoTime();
    try {
      while (Math.min(worthwhile.getAsInt(), MOST_ITEMS) > queue.size()
          && !closed
          && System.nanoTime() - began < LONGEST_GATHER_NANOS) {
        Thread.sleep(GATHER_STEP_MILLIS);
      }
    } finally {
      writeFrom(queue.poll());
    }
  }

  public void start() {
    thread.start();
  }

  /**
   * Waits while the queue is full. The result completes on the writing thread, so what follows it
   * must be quick.
   */
  public CompletableFuture<R> submit(T item) {
    Pending<T, R> pending = new Pending<>(item, bytes.applyAsInt(item), new CompletableFuture<>());
    MemoryBudget.Reservation held = room.take(Math.max(pending.bytes(), 1));
    pending.result().whenComplete((result, failure) -> held.close());
    queue.add(pending);
    LockSupport.unpark(thread);
    return pending.result();
  }

  private void writeFrom(@Nullable Pending<T, R> first) {
    List<Pending<T, R>> batch = new ArrayList<>();
    long size = 0;
    for (Pending<T, R> next = first;
        next != null;
        next = batch.size() < MOST_ITEMS && size < MOST_BYTES ? queue.poll() : null) {
      batch.add(next);
      size += next.bytes();
    }
    if (!batch.isEmpty()) {
      write(batch);
    }
  }

  private void write(List<Pending<T, R>> batch) {
    try {
      List<R> results = writer.write(batch.stream().map(Pending::item).toList());
      for (int i = 0; i < batch.size(); i++) {
        batch.get(i).result().complete(results.get(i));
      }
    } catch (SQLException | RuntimeException | StackOverflowError e) {
      if (batch.size() == 1 || (e instanceof SQLException sql && Database.isOutage(sql))) {
        batch.forEach(pending -> pending.result().completeExceptionally(e));
      } else {
        // One bad item must not fail its neighbours.
        batch.forEach(pending -> write(List.of(pending)));
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(thread);
    try {
      thread.join(LONGEST_STOP_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    while (!queue.isEmpty()) {
      writeFrom(queue.poll());
    }
  }
}
