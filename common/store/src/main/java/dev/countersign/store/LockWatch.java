package dev.countersign.store;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes agents' work give way to the database's own users. For as long as there is such work, a
 * second connection runs the procedure in give-way.sql, which ends a session that holds one up.
 *
 * <p>{@code lock_timeout} cannot do this: it limits how long the run waits, not how long others
 * wait for the run. A cancel would not do either, since a trigger can catch it, and it does nothing
 * to a transaction that is idle while Countersign checks its effect. Nor would a thread of this
 * process, which stops for every garbage collection.
 */
final class LockWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LockWatch.class);

  /** One for the procedure, and one to ask whom it has ended. */
  static final int CONNECTIONS = 2;

  private static final Duration LONGEST_CALL = Duration.ofSeconds(30);

  /** The procedure overstays by a minute at most, so a longer silence is a lost connection. */
  private static final Duration SILENCE = LONGEST_CALL.plusSeconds(70);

  private final String name;
  private final Database observer;
  private final Map<PGConnection, Integer> pids = Collections.synchronizedMap(new WeakHashMap<>());
  private final Set<Connection> runs = ConcurrentHashMap.newKeySet();
  private volatile boolean watching;
  private long callSeconds = 1;
  private long lastCallEnded = System.nanoTime() - LONGEST_CALL.toNanos();

  /** {@code observer} has the login of the watched connections, and so may end their sessions. */
  LockWatch(String name, Database observer) {
    this.name = name;
    this.observer = observer;
  }

  /**
   * Does the work under watch. If it gave way, this throws {@code lock_timeout}, and the connection
   * is dead.
   */
  <T extends @Nullable Object> T over(Connection connection, Database.Work<T> work)
      throws SQLException {
    int pid = pid(connection);
    begin(connection);
    try {
      return work.run(connection);
    } catch (SQLException failure) {
      if (Database.isOutage(failure) && gaveWay(pid)) {
        throw refusal();
      }
      throw failure;
    } finally {
      runs.remove(connection);
    }
  }

  /** The driver's own idea of the pid is wrong behind a pooler. */
  private int pid(Connection connection) throws SQLException {
    PGConnection physical = connection.unwrap(PGConnection.class);
    Integer pid = pids.get(physical);
    if (pid == null) {
      pid =
          Jdbc.first(connection, "SELECT pg_catalog.pg_backend_pid()", row -> row.getInt(1))
              .orElseThrow();
      pids.put(physical, pid);
    }
    return pid;
  }

  /** No run starts before the procedure does. */
  private synchronized void begin(Connection run) throws SQLException {
    if (!watching) {
      CompletableFuture<Optional<SQLException>> started = new CompletableFuture<>();
      Thread thread = new Thread(() -> watch(started), name);
      thread.setDaemon(true);
      thread.start();
      Optional<SQLException> failure = started.join();
      if (failure.isPresent()) {
        throw failure.get();
      }
      watching = true;
    }
    runs.add(run);
  }

  private void watch(CompletableFuture<Optional<SQLException>> started) {
    try {
      observer.call(
          connection -> {
            connection.setNetworkTimeout(Runnable::run, (int) SILENCE.toMillis());
            do {
              long seconds = nextCallSeconds();
              started.complete(Optional.empty());
              Jdbc.update(
                  connection, "CALL countersign_state.give_way(? * interval '1 s')", seconds);
            } while (goesOn());
            return true;
          });
    } catch (SQLException | RuntimeException thrown) {
      SQLException failure =
          thrown instanceof SQLException sql
              ? sql
              : new SQLException("The lock watch failed", "XX000", thrown);
      if (!started.complete(Optional.of(failure))) {
        stopRuns(failure);
      }
    }
  }

  /** Calls grow longer while work keeps coming, since a log of slow queries shows each one. */
  private long nextCallSeconds() {
    boolean recent = System.nanoTime() - lastCallEnded < LONGEST_CALL.toNanos();
    callSeconds = recent ? Math.min(2 * callSeconds, LONGEST_CALL.toSeconds()) : 1;
    return callSeconds;
  }

  private synchronized boolean goesOn() {
    lastCallEnded = System.nanoTime();
    watching = !runs.isEmpty();
    return watching;
  }

  /** A run that cannot be watched may be holding someone up, so it does not go on. */
  private synchronized void stopRuns(SQLException cause) {
    watching = false;
    if (!Database.isOutage(cause)) {
      LOG.warn("Stopped agents' statements, because their locks could not be watched", cause);
    }
    runs.forEach(Database::abort);
  }

  private boolean gaveWay(int pid) throws SQLException {
    return watching
        && observer.update("DELETE FROM countersign_state.gave_way WHERE pid = ?", pid) > 0;
  }

  private static Refusal refusal() {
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
    observer.close();
  }
}
