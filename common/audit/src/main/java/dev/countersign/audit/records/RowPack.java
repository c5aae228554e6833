package dev.countersign.audit.records;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.countersign.audit.chain.CanonicalJson;
import dev.countersign.model.Json;
import dev.countersign.store.RecordType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A row of the table row_pack, which is logged as the row changes that it holds.
 *
 * @param at an ISO time in UTC
 * @param changes a JSON array, with an item for each of {@code recordIds}
 */
public record RowPack(
    List<Long> recordIds,
    String at,
    String recordedBy,
    String proposalId,
    int firstOrdinal,
    String changes,
    List<@Nullable Long> keyHashes,
    List<@Nullable Long> newKeyHashes) {

  /** Reads an object with these fields, which may be longer than Jackson allows by default. */
  static RowPack parse(String json) {
    try (JsonParser in = CanonicalJson.parser(json)) {
      return Json.MAPPER.readValue(in, RowPack.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Any array gives one record for each id, so no pack can stop the log, and no item can speak for
   * the pack's own columns.
   */
  public void unpack(RecordTables.Receiver each) throws SQLException {
    String time = RecordEntry.time(at);
    String login = CanonicalJson.string(recordedBy);
    String proposal = CanonicalJson.string(proposalId);
    try (JsonParser in = CanonicalJson.parser(changes)) {
      in.nextToken();
      for (int i = 0; i < recordIds.size(); i++) {
        SortedMap<String, String> columns = nextItem(in);
        columns.put("record_id", CanonicalJson.integer(recordIds.get(i)));
        columns.put("at", time);
        columns.put("recorded_by", login);
        columns.put("proposal_id", proposal);
        columns.put("ordinal", CanonicalJson.integer((long) firstOrdinal + i));
        columns.put("key_hash", hash(keyHashes.get(i)));
        columns.put("new_key_hash", hash(newKeyHashes.get(i)));
        each.accept(new RecordEntry(RecordType.ROW_CHANGE.code(), columns));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String hash(@Nullable Long hash) {
    return hash == null ? "null" : CanonicalJson.integer(hash);
  }

  private static SortedMap<String, String> nextItem(JsonParser in) throws IOException {
    if (in.nextToken() == JsonToken.START_OBJECT) {
      return CanonicalJson.columns(in);
    }
    in.skipChildren();
    return new TreeMap<>();
  }
}
