package dev.countersign.proposer.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.countersign.model.Json;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class AnswerLimitTest {
  private final Random random = new Random(17);

  @Test
  void anyAnswerIsWholeOrFitsAndSaysThatItIsCut() {
    int cut = 0;
    for (int round = 0; round < 200; round++) {
      String id = new UUID(random.nextLong(), random.nextLong()).toString();
      ObjectNode answer = Json.MAPPER.createObjectNode().put("id", id).set("rows", value(3, 200));
      AnswerLimit limit = new AnswerLimit(1000 + random.nextInt(20_000));

      ObjectNode fitted = limit.fit(answer, "Ask again.");

      String text = Json.write(fitted);
      assertThat(text.length()).isLessThanOrEqualTo(limit.chars());
      assertThat(UTF_8.newEncoder().canEncode(text)).as("no character is split").isTrue();
      assertThat(fitted.get("id").asText()).isEqualTo(id);
      if (Json.write(answer).length() <= limit.chars()) {
        assertThat(fitted).isEqualTo(answer);
      } else {
        assertThat(fitted.get("truncated").asBoolean()).isTrue();
        assertThat(fitted.get("hint").asText()).endsWith("Ask again.");
        cut++;
      }
    }
    assertThat(cut).isBetween(50, 190);
  }

  @Test
  void takesAsManyItemsAsFitAndAtLeastOne() {
    for (int total = 0; total < 40; total++) {
      for (int room = 0; room < 45; room++) {
        assertThat(new AnswerLimit(room + "\"\"".length()).mostThatFit(total, "x"::repeat))
            .isEqualTo(Math.min(total, Math.max(1, room)));
      }
    }
  }

  private JsonNode value(int depth, int width) {
    int kind = depth == 0 ? 0 : random.nextInt(3);
    if (kind == 0) {
      return TextNode.valueOf("a😀\u0001\"".repeat(random.nextInt(1 + width * width / 4)));
    }
    ArrayNode list = Json.MAPPER.createArrayNode();
    ObjectNode object = Json.MAPPER.createObjectNode();
    for (int i = random.nextInt(width); i > 0; i--) {
      JsonNode item = value(depth - 1, Math.max(1, width / 8));
      list.add(item);
      object.set("k".repeat(random.nextInt(60)) + i, item);
    }
    return kind == 1 ? list : object;
  }
}
