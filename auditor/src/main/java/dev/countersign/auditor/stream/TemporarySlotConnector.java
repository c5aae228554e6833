package dev.countersign.auditor.stream;

import dev.countersign.model.Sql;
import dev.countersign.store.Jdbc;
import io.debezium.config.Configuration;
import io.debezium.config.Field;
import io.debezium.connector.postgresql.PostgresConnector;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresConnectorTask;
import io.debezium.connector.postgresql.PostgresOffsetContext;
import io.debezium.connector.postgresql.PostgresPartition;
import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.ReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import io.debezium.connector.postgresql.connection.WalPositionLocator;
import io.debezium.connector.postgresql.spi.SlotCreationResult;
import io.debezium.jdbc.JdbcConnection;
import io.debezium.pipeline.ChangeEventSourceCoordinator;
import io.debezium.pipeline.EventDispatcher;
import io.debezium.pipeline.source.spi.DataChangeEventListener;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.StreamSupport;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.connect.connector.Task;

/**
 * Debezium's PostgreSQL connector, changed in three ways. Its replication slot is temporary, so
 * PostgreSQL drops it when the connection ends and a stopped auditor holds no WAL. Its host may be
 * an IPv6 address. And it keeps no metrics of each record, which nobody reads.
 */
public final class TemporarySlotConnector extends PostgresConnector {
  @Override
  public Class<? extends Task> taskClass() {
    return TemporarySlotTask.class;
  }

  /** The auditor has already tried the connection and its rights, and the task checks the rest. */
  @Override
  public Config validate(Map<String, String> settings) {
    return new Config(List.of());
  }

  /** The task that Debezium's engine starts. */
  public static final class TemporarySlotTask extends PostgresConnectorTask {
    private final CompletableFuture<ChangeEventSourceCoordinator<?, ?>> started =
        new CompletableFuture<>();

    @Override
    public ChangeEventSourceCoordinator<PostgresPartition, PostgresOffsetContext> start(
        Configuration settings) {
      var coordinator = super.start(settings);
      started.complete(coordinator);
      return coordinator;
    }

    /** The metrics wake a thread for every record, and no setting turns them off. */
    private void dropMetrics(ChangeEventSourceCoordinator<?, ?> coordinator) {
      try {
        var field = ChangeEventSourceCoordinator.class.getDeclaredField("eventDispatcher");
        field.setAccessible(true);
        ((EventDispatcher<?, ?>) field.get(coordinator))
            .setEventListener(DataChangeEventListener.NO_OP());
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("Debezium's coordinator has changed", e);
      }
    }

    @Override
    public ReplicationConnection createReplicationConnection(
        PostgresConnectorConfig config, int retries, Duration pause) {
      return new TemporarySlot(
          super.createReplicationConnection(config, retries, pause),
          config.getConfig().getString(PostgresConnectorConfig.SLOT_NAME),
          () -> dropMetrics(started.join()));
    }

    /** These are the settings to validate. Debezium's pattern for a host name has no colon. */
    @Override
    protected Iterable<Field> getAllConfigurationFields() {
      return StreamSupport.stream(super.getAllConfigurationFields().spliterator(), false)
          .filter(field -> !field.name().equals(PostgresConnectorConfig.HOSTNAME.name()))
          .toList();
    }
  }

  /** Only the session that made a temporary slot can read it, so the stream's own must make it. */
  private record TemporarySlot(
      ReplicationConnection connection, String slot, Runnable beforeStreaming)
      implements ReplicationConnection {
    @Override
    public Optional<SlotCreationResult> createReplicationSlot() throws SQLException {
      // Unlike CREATE_REPLICATION_SLOT, a query notices a lost client while it waits.
      Jdbc.script(
          ((JdbcConnection) connection).connection(),
          "SELECT pg_catalog.pg_create_logical_replication_slot(%s, 'pgoutput', true)"
              .formatted(Sql.literal(slot)));
      return Optional.empty();
    }

    /** Debezium would make a permanent slot for the new session. */
    @Override
    public void reconnect() throws SQLException {
      throw new SQLException("A temporary slot does not outlive its connection.");
    }

    @Override
    public ReplicationStream startStreaming(WalPositionLocator position)
        throws SQLException, InterruptedException {
      beforeStreaming.run();
      return connection.startStreaming(position);
    }

    @Override
    public ReplicationStream startStreaming(Lsn offset, WalPositionLocator position)
        throws SQLException, InterruptedException {
      beforeStreaming.run();
      return connection.startStreaming(offset, position);
    }

    @Override
    public void initConnection() throws SQLException, InterruptedException {
      connection.initConnection();
    }

    @Override
    public boolean isConnected() throws SQLException {
      return connection.isConnected();
    }

    @Override
    public void close() throws Exception {
      connection.close();
    }
  }
}
