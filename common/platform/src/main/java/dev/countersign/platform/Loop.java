package dev.countersign.platform;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A thread that repeats one step until it is closed. A step that fails is tried again later. */
public final class Loop implements AutoCloseable {

  private static final Duration AFTER_FAILURE = Duration.ofMillis(500);
  private static final Duration LONGEST_STOP = Duration.ofSeconds(15);

  /** One turn. It should return within a second or so, for {@link #close} waits for it. */
  @FunctionalInterface
  public interface Step {
    void run() throws SQLException, InterruptedException;
  }

  private final Semaphore wakeUps = new Semaphore(0);
  private final Thread thread;
  private final CountDownLatch closed = new CountDownLatch(1);

  /** Runs nothing until {@link #start}. */
  public Loop(String name, Duration pause, Health health, Step step) {
    this(name, () -> pause, health, step);
  }

  /** {@code pause} is asked after each turn, so that a loop with nothing to do can sleep longer. */
  public Loop(String name, Supplier<Duration> pause, Health health, Step step) {
    thread = new Thread(() -> repeat(pause, health, step), name);
    thread.setDaemon(true);
  }

  public void start() {
    thread.start();
  }

  /** Cuts the present or the next pause short. */
  public void wake() {
    wakeUps.release();
  }

  private void repeat(Supplier<Duration> pause, Health health, Step step) {
    try {
      while (closed.getCount() > 0) {
        try {
          step.run();
        } catch (SQLException | RuntimeException | StackOverflowError e) {
          health.failed(thread.getName(), e);
          // Not even a loop that is woken often may spin on a failure.
          if (closed.await(AFTER_FAILURE.toMillis(), TimeUnit.MILLISECONDS)) {
            return;
          }
        }
        if (wakeUps.tryAcquire(pause.get().toMillis(), TimeUnit.MILLISECONDS)) {
          wakeUps.drainPermits();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Lets the step in hand finish, without waiting for it. */
  public void stop() {
    closed.countDown();
    wake();
  }

  @Override
  public void close() {
    stop();
    try {
      thread.join(LONGEST_STOP.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
