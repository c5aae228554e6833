package dev.countersign.proposer.statement;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Lane;
import dev.countersign.platform.settings.AdmissionSettings;
import dev.countersign.platform.work.Admission;
import dev.countersign.sandbox.Sandbox;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.StatementReport;
import dev.countersign.store.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/**
 * Runs an agent's read or EXPLAIN on a pooled connection, and cancels it if the client goes away.
 */
final class CancellableReads implements AutoCloseable {
  private static final long POLL_MILLIS = 100;
  private static final int MOST_CANCELS = 20;

  private final Database pool;
  private final Admission admission;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "agent-read");
            thread.setDaemon(true);
            return thread;
          });

  CancellableReads(AdmissionSettings settings, Database pool) {
    this.pool = pool;
    admission = new Admission(settings, pool);
  }

  StatementReport run(SandboxTask task, Sandbox.Mode mode, ClientDeadline deadline)
      throws SQLException {
    return run(task.agent().lane(), deadline, connection -> Sandbox.read(connection, task, mode));
  }

  <T> T run(Lane lane, ClientDeadline deadline, Database.Work<T> work) throws SQLException {
    Attempt<T> attempt = new Attempt<>(work);
    Future<T> result = threads.submit(() -> admission.run(lane, attempt));
    try {
      do {
        try {
          return result.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException stillRunning) {
          continue;
        }
      } while (!deadline.hasRunOut());
    } catch (ExecutionException e) {
      if (e.getCause() instanceof SQLException failure) {
        throw failure;
      }
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    result.cancel(true);
    attempt.abandon();
    throw abandoned();
  }

  private static Refusal abandoned() {
    return new Refusal(
        Reason.STATEMENT_TIMEOUT,
        "The statement was cancelled, because its caller could wait no longer.",
        "Filter on an indexed column, or do the work in smaller parts.");
  }

  @Override
  public void close() {
    threads.shutdownNow();
    pool.close();
  }

  /** Knows its connection only while it has it, so a cancel can never reach the next user. */
  private final class Attempt<T> implements Database.Work<T> {
    private final Database.Work<T> work;
    private @Nullable Connection connection;
    private boolean abandoned;

    Attempt(Database.Work<T> work) {
      this.work = work;
    }

    @Override
    public T run(Connection borrowed) throws SQLException {
      synchronized (this) {
        if (abandoned) {
          throw abandoned();
        }
        connection = borrowed;
      }
      try {
        return work.run(borrowed);
      } finally {
        synchronized (this) {
          connection = null;
          notifyAll();
          if (abandoned) {
            pool.discard(borrowed);
          }
        }
      }
    }

    /**
     * A cancel that arrives just before its query is lost, so it is repeated until the work ends.
     */
    synchronized void abandon() throws SQLException {
      abandoned = true;
      try {
        for (int sent = 0; connection != null && sent < MOST_CANCELS; sent++) {
          connection.unwrap(PGConnection.class).cancelQuery();
          wait(POLL_MILLIS);
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
