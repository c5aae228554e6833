package dev.countersign.store;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes agents' work give way to the database's own users. Once a run has lasted a moment, a second
 * connection asks PostgreSQL whether anyone waits for its locks, and if so ends the run's session.
 *
 * <p>{@code lock_timeout} cannot do this: it limits how long the run waits, not how long others
 * wait for the run. A cancel would not do either, since a trigger can catch it, and it does nothing
 * to a transaction that is idle while Countersign checks its effect.
 */
final class LockWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LockWatch.class);

  /** A run this short is left to finish, or nothing could ever write to a busy row. */
  private static final Duration GRACE = Duration.ofMillis(200);

  private static final long POLL_MILLIS = 25;

  /**
   * A commit that only waits for a standby has already happened, so ending it would gain nothing.
   */
  private static final String BLOCKERS =
      """
      SELECT (extract(epoch FROM current_setting('deadlock_timeout')::interval) * 1000)::bigint, ARRAY(
        SELECT run.pid FROM pg_stat_activity run
        WHERE run.pid = ANY (?::int[]) AND run.wait_event IS DISTINCT FROM 'SyncRep' AND run.pid IN (
          SELECT unnest(pg_blocking_pids(waiter.pid)) FROM pg_stat_activity waiter
          WHERE waiter.pid IN (SELECT pid FROM pg_locks WHERE NOT granted) AND waiter.datname = current_database()
            AND NOT starts_with(coalesce(waiter.usename, ''), ?)))::text[] AS blockers
      """;

  private record Sighting(Duration deadlockTimeout, List<String> blockers) {}

  /** One use of a connection. */
  static final class Run {
    private final Connection connection;
    private final int pid;
    private final long began = System.nanoTime();
    private boolean gaveWay;

    private Run(Connection connection, int pid) {
      this.connection = connection;
      this.pid = pid;
    }
  }

  private final Database observer;
  private final Map<PGConnection, Integer> pids = Collections.synchronizedMap(new WeakHashMap<>());
  private final Set<Run> runs = new HashSet<>();
  private final Thread thread;

  /** Zero until the first look has read deadlock_timeout. */
  private Duration grace = Duration.ZERO;

  private boolean idle;

  /** {@code observer} has the login of the watched connections, and so may end their sessions. */
  LockWatch(String name, Database observer) {
    this.observer = observer;
    thread = new Thread(this::watch, name);
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  Run begin(Connection connection) throws SQLException {
    Run run = new Run(connection, pid(connection));
    synchronized (this) {
      runs.add(run);
      if (idle) {
        notifyAll();
      }
    }
    return run;
  }

  /** Returns whether the run was told to give way. Its connection must then not be used again. */
  synchronized boolean end(Run run) {
    runs.remove(run);
    return run.gaveWay;
  }

  /** The driver's own idea of the pid is wrong behind a pooler. */
  private int pid(Connection connection) throws SQLException {
    PGConnection physical = connection.unwrap(PGConnection.class);
    Integer pid = pids.get(physical);
    if (pid == null) {
      connectObserver();
      pid =
          Jdbc.first(connection, "SELECT pg_catalog.pg_backend_pid()", row -> row.getInt(1))
              .orElseThrow();
      pids.put(physical, pid);
    }
    return pid;
  }

  /**
   * What ended a run's last connection may have ended the observer's too. It must not still be
   * signing in when the run already holds locks.
   */
  private void connectObserver() throws SQLException {
    try {
      observer.update("SELECT");
    } catch (SQLException stale) {
      observer.update("SELECT");
    }
  }

  private void watch() {
    try {
      while (true) {
        List<Run> overdue = awaitOverdue();
        try {
          look(overdue);
        } catch (SQLException | RuntimeException blind) {
          stopUnwatched(blind);
        }
        Thread.sleep(POLL_MILLIS);
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized List<Run> awaitOverdue() throws InterruptedException {
    List<Run> overdue = olderThan(grace);
    for (; overdue.isEmpty(); overdue = olderThan(grace)) {
      idle = runs.isEmpty();
      wait(idle ? 0 : POLL_MILLIS);
    }
    idle = false;
    return overdue;
  }

  private synchronized List<Run> olderThan(Duration age) {
    long now = System.nanoTime();
    return runs.stream().filter(run -> now - run.began >= age.toNanos()).toList();
  }

  private void look(List<Run> watched) throws SQLException {
    Sighting sighting =
        observer
            .query(
                BLOCKERS,
                row -> new Sighting(Duration.ofMillis(row.getLong(1)), Jdbc.texts(row, "blockers")),
                watched.stream().map(run -> run.pid).toList(),
                Installation.LOGIN_PREFIX)
            .get(0);
    // A waiter looks for a deadlock once, after deadlock_timeout, and is itself the victim.
    grace = Collections.min(List.of(GRACE, sighting.deadlockTimeout().dividedBy(4)));
    for (Run run : olderThan(grace)) {
      if (watched.contains(run)
          && sighting.blockers().contains(Integer.toString(run.pid))
          && condemn(run)) {
        observer.update("SELECT pg_terminate_backend(?)", run.pid);
      }
    }
  }

  private synchronized boolean condemn(Run run) {
    run.gaveWay |= runs.contains(run);
    return run.gaveWay;
  }

  /** A run that cannot be watched may be holding someone up, so it does not go on. */
  private void stopUnwatched(Exception cause) {
    for (Run run : olderThan(GRACE)) {
      if (condemn(run)) {
        if (!(cause instanceof SQLException sql && Database.isOutage(sql))) {
          LOG.warn("Stopped a run, because its locks could not be watched", cause);
        }
        try {
          run.connection.abort(Runnable::run);
        } catch (SQLException alreadyClosed) {
          end(run);
        }
      }
    }
  }

  /** Stands for the failure of a run that gave way. */
  static Refusal gaveWay() {
    return new Refusal(
        Problem.of(
                Reason.LOCK_TIMEOUT,
                "Countersign stopped the statements, because another user of the database was waiting for their locks.",
                "Try again when those rows are less busy, or split the work into parts that take less time.")
            .withSqlstate("55P03"));
  }

  void abandon() {
    observer.abandon();
  }

  @Override
  public void close() {
    thread.interrupt();
    observer.close();
  }
}
