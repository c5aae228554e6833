package dev.countersign.auditor.stream;

import dev.countersign.audit.chain.CanonicalJson;
import dev.countersign.audit.records.RecordEntry;
import dev.countersign.audit.records.RowPack;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Installation;
import dev.countersign.store.RecordType;
import io.debezium.data.Json;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import io.debezium.time.ZonedTimestamp;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Debezium on the record tables, from the moment at which its temporary slot is made. It keeps no
 * offsets, since the slot ends with the stream.
 */
final class ChangeStream implements AutoCloseable {

  private static final Logger LOG = LoggerFactory.getLogger(ChangeStream.class);

  /** Larger batches outlive the young heap, and copying them costs more than they save. */
  private static final int BATCH_RECORDS = 2048;

  /** A signature and a Kafka commit cost as much as a hundred records, so let records gather. */
  private static final Duration BATCH_GAP = Duration.ofMillis(200);

  private static final Duration CLOSE_WAIT = Duration.ofSeconds(30);

  /** Takes the stream, on Debezium's thread. */
  interface Sink {
    void record(RecordEntry entry) throws SQLException;

    void endOfBatch() throws SQLException;
  }

  private final Sink sink;
  private final DebeziumEngine<RecordChangeEvent<SourceRecord>> engine;
  private final Thread thread;
  private final CompletableFuture<Throwable> ended = new CompletableFuture<>();

  ChangeStream(DatabaseUrl url, String host, String slot, Sink sink) {
    this.sink = sink;
    engine =
        DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
            .using(properties(url, host, slot))
            .using(
                (success, message, error) ->
                    ended.complete(error != null ? error : new IllegalStateException(message)))
            .notifying(this::take)
            .build();
    thread = new Thread(engine, "auditor-debezium");
    thread.setDaemon(true);
    thread.start();
  }

  /** Completes with the reason once the stream has stopped. */
  CompletableFuture<Throwable> ended() {
    return ended;
  }

  private void take(
      List<RecordChangeEvent<SourceRecord>> batch,
      DebeziumEngine.RecordCommitter<RecordChangeEvent<SourceRecord>> committer)
      throws InterruptedException {
    if (batch.isEmpty() || ended.isDone()) {
      return;
    }
    long began = System.nanoTime();
    try {
      for (RecordChangeEvent<SourceRecord> event : batch) {
        if (event.record().value() instanceof Struct value
            && value.schema().field("after") != null
            && value.get("after") instanceof Struct row) {
          String table = value.getStruct("source").getString("table");
          if (table.equals(RecordType.ROW_PACK)) {
            pack(row).unpack(sink::record);
          } else {
            sink.record(new RecordEntry(table, columns(row)));
          }
        }
      }
      sink.endOfBatch();
      committer.markProcessed(batch.get(batch.size() - 1));
      committer.markBatchFinished();
    } catch (SQLException | RuntimeException e) {
      // Debezium would retry some of Kafka's errors with the next batch, and so skip this one.
      ended.complete(e);
      return;
    }
    if (batch.size() < BATCH_RECORDS / 2) {
      TimeUnit.NANOSECONDS.sleep(BATCH_GAP.toNanos() - (System.nanoTime() - began));
    }
  }

  private static RowPack pack(Struct row) {
    return new RowPack(
        row.getArray("record_ids"),
        row.getString("at"),
        row.getString("recorded_by"),
        row.getString("proposal_id"),
        row.getInt32("first_ordinal"),
        row.getString("changes"),
        row.getArray("key_hashes"),
        row.getArray("new_key_hashes"));
  }

  private static SortedMap<String, String> columns(Struct row) {
    SortedMap<String, String> columns = new TreeMap<>();
    for (Field field : row.schema().fields()) {
      columns.put(field.name(), json(field.schema().name(), row.getWithoutDefault(field.name())));
    }
    return columns;
  }

  private static String json(@Nullable String logicalType, @Nullable Object value) {
    if (value instanceof String text) {
      if (Json.LOGICAL_NAME.equals(logicalType)) {
        return CanonicalJson.column(text);
      }
      return ZonedTimestamp.SCHEMA_NAME.equals(logicalType)
          ? RecordEntry.time(text)
          : CanonicalJson.string(text);
    }
    if (value instanceof Long || value instanceof Integer) {
      return CanonicalJson.integer(((Number) value).longValue());
    }
    if (value == null || value instanceof Boolean) {
      return String.valueOf(value);
    }
    throw new IllegalStateException("a record table has a column of " + value.getClass());
  }

  private static Properties properties(DatabaseUrl url, String host, String slot) {
    Properties properties = new Properties();
    try (var in = ChangeStream.class.getResourceAsStream("debezium.properties")) {
      properties.load(in);
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
    Properties login = url.properties();
    login.forEach((name, value) -> properties.put("database." + name, value));
    int colon = host.lastIndexOf(':');
    boolean hasPort = colon > host.lastIndexOf(']');
    properties.put("database.hostname", hasPort ? host.substring(0, colon) : host);
    properties.put("database.port", hasPort ? host.substring(colon + 1) : "5432");
    properties.put("database.dbname", url.database());
    properties.put("name", slot);
    properties.put("topic.prefix", slot);
    properties.put("slot.name", slot);
    properties.put("publication.name", Installation.PUBLICATION);
    properties.put("connector.class", TemporarySlotConnector.class.getName());
    properties.put("max.batch.size", Integer.toString(BATCH_RECORDS));
    properties.put("max.queue.size", Integer.toString(2 * BATCH_RECORDS));
    return properties;
  }

  @Override
  public void close() {
    ended.complete(new IllegalStateException("the stream was closed"));
    boolean interrupted = Thread.interrupted();
    long deadline = System.nanoTime() + CLOSE_WAIT.toNanos();
    while (thread.isAlive() && System.nanoTime() < deadline) {
      try {
        engine.close();
      } catch (IOException | IllegalStateException e) {
        LOG.debug("Debezium cannot be closed while it starts or stops: {}", e.getMessage());
      }
      try {
        thread.join(100);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
