package dev.countersign.audit.records;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.CanonicalJson;
import dev.countersign.store.RecordType;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A row of a record table, in the form in which it is logged.
 *
 * @param type the table's name
 * @param columns each value in canonical JSON
 */
public record RecordEntry(String type, SortedMap<String, String> columns) {
  private static final int SECONDS_END = "2000-01-01T00:00:00".length();

  /** A UTC time in ISO form, with the six decimals that PostgreSQL keeps, as a JSON string. */
  public static String time(String iso) {
    int end = SECONDS_END + 1;
    while (end < iso.length() && Character.isDigit(iso.charAt(end))) {
      end++;
    }
    if (end > iso.length() || iso.charAt(SECONDS_END - 3) != ':') {
      return CanonicalJson.string(iso);
    }
    String decimals = iso.charAt(SECONDS_END) == '.' ? iso.substring(SECONDS_END + 1, end) : "";
    return "\""
        + iso.substring(0, SECONDS_END)
        + "."
        + (decimals + "000000").substring(0, 6)
        + "Z\"";
  }

  public long recordId() {
    return Long.parseLong(String.valueOf(columns.get("record_id")).replace("\"", ""));
  }

  public @Nullable String proposalId() {
    String id = columns.get(RecordType.PROPOSAL.is(type) ? "id" : "proposal_id");
    return id == null ? null : id.substring(1, id.length() - 1);
  }

  public JsonNode fields() {
    return CanonicalJson.tree(record());
  }

  public String record() {
    return CanonicalJson.object(columns);
  }
}
