package dev.countersign.platform.work;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** When a proposal that could not advance is tried again, and when it is given up. */
public final class Retries {
  /** After this many attempts that never finished, a proposal ends as failed. */
  public static final int MOST_ATTEMPTS = 5;

  /** After an attempt that stopped in good order, for a reason that soon passes. */
  static final Duration SHORT_PAUSE = Duration.ofMillis(100);

  private static final long LONGEST_LOCK_PAUSE_MILLIS = 3000;

  private Retries() {}

  /** A second after the first failed attempt, and twice as long after each further one. */
  static Duration afterFailure(int attempt) {
    return Duration.ofSeconds(1L << (Math.min(attempt, MOST_ATTEMPTS - 1) - 1));
  }

  /**
   * About half as long as locks have kept the proposal back so far, up to three seconds. The pause
   * is partly random, so that two proposals which met do not meet again.
   */
  static Duration afterLock(Duration waited, RandomGenerator random) {
    long longest =
        Math.min(SHORT_PAUSE.toMillis() + waited.toMillis() / 2, LONGEST_LOCK_PAUSE_MILLIS);
    return Duration.ofMillis(random.nextLong(longest / 2, longest));
  }
}
