package dev.countersign.cli.shell;

import dev.countersign.model.Json;
import dev.countersign.model.text.Glyphs;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/**
 * A command's streams. What goes through these methods cannot move the cursor, recolour the screen
 * or reorder a line, whoever wrote the text.
 */
public record Terminal(InputStream in, PrintStream out, PrintStream err) {
  private static final int WIDEST_PADDING = 60;

  /** One line of the result. A line break inside it is spelt out. */
  public void line(String text) {
    out.println(Glyphs.plain(text));
  }

  /** Countersign's own text, which may have several lines. */
  public void lines(String text) {
    text.lines().forEach(this::line);
  }

  /** Progress, a warning or an error, on standard error. */
  public void note(String text) {
    for (String line : text.split("\n", -1)) {
      err.println(Glyphs.plain(line));
    }
  }

  /** A value as one line of JSON. Invisible characters are escaped, which loses nothing. */
  public void json(Object value) {
    StringBuilder safe = new StringBuilder();
    for (int c : Json.write(value).codePoints().toArray()) {
      if (Glyphs.isInvisible(c)) {
        for (char half : Character.toChars(c)) {
          safe.append("\\u%04x".formatted((int) half));
        }
      } else {
        safe.appendCodePoint(c);
      }
    }
    out.println(safe);
  }

  /** Rows in aligned columns, each line after {@code indent}. No cell is cut short. */
  public void table(String indent, List<List<String>> rows) {
    List<List<String>> plain =
        rows.stream().map(row -> row.stream().map(Glyphs::plain).toList()).toList();
    List<Integer> widths = new ArrayList<>();
    for (List<String> row : plain) {
      for (int i = 0; i < row.size(); i++) {
        if (i == widths.size()) {
          widths.add(0);
        }
        widths.set(i, Math.max(widths.get(i), Math.min(width(row.get(i)), WIDEST_PADDING)));
      }
    }
    for (List<String> row : plain) {
      StringBuilder line = new StringBuilder(indent);
      for (int i = 0; i < row.size(); i++) {
        line.append(row.get(i))
            .append(" ".repeat(Math.max(widths.get(i) - width(row.get(i)), 0) + 2));
      }
      out.println(line.toString().stripTrailing());
    }
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }
}
