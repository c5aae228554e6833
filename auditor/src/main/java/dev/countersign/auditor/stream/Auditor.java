package dev.countersign.auditor.stream;

import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.model.Failure;
import dev.countersign.platform.Health;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.PrivacySettings;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.Control;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The auditor's thread. It waits until it holds the auditor's lock, writes the log until something
 * fails, and then starts over.
 */
public final class Auditor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Auditor.class);
  private static final Duration TICK = Duration.ofSeconds(2);
  private static final Duration RETRY = Duration.ofMillis(500);
  private static final Duration LONGEST_RETRY = Duration.ofSeconds(4);
  private static final Duration CLOSE_WAIT = Duration.ofSeconds(10);

  /** The server frees the lock of an auditor that is paused or cut off, so a standby can go on. */
  private static final String SESSION =
      """
      SET search_path = pg_catalog; SET enable_seqscan = off; SET jit = off;
      SET default_transaction_isolation = 'read committed'; SET statement_timeout = 0;
      SET idle_session_timeout = '60s'; SET idle_in_transaction_session_timeout = '60s';
      SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 5
      """;

  private final Supplier<DatabaseUrl> login;
  private final AuditTopic topic;
  private final PrivacySettings privacy;
  private final Home home;
  private final AuditorStatus status;
  private final CompletableFuture<Boolean> closing = new CompletableFuture<>();
  private final CompletableFuture<Boolean> firstAttempt = new CompletableFuture<>();
  private final Thread thread = new Thread(this::run, "auditor");

  /** {@code login} is asked for each new connection, so that it can give a rotated password. */
  public Auditor(Supplier<DatabaseUrl> login, Settings settings, Home home, Health health) {
    this.status = new AuditorStatus(health);
    this.login = login;
    this.topic = new AuditTopic(settings.kafka());
    this.privacy = settings.privacy();
    this.home = home;
  }

  public AuditorStatus status() {
    return status;
  }

  /** Returns at once. The result completes when it first logs, stands by or fails. */
  public CompletableFuture<?> start() {
    AuditKeys.ensure(home);
    thread.setDaemon(true);
    thread.start();
    return firstAttempt;
  }

  private void run() {
    Duration pause = RETRY;
    while (!closing.isDone()) {
      try {
        attempt();
      } catch (SQLException | RuntimeException e) {
        pause = status.trouble().isEmpty() ? RETRY : pause.multipliedBy(2);
        pause = pause.compareTo(LONGEST_RETRY) > 0 ? LONGEST_RETRY : pause;
        report(e);
        await(closing, pause);
      }
    }
  }

  private void attempt() throws SQLException {
    DatabaseUrl url = login.get();
    SQLException failure = null;
    // Debezium takes one host, so find the one that is the primary.
    for (String host : url.hosts().split(",", -1)) {
      DatabaseUrl one =
          new DatabaseUrl(host, url.database(), url.user(), url.password(), url.parameters());
      Connection connection;
      try {
        connection = primary(one);
      } catch (SQLException e) {
        failure = e;
        continue;
      }
      try (connection) {
        ReplicationSlot slot = new ReplicationSlot(connection, Installation.of(url.database()));
        if (winLock(connection)) {
          log(one, slot);
        }
        return;
      }
    }
    throw url.explain(Objects.requireNonNull(failure));
  }

  private static Connection primary(DatabaseUrl url) throws SQLException {
    var properties = url.properties();
    properties.setProperty("targetServerType", "primary");
    properties.putIfAbsent("socketTimeout", "600");
    return Objects.requireNonNull(new org.postgresql.Driver().connect(url.jdbc(), properties));
  }

  private boolean winLock(Connection connection) throws SQLException {
    Jdbc.script(connection, SESSION);
    Control.read(connection);
    while (!AuditorLock.tryTake(connection)) {
      if (status.role() != AuditorStatus.Role.STANDBY) {
        LOG.info("Another auditor is active: standing by");
      }
      status.standingBy();
      firstAttempt.complete(true);
      if (await(closing, RETRY) != null) {
        return false;
      }
    }
    return true;
  }

  private void log(DatabaseUrl url, ReplicationSlot slot) throws SQLException {
    slot.requireStreamable();
    slot.clear();
    try (LogTopics topics = new LogTopics(topic);
        ChainWriter writer = new ChainWriter(topic)) {
      AuditorSession session =
          new AuditorSession(slot, topic, topics, writer, privacy, home, status);
      try (ChangeStream stream =
          new ChangeStream(url, url.hosts(), slot.installation().slot(), session)) {
        try {
          LOG.info("Writing the audit log from seq {}", writer.committed().link().seq() + 1);
          status.active();
          firstAttempt.complete(true);
          tickUntilEnded(session, stream);
        } finally {
          session.stop();
          endStreamThatWaits(slot);
        }
      }
    }
  }

  /** Debezium cannot be closed while it waits to make the slot, so the server ends its session. */
  private static void endStreamThatWaits(ReplicationSlot slot) {
    try {
      slot.cancelCreation();
    } catch (SQLException e) {
      LOG.debug("The stream's session could not be ended", e);
    }
  }

  private void tickUntilEnded(AuditorSession session, ChangeStream stream) throws SQLException {
    while (!closing.isDone()) {
      session.tick();
      if (await(stream.ended(), TICK) instanceof Throwable cause) {
        throw cause instanceof RuntimeException known ? known : new IllegalStateException(cause);
      }
    }
  }

  private void report(Exception failure) {
    if (closing.isDone()) {
      return;
    }
    Throwable root = failure;
    while (root.getCause() != null && !(root instanceof Failure || root instanceof SQLException)) {
      root = root.getCause();
    }
    Failure trouble =
        root instanceof Failure known ? known : Failure.unreachable(root.toString(), failure);
    String before = status.trouble().map(Throwable::getMessage).orElse(null);
    LOG.debug("The auditor starts over", failure);
    if (before != null && !before.equals(trouble.getMessage())) {
      LOG.warn("The auditor is still down, and keeps trying: {}", trouble.getMessage());
    }
    status.failed(trouble);
    firstAttempt.completeExceptionally(trouble);
  }

  /** Returns null if the time runs out. An interrupt comes only from {@link #close}. */
  private static @Nullable Object await(CompletableFuture<?> event, Duration patience) {
    try {
      return event.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException | InterruptedException e) {
      return null;
    } catch (ExecutionException e) {
      return e.getCause();
    }
  }

  /** Does not wait to catch up: the next auditor logs what is left. */
  @Override
  public void close() {
    closing.complete(true);
    thread.interrupt();
    try {
      thread.join(CLOSE_WAIT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
