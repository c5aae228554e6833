package dev.countersign.platform;

import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A share of the heap that work takes from before it allocates. Work that wants more than the whole
 * gets the whole, and so runs alone.
 */
public final class MemoryBudget {
  private static final int UNIT = 1024;

  /** Memory that is held. Closing it twice is harmless. */
  public interface Reservation extends AutoCloseable {
    @Override
    void close();
  }

  private final int capacity;
  private final Semaphore free;

  public MemoryBudget(long bytes) {
    capacity = (int) Math.min(bytes / UNIT, Integer.MAX_VALUE);
    free = new Semaphore(capacity, true);
  }

  public long capacity() {
    return (long) capacity * UNIT;
  }

  /** Waits its turn. Hold no other reservation of this budget meanwhile, and no lock. */
  public Reservation take(long bytes) {
    int units = units(bytes);
    if (units > 0) {
      free.acquireUninterruptibly(units);
    }
    return held(units);
  }

  public Optional<Reservation> tryTake(long bytes) {
    int units = units(bytes);
    return free.tryAcquire(units) ? Optional.of(held(units)) : Optional.empty();
  }

  private int units(long bytes) {
    return (int) Math.min((bytes + UNIT - 1) / UNIT, capacity);
  }

  private Reservation held(int units) {
    AtomicInteger left = new AtomicInteger(units);
    return () -> free.release(left.getAndSet(0));
  }
}
