package dev.countersign.sandbox;

import dev.countersign.model.Problem;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Trouble with someone else's transaction, which is worth a few more tries. */
public final class Contention {
  public static final int TRIES = 4;

  /** Lock not available, deadlock, and serialization failure. */
  private static final Set<String> SQLSTATES = Set.of("55P03", "40P01", "40001");

  private static final long FIRST_PAUSE_MILLIS = 40;

  private Contention() {}

  public static boolean caused(Problem problem) {
    return problem.sqlstate() != null && SQLSTATES.contains(problem.sqlstate());
  }

  /** Waits before the try after {@code failedTry}, from 1, twice as long each time. */
  public static void backOff(int failedTry) throws InterruptedException {
    long pause = FIRST_PAUSE_MILLIS << failedTry;
    Thread.sleep(ThreadLocalRandom.current().nextLong(pause / 2, pause));
  }
}
