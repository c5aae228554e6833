package dev.countersign.reviewer.page;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.guard.syntax.SqlPiece;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.proposal.Masking;
import dev.countersign.model.text.Excerpt;
import dev.countersign.model.text.Glyphs;
import dev.countersign.model.text.Nouns;
import dev.countersign.model.text.TextDiff;
import gg.jte.html.HtmlContent;
import gg.jte.html.HtmlTemplateOutput;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes other people's text into the page so that it reads as what it is. It stays text; invisible
 * characters are spelt out; right-to-left words are marked, and cannot reorder their neighbours.
 */
public final class Markup {
  /**
   * How much of a value is shown in a grid, for a row that stands alone, and on a row's own page.
   */
  public static final int BRIEF = Excerpt.SHORT;

  public static final int AMPLE = 1000;
  public static final int WHOLE = Integer.MAX_VALUE / 2;

  private static final int LONGEST_HIGHLIGHTED = 20_000;
  private static final Set<String> KEYWORDS =
      Set.of(
          ("select insert update delete merge into values set from where and or not null is in on using returning with as join left"
                  + " inner case when then else end between like ilike exists order group by limit conflict do nothing matched default true false"
                  + " create alter table index add column comment")
              .split(" "));

  private Markup() {}

  /** A name or a sentence. Line breaks stay line breaks. */
  public static HtmlContent text(String text) {
    return out -> prose(out, text);
  }

  /** A cell, cut short if it is long. */
  public static HtmlContent cell(@Nullable String value) {
    return value(value, null, BRIEF);
  }

  public static HtmlContent whole(@Nullable String value, @Nullable String other) {
    return value(value, other, WHOLE);
  }

  public static HtmlContent parameter(JsonNode value) {
    return value.equals(Masking.json())
        ? cell(Row.MASKED)
        : whole(
            value.isNull() ? null : value.isTextual() ? value.textValue() : value.toString(), null);
  }

  /** "id 7", or the row's place where its table has no key. */
  public static HtmlContent key(Change change) {
    return out -> {
      Row key = change.key();
      if (key == null || change.isErased()) {
        out.writeContent(
            "<span class=\"quiet\">" + (key == null ? "no key" : "erased") + "</span>");
        return;
      }
      for (int i = 0; i < key.columns().size(); i++) {
        out.writeContent(i == 0 ? "<span class=\"key-name\">" : ", <span class=\"key-name\">");
        prose(out, key.columns().get(i));
        out.writeContent("</span>&nbsp;");
        cell(key.get(i)).writeTo(out);
      }
    };
  }

  public static HtmlContent sql(String sql) {
    return out -> {
      for (SqlPiece piece :
          sql.length() > LONGEST_HIGHLIGHTED
              ? List.of(new SqlPiece(SqlPiece.Kind.OTHER, sql))
              : SqlPiece.split(sql)) {
        String style =
            switch (piece.kind()) {
              case WORD ->
                  piece.text().equals(Masking.TEXT)
                      ? "sql-masked"
                      : KEYWORDS.contains(piece.text().toLowerCase(Locale.ROOT))
                          ? "sql-keyword"
                          : "";
              case STRING, NUMBER, PARAMETER -> "sql-value";
              case COMMENT -> "sql-comment";
              case OTHER -> "";
            };
        out.writeContent(style.isEmpty() ? "" : "<span class=\"" + style + "\">");
        prose(out, piece.text());
        out.writeContent(style.isEmpty() ? "" : "</span>");
      }
    };
  }

  /** At most {@code longest} characters, with the parts that differ from {@code other} marked. */
  public static HtmlContent value(@Nullable String value, @Nullable String other, int longest) {
    return out -> {
      if (value == null) {
        out.writeContent("<span class=\"token\">NULL</span>");
      } else if (value.equals(Row.MASKED)) {
        out.writeContent("<span class=\"token masked\">masked</span>");
      } else if (value.isEmpty()) {
        out.writeContent("<span class=\"token\">empty</span>");
      } else {
        marked(out, value, differences(value, other), longest);
      }
    };
  }

