package dev.countersign.reviewer.page;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.text.Glyphs;
import gg.jte.html.HtmlContent;
import gg.jte.html.OwaspHtmlTemplateOutput;
import gg.jte.output.StringOutput;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class MarkupTest {
  private static final String OWN_TAGS =
      "</?(span|mark|bdi)( class=\"[a-z -]+\")?( title=\"[\\w -]+\")?>";

  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.of(
            "a",
            "b",
            " ",
            "<i>",
            "&",
            "'",
            "\"",
            "--",
            "\u202e",
            "\u200b",
            "\r",
            "\u001b",
            "ש",
            "\u05b8",
            "\u0430",
            "😀",
            "😁",
            "\udb40\udc41")
        .list()
        .ofMaxSize(25)
        .map(parts -> String.join("", parts));
  }

  @Property(tries = 1000, seed = "7")
  void noTextBecomesMarkupOrStaysUnseen(
      @ForAll("texts") String text, @ForAll("texts") String other) {
    for (HtmlContent content :
        List.of(
            Markup.text(text),
            Markup.sql(text),
            Markup.whole(text, other),
            Markup.value(text + other, text, 70),
            Markup.value(text, other, 64))) {
      String shown = html(content).replaceAll(OWN_TAGS, "");
      assertThat(shown).doesNotContain("<", ">");
      assertThat(shown.codePoints().filter(Glyphs::isInvisible)).isEmpty();
    }
  }

  @Property(tries = 1000, seed = "7")
  void differentValuesNeverLookTheSame(
      @ForAll("texts") String text, @ForAll("texts") String other) {
    assertThat(html(Markup.whole(text, null)).equals(html(Markup.whole(other, null))))
        .isEqualTo(text.equals(other));
  }

  @Test
  void eachDifferenceIsMarkedAndACutIsCounted() {
    assertThat(html(Markup.value("one 2 three four 5 six", "one two three four five six", 19)))
        .contains("one <mark>2</mark> three four <mark>5</mark>", "3 more");
  }

  private static String html(HtmlContent content) {
    StringOutput html = new StringOutput();
    content.writeTo(new OwaspHtmlTemplateOutput(html));
    return html.toString();
  }
}
