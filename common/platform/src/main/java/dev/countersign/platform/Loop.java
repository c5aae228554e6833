package dev.countersign.platform;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A thread that repeats one step until it is closed. A step that fails is tried again later. */
public final class Loop implements AutoCloseable {
  private static final Duration AFTER_FAILURE = Duration.ofMillis(500);
  private static final Duration LONGEST_STOP = Duration.ofSeconds(15);

  /** One turn. It should return within a second or so, for {@link #close} waits for it. */
  @FunctionalInterface
  public interface Step {
    void run() throws SQLException, InterruptedException;
  }

  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread thread;

  /** Runs nothing until {@link #start}. */
  public Loop(String name, Duration pause, Health health, Step step) {
    thread = new Thread(() -> repeat(pause, health, step), name);
    thread.setDaemon(true);
  }

  public void start() {
    thread.start();
  }

  private void repeat(Duration pause, Health health, Step step) {
    try {
      Duration wait = Duration.ZERO;
      while (!closed.await(wait.toMillis(), TimeUnit.MILLISECONDS)) {
        try {
          step.run();
          wait = pause;
        } catch (SQLException | RuntimeException | StackOverflowError e) {
          health.failed(thread.getName(), e);
          wait = pause.compareTo(AFTER_FAILURE) > 0 ? pause : AFTER_FAILURE;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Lets the step in hand finish, without waiting for it. */
  public void stop() {
    closed.countDown();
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
