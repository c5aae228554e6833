package dev.countersign.audit.chain;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class CanonicalJsonTest {
  @Test
  void sortsNamesAsRfc8785Does() {
    String json =
        "{\"\\u20ac\":1,\"\\r\":2,\"\\ufb33\":3,\"1\":4,\"\\ud83d\\ude00\":5,\"\\u0080\":6,\"\\u00f6\":7}";
    assertThat(Json.read(CanonicalJson.column(json), JsonNode.class))
        .extracting(JsonNode::asInt)
        .containsExactly(2, 4, 6, 7, 1, 5, 3);
  }

  @Test
  void escapesOnlyWhatItMust() {
    assertThat(
            CanonicalJson.column(
                " [ \"\\u20ac$\\u000F\\u000aA'\\u0042\\u0022\\u005c\\/\", null, true ] "))
        .isEqualTo("[\"€$\\u000f\\nA'B\\\"\\\\/\",null,true]");
  }

  @Test
  void keepsEveryDigitOfANumber() {
    assertThat(
            CanonicalJson.column(
                "[9007199254740991,9007199254740992,-0,1.50,1e400,-12345678901234567890]"))
        .isEqualTo(
            "[9007199254740991,\"9007199254740992\",0,\"1.50\",\"1e400\",\"-12345678901234567890\"]");
  }

  @Test
  void anythingThatPostgresStoresHasAFormThatReadsBack() throws IOException {
    String deep = "[{\"a\":".repeat(5000) + "1.0, \"b\": [1, \"x\"]" + "}]".repeat(5000);
    for (String json : new String[] {deep, "\"\\ud800x\"", "{\"a\":1,\"a\":2}", "9".repeat(5000)}) {
      String record = "{\"c\":" + CanonicalJson.column(json) + "}";
      Event event = Event.after(Link.START, "proposal", null, "00", record);
      assertThat(ExportLine.parse(new ExportLine(event, false).text()).event()).isEqualTo(event);
      assertThat(event.fields().has("c")).isTrue();
    }
    assertThat(CanonicalJson.column(deep)).contains("1.0,\\\"b\\\":[1,\\\"x\\\"]}]");
  }
}
