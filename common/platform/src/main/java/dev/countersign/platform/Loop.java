package dev.countersign.platform;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.countersign.model.Failure;
import dev.countersign.store.Database;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that repeats one step until it is closed. A step that fails is tried again later. */
public final class Loop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
  private static final Duration AFTER_FAILURE = Duration.ofMillis(500);
  private static final Duration LONGEST_STOP = Duration.ofSeconds(15);

  /** A failure that lasts is logged once a minute, not at every try. */
  private static final Cache<String, Boolean> SAID =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(1)).maximumSize(1000).build();

  /** One turn. It should return within a second or so, for {@link #close} waits for it. */
  @FunctionalInterface
  public interface Step {
    void run() throws SQLException, InterruptedException;
  }

  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread thread;

  /** Runs nothing until {@link #start}. */
  public Loop(String name, Duration pause, Step step) {
    thread = new Thread(() -> repeat(pause, step), name);
    thread.setDaemon(true);
  }

  public void start() {
    thread.start();
  }

  private void repeat(Duration pause, Step step) {
    try {
      Duration wait = Duration.ZERO;
      while (!closed.await(wait.toMillis(), TimeUnit.MILLISECONDS)) {
        try {
          step.run();
          wait = pause;
        } catch (SQLException | RuntimeException | StackOverflowError e) {
          report(thread.getName(), e);
          wait = pause.compareTo(AFTER_FAILURE) > 0 ? pause : AFTER_FAILURE;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Logs a failure that will be retried. {@link Health} reports an outage once, so that stays
   * quiet.
   */
  public static void report(String what, Throwable failure) {
    if (failure instanceof RetriableException
        || (failure instanceof SQLException sql && Database.isOutage(sql))) {
      LOG.debug("{} met an outage and will be tried again", what, failure);
    } else if (failure instanceof Failure) {
      if (SAID.asMap().putIfAbsent(String.valueOf(failure.getMessage()), true) == null) {
        LOG.warn("{} will be tried again: {}", what, failure.getMessage());
      }
    } else if (SAID.asMap().putIfAbsent(what + failure.getClass(), true) == null) {
      LOG.error("{} failed and will be tried again", what, failure);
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
