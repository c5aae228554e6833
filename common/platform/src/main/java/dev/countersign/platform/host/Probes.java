package dev.countersign.platform.host;

import dev.countersign.model.Failure;
import dev.countersign.platform.Health;
import dev.countersign.platform.Loop;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.platform.kafka.Topics;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.records.Control;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** Asks PostgreSQL and Kafka every second whether they are there, and tells {@link Health}. */
public final class Probes implements AutoCloseable {
  private static final Duration EVERY = Duration.ofSeconds(1);
  private static final int PATIENCE_SECONDS = 3;

  private final List<DatabaseUrl> logins;
  private final KafkaSettings kafka;
  private final Health health;
  private final Loop postgresLoop;
  private final Loop kafkaLoop;

  /** Its own connection, so that a busy pool is not taken for an outage. */
  private @Nullable Connection connection;

  private @Nullable Admin admin;

  public Probes(List<DatabaseUrl> logins, KafkaSettings kafka, Health health) {
    this.logins = logins;
    this.kafka = kafka;
    this.health = health;
    this.postgresLoop = new Loop("probe-postgresql", EVERY, health, this::probePostgres);
    this.kafkaLoop = new Loop("probe-kafka", EVERY, health, this::probeKafka);
  }

  /** Waits until both servers answer and the topics exist. Wrong settings fail at once. */
  public void awaitServers(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    await(Health.POSTGRES, deadline, this::checkLogins);
    await(Health.KAFKA, deadline, () -> Topics.ensure(admin(), kafka));
    postgresLoop.start();
    kafkaLoop.start();
  }

  private void await(String part, long deadline, Runnable check) throws InterruptedException {
    while (true) {
      try {
        check.run();
        health.up(part);
        return;
      } catch (Failure failure) {
        if (failure.kind() != Failure.Kind.UNREACHABLE || System.nanoTime() - deadline > 0) {
          throw failure;
        }
        health.down(part, failure.getMessage() + " Waiting for it.");
        Thread.sleep(EVERY.toMillis() / 2);
      }
    }
  }

  private void checkLogins() {
    for (DatabaseUrl login : logins) {
      try (Connection checked = login.connect()) {
        requireUsable(checked);
      } catch (SQLException e) {
        throw login.explain(e);
      }
    }
  }

  private void probePostgres() throws SQLException {
    if (connection == null || !connection.isValid(PATIENCE_SECONDS)) {
      disconnect();
      try {
        connection = logins.get(0).connect();
        connection.setNetworkTimeout(Runnable::run, PATIENCE_SECONDS * 1000);
      } catch (Failure failure) {
        // A refused login is still an answer: the pools' open connections may work.
        if (failure.kind() != Failure.Kind.UNREACHABLE) {
          health.up(Health.POSTGRES);
          throw failure;
        }
        health.down(Health.POSTGRES, String.valueOf(failure.getMessage()));
        return;
      }
    }
    try {
      requireUsable(connection);
      health.up(Health.POSTGRES);
    } catch (Failure unusable) {
      health.down(Health.POSTGRES, String.valueOf(unusable.getMessage()));
      disconnect();
    }
  }

  /**
   * A server that answers is still of no use if it is read-only, or has another version's schema.
   */
  private static void requireUsable(Connection server) throws SQLException {
    if (Control.isReadOnly(server)) {
      throw Failure.unreachable(
          "The server is a standby, or has been made read-only. Let it take writes, or point database.url at the primary.",
          null);
    }
    Control.read(server);
  }

  private void probeKafka() {
    // One slow answer from a busy broker is not an outage.
    if (IntStream.range(0, 2).anyMatch(attempt -> Topics.answers(admin(), PATIENCE_SECONDS))) {
      health.up(Health.KAFKA);
    } else {
      health.down(Health.KAFKA, kafka + " does not answer");
    }
  }

  private synchronized Admin admin() {
    if (admin == null) {
      admin = KafkaClients.admin(kafka);
    }
    return admin;
  }

  private void disconnect() throws SQLException {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }

  @Override
  public void close() throws SQLException {
    kafkaLoop.stop();
    postgresLoop.close();
    synchronized (this) {
      if (admin != null) {
        admin.close(Duration.ZERO);
      }
    }
    disconnect();
  }
}
