package dev.countersign.model.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ExcerptTest {
  @Property(tries = 200, seed = "16")
  void everyEditInALongTextIsShown(@ForAll long seed, @ForAll boolean spaced) {
    Random random = new Random(seed);
    List<String> words =
        new ArrayList<>(random.ints(2000, 0, 500).mapToObj(Integer::toHexString).toList());
    String before = String.join(spaced ? " " : "", words);
    List<String> planted = new ArrayList<>();
    for (int place : random.ints(0, words.size()).distinct().limit(12).toArray()) {
      planted.add("XY" + (char) ('G' + planted.size()));
      words.set(place, planted.get(planted.size() - 1));
    }

    List<Excerpt> excerpts = Excerpt.between(before, String.join(spaced ? " " : "", words));

    String shown = excerpts.stream().map(Excerpt::after).collect(Collectors.joining());
    assertThat(shown).contains(planted).hasSizeLessThan(12 * Excerpt.SHORT);
  }

  @Property(tries = 500, seed = "16")
  void applyingTheEditsGivesTheNewText(
      @ForAll @Chars({'a', 'b', ' ', '1', '\n'}) String before,
      @ForAll @Chars({'a', 'b', ' ', '1', '\n'}) String after) {
    StringBuilder rebuilt = new StringBuilder();
    int copied = 0;
    for (TextDiff.Edit edit : TextDiff.edits(before, after)) {
      rebuilt.append(before, copied, edit.before().start());
      rebuilt.append(after, edit.after().start(), edit.after().end());
      copied = edit.before().end();
    }

    assertThat(rebuilt + before.substring(copied)).isEqualTo(after);
  }

  @Test
  void jsonIsComparedByPathWithArraysAligned() {
    String filler = "\"about\": \"" + "x".repeat(200) + "\"";

    assertThat(
            Excerpt.between(
                "{\"a\": 1.0, \"list\": [1, 2, {\"n\": 3}], \"gone\": null, "
                    + filler
                    + ", \"z z\": \"1\"}",
                "{\"a\": 1.00, \"list\": [0, 1, 2, {\"n\": 4}], " + filler + ", \"z z\": 1}"))
        .containsExactly(
            new Excerpt(".a", "1.0", "1.00"),
            new Excerpt(".list[0]", null, "0"),
            new Excerpt(".list[3].n", "3", "4"),
            new Excerpt(".gone", "null", null),
            new Excerpt(".\"z z\"", "\"1\"", "1"));
  }

  @Test
  void jsonThatDiffersOnlyInItsTextOrRepeatsAKeyIsComparedAsText() {
    String start = "{\"about\": \"" + "x ".repeat(100) + "\", ";

    assertThat(Excerpt.between(start + "\"a\": 1}", start + "\"a\":  1}")).hasSize(1);
    assertThat(Excerpt.between(start + "\"a\": 1, \"a\": 2}", start + "\"a\": 7, \"a\": 2}"))
        .singleElement()
        .satisfies(excerpt -> assertThat(excerpt.after()).contains("\"a\": 7"));
  }

  @Test
  @Timeout(60)
  void twoUnrelatedLargeTextsAreOneEdit() {
    assertThat(Excerpt.between("a ".repeat(500_000), "b,".repeat(500_000))).hasSize(1);
  }
}
