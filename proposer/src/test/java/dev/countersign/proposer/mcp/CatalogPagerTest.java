package dev.countersign.proposer.mcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Json;
import dev.countersign.model.Refusal;
import dev.countersign.proposer.catalog.CatalogAnswer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CatalogPagerTest {
  private static final AnswerLimit LIMIT = new AnswerLimit(3000);

  @Test
  void aSmallCatalogIsWhole() {
    CatalogAnswer small = catalog(2, 2);

    assertThat(new CatalogPager(null, null).catalog(small, LIMIT))
        .isEqualTo(Json.MAPPER.valueToTree(small));
  }

  @Test
  void aLargeCatalogListsEveryNameOnce() {
    CatalogAnswer large = catalog(300, 3);

    List<JsonNode> relations =
        all("relations", cursor -> new CatalogPager(null, cursor).catalog(large, LIMIT));

    assertThat(relations)
        .map(each -> each.get("name").asText())
        .containsExactlyElementsOf(names("t", 300));
    assertThat(relations).noneMatch(each -> each.has("attributes"));
    assertThatThrownBy(() -> new CatalogPager(null, "-1").catalog(large, LIMIT))
        .isInstanceOf(Refusal.class);
  }

  @Test
  void aSearchGivesTheMatchingRelationsInFull() {
    CatalogAnswer large = catalog(300, 3);

    assertThat(all("relations", cursor -> new CatalogPager("T29", cursor).catalog(large, LIMIT)))
        .hasSize(11)
        .allMatch(each -> each.get("attributes").size() == 3);
    assertThat(all("relations", cursor -> new CatalogPager("c2", cursor).catalog(large, LIMIT)))
        .hasSize(300);
    assertThat(
            new CatalogPager("refund", null).catalog(large, LIMIT).at("/functions/0/name").asText())
        .isEqualTo("public.refund");
    assertThat(new CatalogPager("nothing", null).catalog(large, LIMIT))
        .hasToString("{\"schemas\":[]}");
  }

  @Test
  void aWideTableIsDescribedAPageOfColumnsAtATime() {
    CatalogAnswer wide = catalog(1, 400);

    assertThat(all("attributes", cursor -> new CatalogPager(null, cursor).relation(wide, LIMIT)))
        .map(each -> each.get("name").asText())
        .containsExactlyElementsOf(names("c", 400));
  }

  private static List<JsonNode> all(String list, Function<String, ObjectNode> page) {
    List<JsonNode> items = new ArrayList<>();
    String cursor = null;
    do {
      ObjectNode answer = page.apply(cursor);
      assertThat(Json.write(answer).length()).isLessThanOrEqualTo(LIMIT.chars());
      answer.findValues(list).forEach(each -> each.forEach(items::add));
      cursor = answer.path("next_cursor").textValue();
    } while (cursor != null);
    return items;
  }

  private static CatalogAnswer catalog(int tables, int columns) {
    List<?> attributes =
        names("c", columns).stream().map(name -> Map.of("name", name, "type", "text")).toList();
    List<?> relations =
        names("t", tables).stream()
            .map(name -> Map.of("name", name, "relkind", "r", "attributes", attributes))
            .toList();
    return Json.MAPPER.convertValue(
        Map.of(
            "schemas",
            List.of(Map.of("name", "public", "relations", relations)),
            "functions",
            List.of(Map.of("name", "public.refund", "arguments", "", "returns", "void")),
            "named_statements",
            Map.of("ping", "SELECT 1")),
        CatalogAnswer.class);
  }

  private static List<String> names(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
  }
}
