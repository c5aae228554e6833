package dev.countersign.audit.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.audit.chain.CanonicalJson;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowPackTest {
  @Test
  void anItemIsLoggedAsTheSameRowOfRowChangeWouldBe() throws SQLException {
    String own = "\"old\": null, \"new\": {\"b\": \"\\u00e9\\n\", \"a\": \"1.50\"}";
    String row =
        "{%s, \"ordinal\": 4, \"key_hash\": -9007199254740993, \"new_key_hash\": null, \"record_id\": 7, \"at\": \"2027-01-31T09:00:00.5+00:00\", \"proposal_id\": \"p\", \"recorded_by\": \"executor\"}"
            .formatted(own);

    assertThat(unpacked("[{" + own + "}]", 7L))
        .containsExactly(CanonicalJson.object(RecordTables.columns(row)))
        .allMatch(record -> record.contains("\"key_hash\":\"-9007199254740993\""));
  }

  @Test
  void oddItemsNeitherStopTheLogNorSpeakForThePack() throws SQLException {
    List<String> records =
        unpacked("[[{}], {\"record_id\": 1, \"recorded_by\": \"reviewer\"}, null]", 7L, 9L, 10L);

    assertThat(records.stream().map(CanonicalJson::tree))
        .extracting(
            record ->
                record.get("ordinal")
                    + " "
                    + record.get("record_id")
                    + " "
                    + record.get("recorded_by").asText())
        .containsExactly("4 7 executor", "5 9 executor", "6 10 executor");
  }

  private static List<String> unpacked(String changes, Long... ids) throws SQLException {
    List<String> records = new ArrayList<>();
    new RowPack(
            List.of(ids),
            "2027-01-31T09:00:00.5Z",
            "executor",
            "p",
            4,
            changes,
            Collections.nCopies(ids.length, -9007199254740993L),
            Collections.nCopies(ids.length, null))
        .unpack(entry -> records.add(entry.record()));
    return records;
  }
}
