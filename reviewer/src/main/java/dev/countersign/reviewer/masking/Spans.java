package dev.countersign.reviewer.masking;

import dev.countersign.model.proposal.Masking;
import dev.countersign.model.text.PersonalKind;
import java.util.BitSet;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The parts of one text that must be masked. Parts that touch or overlap become one mask. */
final class Spans {
  private final String text;
  private final BitSet hidden = new BitSet();

  Spans(String text) {
    this.text = text;
  }

  String text() {
    return text;
  }

  void add(int start, int end) {
    hidden.set(start, end);
  }

  /** Adds every match of the given form of each kind. */
  Spans add(Set<PersonalKind> kinds, Function<PersonalKind, Pattern> form) {
    for (PersonalKind kind : kinds) {
      form.apply(kind).matcher(text).results().forEach(match -> add(match.start(), match.end()));
    }
    return this;
  }

  boolean isEmpty() {
    return hidden.isEmpty();
  }

  String masked() {
    StringBuilder masked = new StringBuilder();
    int end = 0;
    for (int start = hidden.nextSetBit(0); start >= 0; start = hidden.nextSetBit(end)) {
      masked.append(text, end, start).append(Masking.TEXT);
      end = hidden.nextClearBit(start);
    }
    return end == 0 ? text : masked.append(text, end, text.length()).toString();
  }
}
