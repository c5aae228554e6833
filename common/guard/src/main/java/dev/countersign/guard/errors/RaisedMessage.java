package dev.countersign.guard.errors;

import dev.countersign.guard.catalog.HiddenNames;
import java.util.ArrayList;
import java.util.List;

/**
 * The message of one RAISE or ASSERT. It tells the words that the function's author wrote from the
 * values that are filled in.
 *
 * @param pieces the text before, between and after its gaps
 * @param fillings what goes into each gap
 * @param literals all the text that the author wrote for it, its arguments included
 */
record RaisedMessage(List<String> pieces, List<Filling> fillings, String literals) {
  /** What is filled into a gap. */
  enum Filling {
    VALUE,
    /** A trigger's table, schema or operation. */
    NAME,
    /** Another error's message. */
    ERROR
  }

  /** The widest stretch of a message that one gap could have filled. */
  record Span(Filling filling, int start, int end) {
    String in(String message) {
      return message.substring(start, end);
    }
  }

  /** Without a word of its own, as in {@code RAISE '%', text}, it would fit any message. */
  boolean hasWords() {
    return pieces.stream().flatMap(HiddenNames::words).findAny().isPresent();
  }

  /** Whether PostgreSQL fills in an object's name, or another error's message. */
  boolean takesNames() {
    return fillings.stream().anyMatch(filling -> filling != Filling.VALUE);
  }

  boolean fits(String message) {
    if (pieces.size() == 1) {
      return message.equals(pieces.get(0));
    }
    int at = message.startsWith(pieces.get(0)) ? pieces.get(0).length() : -1;
    for (int i = 1; at >= 0 && i < pieces.size() - 1; i++) {
      at = message.indexOf(pieces.get(i), at);
      at += at < 0 ? 0 : pieces.get(i).length();
    }
    return at >= 0 && message.substring(at).endsWith(pieces.get(pieces.size() - 1));
  }

  /**
   * The gaps in a message that {@link #fits}. A value can repeat a piece, so each runs from the
   * earliest end of the piece before it to the latest start of the piece after it.
   */
  List<Span> spans(String message) {
    int[] ends = new int[fillings.size()];
    int at = message.length();
    for (int i = ends.length - 1; i >= 0; i--) {
      at = message.lastIndexOf(pieces.get(i + 1), at - pieces.get(i + 1).length());
      ends[i] = at;
    }
    List<Span> spans = new ArrayList<>();
    at = 0;
    for (int i = 0; i < ends.length; i++) {
      at = message.indexOf(pieces.get(i), at) + pieces.get(i).length();
      spans.add(new Span(fillings.get(i), at, ends[i]));
    }
    return spans;
  }
}
