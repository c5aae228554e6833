package dev.countersign.audit.records;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.countersign.audit.chain.CanonicalJson;
import dev.countersign.audit.log.Ranges;
import dev.countersign.store.Jdbc;
import dev.countersign.store.RecordType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the record tables by record_id, in the same form as the stream gives them. */
public final class RecordTables {
  private static final Set<String> TIMES = Set.of("at", "timestamp", "expires_at");

  /** Small, because one record may be of several megabytes. */
  private static final int FETCH_ROWS = 64;

  /**
   * A commit's rows sort with its outcome. The outcome's id was drawn while they were locked, so
   * conflicting commits keep their order.
   */
  private static final String PLACE_OF_ROW =
      "coalesce((SELECT o.record_id FROM countersign.outcome o WHERE o.proposal_id = t.proposal_id), t.record_id)";

  private static final String QUERY =
      """
      SELECT * FROM (
        SELECT r.* FROM unnest(?::int8multirange) ids, LATERAL (%s OFFSET 0) r
        UNION ALL
        SELECT '%s', json_build_object(
          'record_ids', record_ids, 'at', at, 'recorded_by', recorded_by, 'proposal_id', proposal_id, 'first_ordinal', first_ordinal,
          'changes', changes::text, 'key_hashes', key_hashes, 'new_key_hashes', new_key_hashes), %s, record_id
        FROM countersign.row_pack t WHERE record_span && ?::int8multirange) r
      ORDER BY place, record_id
      """
          .formatted(
              fromEachTable(
                  type ->
                      "'%s' AS type, to_json(t) AS record, %s AS place, t.record_id"
                          .formatted(
                              type.code(),
                              type == RecordType.ROW_CHANGE ? PLACE_OF_ROW : "t.record_id")),
              RecordType.ROW_PACK,
              PLACE_OF_ROW);

  private static final String BACKLOG =
      """
      SELECT coalesce(range_agg(int8range(record_id, record_id + 1)), '{}')::text,
             (extract(epoch FROM clock_timestamp() - min(at)) * 1000)::bigint
      FROM (VALUES (?::int8multirange)) given (wanted), LATERAL (
        SELECT r.* FROM unnest(wanted) ids, LATERAL (%s OFFSET 0) r
        UNION ALL
        SELECT id, at FROM countersign.row_pack, unnest(record_ids) id WHERE record_span && wanted AND id <@ wanted) r
      """
          .formatted(fromEachTable(type -> "record_id, \"%s\" AS at".formatted(type.timeColumn())));

  /** Records that wait to be logged; {@code age} is the oldest one's, or null if there is none. */
  public record Backlog(Ranges ids, @Nullable Duration age) {}

  /** Takes the records that are read. */
  @FunctionalInterface
  public interface Receiver {
    void accept(RecordEntry entry) throws SQLException;
  }

  private RecordTables() {}

  /** Selects the records in the range {@code ids}, other than those in packs. */
  private static String fromEachTable(Function<RecordType, String> columns) {
    return Arrays.stream(RecordType.values())
        .map(
            type ->
                "SELECT %s FROM %s t WHERE t.record_id >= lower(ids) AND t.record_id < upper(ids)"
                    .formatted(columns.apply(type), type.table()))
        .collect(Collectors.joining(" UNION ALL "));
  }

  /** Those of the ids that have a record. */
  public static Backlog backlog(Connection connection, Ranges ids) throws SQLException {
    return Jdbc.first(
            connection,
            BACKLOG,
            row ->
                new Backlog(
                    Ranges.parse(row.getString(1)),
                    row.getObject(2) == null ? null : Duration.ofMillis(row.getLong(2))),
            ids.toString())
        .orElseThrow();
  }

  /**
   * Hands over the records with these ids, in an order that can be replayed, and returns how many.
   */
  public static long read(Connection connection, Ranges ids, Receiver each) throws SQLException {
    if (ids.isEmpty()) {
      return 0;
    }
    return Jdbc.transaction(
        connection,
        transaction -> {
          Jdbc.script(
              transaction,
              "SET LOCAL TimeZone = 'UTC'; SET LOCAL enable_seqscan = off; SET LOCAL jit = off;"
                  + " SET LOCAL statement_timeout = 0");
          try (PreparedStatement statement = transaction.prepareStatement(QUERY)) {
            statement.setFetchSize(FETCH_ROWS);
            Jdbc.bind(statement, ids.toString(), ids.toString());
            AtomicLong count = new AtomicLong();
            // A pack may hold more than was asked for.
            Receiver wanted =
                entry -> {
                  if (ids.contains(entry.recordId())) {
                    count.incrementAndGet();
                    each.accept(entry);
                  }
                };
            try (ResultSet rows = statement.executeQuery()) {
              while (rows.next()) {
                String type = rows.getString("type");
                if (type.equals(RecordType.ROW_PACK)) {
                  RowPack.parse(rows.getString("record")).unpack(wanted);
                } else {
                  wanted.accept(new RecordEntry(type, columns(rows.getString("record"))));
                }
              }
            }
            return count.get();
          }
        });
  }

  /** The members of a row in JSON, or of a logged record. */
  static SortedMap<String, String> columns(String json) {
    SortedMap<String, String> columns = new TreeMap<>();
    try (JsonParser in = CanonicalJson.parser(json)) {
      in.nextToken();
      while (in.nextToken() == JsonToken.FIELD_NAME) {
        String name = in.currentName();
        boolean time = in.nextToken() == JsonToken.VALUE_STRING && TIMES.contains(name);
        columns.put(name, time ? RecordEntry.time(in.getText()) : CanonicalJson.column(in));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return columns;
  }
}
