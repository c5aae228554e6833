package dev.countersign.audit.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.audit.chain.CanonicalJson;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowPackTest {
  private static final String SHARED = "\"recorded_by\":\"executor\"}";

  @Test
  void anItemIsLoggedAsTheSameRowOfRowChangeWouldBe() throws SQLException {
    String own =
        "\"ordinal\": 0, \"key_hash\": -9007199254740993, \"old\": null, \"new\": {\"b\": \"\\u00e9\\n\", \"a\": \"1.50\"}";
    String row =
        "{%s, \"record_id\": 7, \"at\": \"2027-01-31T09:00:00.5+00:00\", \"proposal_id\": \"p\", %s"
            .formatted(own, SHARED);

    assertThat(unpacked("[{" + own + "}]", 7L))
        .containsExactly(CanonicalJson.object(RecordTables.columns(row)))
        .allMatch(record -> record.contains("\"key_hash\":\"-9007199254740993\""));
  }

  @Test
  void oddItemsNeitherStopTheLogNorSpeakForTheServer() throws SQLException {
    String start = "{\"at\":\"2027-01-31T09:00:00.500000Z\",\"proposal_id\":\"p\",\"record_id\":";

    assertThat(
            unpacked(
                "[[{}], {\"record_id\": 1, \"recorded_by\": \"reviewer\"}, null]", 7L, 9L, 10L))
        .containsExactly(start + "7," + SHARED, start + "9," + SHARED, start + "10," + SHARED);
  }

  private static List<String> unpacked(String changes, Long... ids) throws SQLException {
    List<String> records = new ArrayList<>();
    new RowPack(List.of(ids), "2027-01-31T09:00:00.5Z", "executor", "p", changes)
        .unpack(entry -> records.add(entry.record()));
    return records;
  }
}