  /** Marking helps only where most of a text stays; in a number it would mislead. */
  private static List<TextDiff.Range> differences(String value, @Nullable String other) {
    if (other == null || other.equals(Row.MASKED) || value.matches("-?[\\d.]+")) {
      return List.of();
    }
    List<TextDiff.Range> ranges =
        TextDiff.edits(other, value).stream()
            .map(TextDiff.Edit::after)
            .filter(range -> range.end() > range.start())
            .toList();
    return 2 * ranges.stream().mapToInt(range -> range.end() - range.start()).sum()
            <= value.length()
        ? ranges
        : List.of();
  }

  private static void marked(
      HtmlTemplateOutput out, String value, List<TextDiff.Range> marks, int longest) {
    int to = Glyphs.boundary(value, Math.min(value.length(), longest));
    int written = 0;
    out.writeContent("<span class=\"value\">");
    for (TextDiff.Range mark : marks) {
      if (mark.start() < to) {
        write(out, value, written, mark.start(), true);
        written = Math.min(mark.end(), to);
        out.writeContent("<mark>");
        write(out, value, mark.start(), written, true);
        out.writeContent("</mark>");
      }
    }
    write(out, value, written, to, true);
    if (to < value.length()) {
      out.writeContent(
          "<span class=\"cut\">… "
              + Nouns.number(value.codePointCount(to, value.length()))
              + " more</span>");
    }
    out.writeContent("</span>");
  }

  private static void prose(HtmlTemplateOutput out, String text) {
    write(out, text, 0, text.length(), false);
  }

  /** In an {@code exact} text, line breaks, tabs and spaces that could be missed are shown too. */
  private static void write(HtmlTemplateOutput out, String text, int from, int to, boolean exact) {
    int plainFrom = from;
    int at = from;
    while (at < to) {
      int c = text.codePointAt(at);
      int end = at + Character.charCount(c);
      String label = label(text, at, exact);
      if (label != null) {
        escaped(out, text.substring(plainFrom, at));
        out.writeContent("<span class=\"glyph\">" + label + "</span>");
        plainFrom = end;
      } else if (Glyphs.isRightToLeft(c) || isLookalike(text, at)) {
        boolean rightToLeft = Glyphs.isRightToLeft(c);
        end = rightToLeft ? endOfRightToLeft(text, end, to) : end;
        escaped(out, text.substring(plainFrom, at));
        out.writeContent(
            rightToLeft
                ? "<bdi class=\"rtl\" title=\"Right-to-left text\">"
                : "<span class=\"glyph\">");
        escaped(out, text.substring(at, end));
        out.writeContent(rightToLeft ? "</bdi>" : " " + Glyphs.label(c) + "</span>");
        plainFrom = end;
      }
      at = end;
    }
    escaped(out, text.substring(plainFrom, to));
  }

  private static @Nullable String label(String text, int at, boolean exact) {
    int c = text.codePointAt(at);
    if (c == ' ') {
      return exact && (at == 0 || at == text.length() - 1 || text.charAt(at - 1) == ' ')
          ? "·"
          : null;
    }
    return Glyphs.isInvisible(c) && (exact || (c != '\n' && c != '\t')) ? Glyphs.label(c) : null;
  }

  /** A Cyrillic or Greek letter next to an ASCII one. */
  private static boolean isLookalike(String text, int at) {
    char c = text.charAt(at);
    return c >= 0x0370
        && c <= 0x052f
        && Character.isLetter(c)
        && (isAsciiLetter(text, at - 1) || isAsciiLetter(text, at + 1));
  }

  private static boolean isAsciiLetter(String text, int at) {
    return at >= 0
        && at < text.length()
        && text.charAt(at) < 0x80
        && Character.isLetter(text.charAt(at));
  }

  /** A run takes in its marks, and single spaces between its words. */
  private static int endOfRightToLeft(String text, int from, int to) {
    int end = from;
    while (end < to) {
      int next = text.charAt(end) == ' ' && end + 1 < to ? end + 1 : end;
      int c = text.codePointAt(next);
      if (Glyphs.isInvisible(c)
          || !(Glyphs.isRightToLeft(c)
              || (next == end && Character.getType(c) == Character.NON_SPACING_MARK))) {
        break;
      }
      end = next + Character.charCount(c);
    }
    return end;
  }

  private static void escaped(HtmlTemplateOutput out, String text) {
    out.setContext("span", null);
    out.writeUserContent(text);
  }
}
