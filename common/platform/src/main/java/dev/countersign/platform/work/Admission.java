package dev.countersign.platform.work;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Lane;
import dev.countersign.platform.settings.AdmissionSettings;
import dev.countersign.store.Database;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Shares a pool among callers who wait for their answer. A lane takes one of its own slots before
 * it takes a connection, so that its flood waits behind itself.
 */
public final class Admission {
  /** Each waiting call holds a thread, so a lane may have only so many. */
  private static final int MOST_WAITING = 64;

  private static final class Slots {
    final Semaphore free;
    int callers;

    Slots(int count) {
      free = new Semaphore(count, true);
    }
  }

  private final AdmissionSettings settings;
  private final Database pool;
  private final Semaphore connections;
  private final ConcurrentHashMap<Lane, Slots> lanes = new ConcurrentHashMap<>();

  public Admission(AdmissionSettings settings, Database pool) {
    this.settings = settings;
    this.pool = pool;
    this.connections = new Semaphore(settings.poolSize(), true);
  }

  /**
   * Runs the work on a connection, or throws {@code workspace_busy} or {@code pool_exhausted}
   * without having begun it.
   */
  public <T> T run(Lane lane, Database.Work<T> work) throws SQLException {
    Slots slots =
        lanes.compute(
            lane,
            (key, present) -> {
              Slots joined = present != null ? present : new Slots(settings.workspaceConcurrency());
              joined.callers++;
              return joined;
            });
    try {
      if (slots.free.getQueueLength() >= MOST_WAITING
          || !acquire(slots.free, settings.workspaceWait())) {
        throw new Refusal(
            settings.overload(
                Reason.WORKSPACE_BUSY, "This workspace has too many statements running."));
      }
      try {
        return onConnection(work);
      } finally {
        slots.free.release();
      }
    } finally {
      lanes.computeIfPresent(lane, (key, present) -> --present.callers == 0 ? null : present);
    }
  }

  private <T> T onConnection(Database.Work<T> work) throws SQLException {
    if (!acquire(connections, settings.poolTimeout())) {
      throw new Refusal(
          settings.overload(Reason.POOL_EXHAUSTED, "Every database connection is in use."));
    }
    try {
      return pool.call(work);
    } finally {
      connections.release();
    }
  }

  private static boolean acquire(Semaphore semaphore, Duration wait) {
    try {
      return semaphore.tryAcquire(wait.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
