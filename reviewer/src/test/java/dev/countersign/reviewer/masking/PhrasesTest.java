package dev.countersign.reviewer.masking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.Json;
import dev.countersign.model.Sql;
import dev.countersign.model.text.Phrases;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class PhrasesTest {
  @Property(tries = 2000, seed = "7")
  void aValueIsFoundHoweverItWasQuoted(
      @ForAll
          @StringLength(max = 30)
          @Chars({'a', 'n', 't', 'T', 'é', '1', '@', ' ', '"', '\'', '\\', '\n', '\t', '\1', '山'})
          String rest) {
    String value = "Zed" + rest;
    Phrases phrases = of(value);
    for (String copy :
        List.of(
            Json.write(Map.of("k", value)),
            Json.write(Json.write(value)),
            Sql.literal(value),
            "(1," + value.toUpperCase(Locale.ROOT) + ")")) {
      assertThat(phrases.occursIn(copy)).as(copy).isTrue();
      assertThat(masked(phrases, copy)).doesNotContainIgnoringCase("zed");
    }
  }

  @Test
  void matchesWholeWordsAndReplacesALongValueToItsEnd() {
    assertThat(of("anna").occursIn("Savannah")).isFalse();
    assertThat(of("山田太郎").occursIn("氏名は山田太郎です")).isTrue();
    assertThat(of("1990-04-01 10:30:00").occursIn("{\"born\": \"1990-04-01T10:30:00\"}")).isTrue();
    assertThat(of("Zoë").occursIn("{\"n\": \"Zo\\" + "u00eb\"}")).isTrue();
    String address = "Flat 2, 14 Mill Lane, Little Snoring, Norfolk NR21";
    assertThat(masked(of(address), "Send it to " + address + " today."))
        .isEqualTo("Send it to ‹masked› today.");
  }

  private static String masked(Phrases phrases, String text) {
    Spans spans = new Spans(text);
    phrases.find(spans.text(), spans::add);
    return spans.masked();
  }

  private static Phrases of(String value) {
    Phrases phrases = new Phrases();
    phrases.add(value);
    return phrases;
  }
}
