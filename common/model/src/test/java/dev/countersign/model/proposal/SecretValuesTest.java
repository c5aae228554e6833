package dev.countersign.model.proposal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SecretValuesTest {
  private static final SecretValues SECRETS =
      new SecretValues(List.of(TextNode.valueOf("a\"horse\"battery"), IntNode.valueOf(4711)));

  @Test
  void valuesGoBackToTheirPlacesAcrossStatements() {
    JsonNode blank = SecretValues.placeholder();
    JsonNode plain = TextNode.valueOf("x");
    List<Statement> recorded =
        List.of(
            new Statement("a", List.of(plain, blank), null, null, List.of(2), null),
            new Statement("b", List.of(blank), null, null),
            new Statement("c", List.of(blank), null, null, List.of(1), null));

    assertThat(SecretValues.split(SECRETS.joined()).fill(recorded))
        .extracting(each -> Json.write(each.params()))
        .containsExactly("[\"x\",\"a\\\"horse\\\"battery\"]", "[{\"secret\":true}]", "[4711]");
  }

  @Test
  void aLongSecretIsFoundInsideTextAndAShortOneOnlyAlone() {
    assertThat(SECRETS.occursIn("was A\"HORSE\"BATTERY.")).isTrue();
    assertThat(SECRETS.occursIn(Json.write(Map.of("k", "a\"horse\"battery")))).isTrue();
    assertThat(SECRETS.occursIn("order 4711")).isFalse();
    assertThat(SECRETS.isOne("4711")).isTrue();
    assertThat(SECRETS.isOne("\\x34373131")).isTrue();
  }

  @Test
  void aMessageThatMayQuoteAValueIsWithheld() {
    Problem badInput =
        Problem.ofCondition(
            "invalid_text_representation", "22P02", "Token \"hors\" is invalid", "");
    Problem duplicate =
        Problem.ofCondition("unique_violation", "23505", "violates account_pkey", "");

    assertThat(SECRETS.censor(badInput).message()).doesNotContain("hors");
    assertThat(SECRETS.censor(duplicate)).isEqualTo(duplicate);
    assertThat(SecretValues.NONE.censor(badInput)).isEqualTo(badInput);
  }
}
