package dev.countersign.audit.records;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.countersign.audit.chain.CanonicalJson;
import dev.countersign.store.RecordType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A row of the table row_pack, which is logged as the row changes that it holds.
 *
 * @param at an ISO time in UTC
 * @param changes a JSON array, with an item for each of {@code recordIds}
 */
public record RowPack(
    List<Long> recordIds, String at, String recordedBy, String proposalId, String changes) {

  /**
   * Any array gives one record for each id, so no pack can stop the log, and no item can speak for
   * the columns that PostgreSQL has set.
   */
  public void unpack(RecordTables.Receiver each) throws SQLException {
    String time = RecordEntry.time(at);
    String login = CanonicalJson.string(recordedBy);
    String proposal = CanonicalJson.string(proposalId);
    try (JsonParser in = CanonicalJson.parser(changes)) {
      in.nextToken();
      for (long id : recordIds) {
        SortedMap<String, String> columns = nextItem(in);
        columns.put("record_id", CanonicalJson.integer(id));
        columns.put("at", time);
        columns.put("recorded_by", login);
        columns.put("proposal_id", proposal);
        each.accept(new RecordEntry(RecordType.ROW_CHANGE.code(), columns));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static SortedMap<String, String> nextItem(JsonParser in) throws IOException {
    if (in.nextToken() == JsonToken.START_OBJECT) {
      return CanonicalJson.columns(in);
    }
    in.skipChildren();
    return new TreeMap<>();
  }
}
