package dev.countersign.runtime.work;

import dev.countersign.database.Database;
import dev.countersign.runtime.Loop;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes together whatever arrived while the last write was under way. A lone item waits for
 * nothing. Under load it lets items gather for a few milliseconds, so that many share one round
 * trip and one flush to disk.
 */
public final class Batcher<T, R> implements AutoCloseable {
  private static final int MOST_ITEMS = 200;
  private static final int MOST_BYTES = 1 << 20;
  private static final long WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** More items in one window than a single caller can bring about. */
  private static final int BUSY_ITEMS = 30;

  private static final long GATHER_NANOS = TimeUnit.MILLISECONDS.toNanos(15);

  /** Writes all of the items or none, and returns a result for each, in order. */
  @FunctionalInterface
  public interface Writer<T, R> {
    List<R> write(List<T> items) throws SQLException;
  }

  private record Pending<T, R>(T item, CompletableFuture<R> result) {}

  private final BlockingQueue<Pending<T, R>> queue = new LinkedBlockingQueue<>();
  private final ToIntFunction<T> bytes;
  private final Writer<T, R> writer;
  private final Loop loop;
  private long windowBegan = System.nanoTime();
  private int itemsInWindow;
  private boolean busy;

  /** {@code bytes} estimates an item's size, to keep a batch small. */
  public Batcher(String name, ToIntFunction<T> bytes, Writer<T, R> writer) {
    this.bytes = bytes;
    this.writer = writer;
    this.loop = new Loop(name, Duration.ZERO, this::turn);
  }

  private void turn() throws InterruptedException {
    Pending<T, R> first = queue.poll(WINDOW_NANOS, TimeUnit.NANOSECONDS);
    long began = System.nanoTime();
    if (began - windowBegan >= WINDOW_NANOS) {
      busy = itemsInWindow >= BUSY_ITEMS;
      windowBegan = began;
      itemsInWindow = 0;
    }
    itemsInWindow += writeFrom(first);
    if (busy && queue.size() < MOST_ITEMS) {
      TimeUnit.NANOSECONDS.sleep(GATHER_NANOS - (System.nanoTime() - began));
    }
  }

  public void start() {
    loop.start();
  }

  /** The result completes on the writing thread, so what follows it must be quick. */
  public CompletableFuture<R> submit(T item) {
    Pending<T, R> pending = new Pending<>(item, new CompletableFuture<>());
    queue.add(pending);
    return pending.result();
  }

  private int writeFrom(@Nullable Pending<T, R> first) {
    List<Pending<T, R>> batch = new ArrayList<>();
    long size = 0;
    for (Pending<T, R> next = first;
        next != null;
        next = batch.size() < MOST_ITEMS && size < MOST_BYTES ? queue.poll() : null) {
      batch.add(next);
      size += bytes.applyAsInt(next.item());
    }
    if (!batch.isEmpty()) {
      write(batch);
    }
    return batch.size();
  }

  private void write(List<Pending<T, R>> batch) {
    try {
      List<R> results = writer.write(batch.stream().map(Pending::item).toList());
      for (int i = 0; i < batch.size(); i++) {
        batch.get(i).result().complete(results.get(i));
      }
    } catch (SQLException | RuntimeException e) {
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
    loop.close();
    while (!queue.isEmpty()) {
      writeFrom(queue.poll());
    }
  }
}
