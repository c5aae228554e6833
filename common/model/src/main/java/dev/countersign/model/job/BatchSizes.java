package dev.countersign.model.job;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import java.time.Duration;
import java.util.stream.Stream;

/** Chooses how many keys a batch takes, so that it lasts about 100 ms and fits the row limit. */
public final class BatchSizes {
  public static final int FIRST = 100;

  private static final Duration AIM = Duration.ofMillis(100);

  /** Where few rows match, batches grow. A dense stretch that follows must not find a huge one. */
  private static final int LARGEST = 20_000;

  private BatchSizes() {}

  /** The size after a batch of {@code size} keys changed {@code rows} rows. It at most doubles. */
  public static int after(int size, int rows, Duration took, int maxRows) {
    double byTime = (double) AIM.toNanos() / Math.max(1, took.toNanos());
    double byRows = (double) maxRows / Math.max(1, rows);
    return (int)
        Math.max(
            1, Math.min(LARGEST, Math.floor(size * Math.min(2, Math.min(byTime, byRows)) + 1e-9)));
  }

  /** The size after a batch was too large or too slow, or met a lock. */
  public static int smaller(int size) {
    return Math.max(1, size / 4);
  }

  /** Whether a smaller batch might not be refused. */
  public static boolean wasTooLarge(Problem problem) {
    return Stream.of(
            Reason.ROW_LIMIT_EXCEEDED,
            Reason.STATEMENT_TIMEOUT,
            Reason.PLAN_COST_LIMIT_EXCEEDED,
            Reason.PLAN_ROWS_LIMIT_EXCEEDED)
        .anyMatch(problem::is);
  }
}
