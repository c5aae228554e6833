package dev.countersign.reviewer.masking;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.proposal.Masking;
import dev.countersign.model.text.PersonalKind;
import dev.countersign.model.text.Phrases;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Masks the annotated cells of an effect, and every cell that holds a copy of one. In the other
 * cells it masks what is unmistakably of an annotated kind, such as an email address in a note.
 */
final class RowMasker {
  /** A shorter value turns up by chance, so it is looked for only where copies are made. */
  private static final int DISTINCTIVE = 4;

  /** A key in JSON or hstore, however many times it has been quoted. */
  private static final Pattern KEY = Pattern.compile("\"([^\"\\\\]{1,63})[\\\\\"]*\"\\s*(?::|=>)");

  /** A string inside JSON, an array or hstore that is not a key. */
  private static final Pattern ELEMENT = Pattern.compile("\"([^\"]*+)\"(\\s*+(?::|=>))?");

  private final PersonalColumns masks;
  private final Phrases distinctive = new Phrases();
  private final Phrases brief = new Phrases();

  RowMasker(PersonalColumns masks, List<Change> changes) {
    this.masks = masks;
    for (Change change : changes) {
      if (!change.isErased()) {
        learn(change.table(), change.before());
        learn(change.table(), change.after());
      }
    }
  }

  /** Adds the places in a text that repeat a masked value. */
  void findValues(Spans spans) {
    distinctive.find(spans.text(), spans::add);
    brief.find(spans.text(), spans::add);
  }

  boolean holdsBriefValue(String text) {
    return brief.occursIn(text);
  }

  Change mask(Change change) {
    Set<String> hidden = new HashSet<>();
    findHidden(change, change.before(), hidden);
    findHidden(change, change.after(), hidden);

    return new Change(
        change.table(),
        change.operation(),
        without(change.table(), change.key(), hidden),
        without(change.table(), change.before(), hidden),
        without(change.table(), change.after(), hidden),
        change.changed(),
        change.setAtCommit(),
        change.sideEffect(),
        change.byTrigger(),
        change.triggerColumns());
  }

  /** Masks cells that belong to no change. */
  Row mask(QualifiedName table, Row cells) {
    Set<String> hidden = new HashSet<>(masks.columns(table, cells.columns()));
    cells
        .toMap()
        .forEach(
            (column, value) -> {
              if (value != null && isCopy(value)) {
                hidden.add(column);
              }
            });
    return Objects.requireNonNull(without(table, cells, hidden));
  }

  /** Whether the text has a masked value in it, or a field with an annotated column's name. */
  boolean isCopy(String text) {
    if (distinctive.occursIn(text)) {
      return true;
    }
    return text.indexOf('"') >= 0
        && KEY.matcher(text).results().anyMatch(key -> masks.isColumnName(key.group(1)));
  }

  private void learn(QualifiedName table, @Nullable Row row) {
    if (row == null) {
      return;
    }
    for (String column : masks.columns(table, row.columns())) {
      String value = row.get(column);
      if (value != null) {
        (isDistinctive(value) ? distinctive : brief).add(value);
        ELEMENT
            .matcher(value)
            .results()
            .filter(element -> element.group(2) == null && isDistinctive(element.group(1)))
            .forEach(element -> distinctive.add(element.group(1)));
      }
    }
  }

  private static boolean isDistinctive(String value) {
    return value.chars().map(c -> c >= 0x2e80 ? 2 : Character.isLetterOrDigit(c) ? 1 : 0).sum()
        >= DISTINCTIVE;
  }

  private void findHidden(Change change, @Nullable Row row, Set<String> hidden) {
    if (row == null) {
      return;
    }
    hidden.addAll(masks.columns(change.table(), row.columns()));
    boolean copying =
        change.byTrigger() || (change.sideEffect() && change.operation() == Operation.INSERT);
    Row key = change.key();
    for (String column : row.columns()) {
      String value = row.get(column);
      if (value == null || hidden.contains(column)) {
        continue;
      }
      boolean suspect = copying && (key == null || !key.has(column));
      if (isCopy(value) || (suspect && (masks.isColumnName(column) || brief.occursIn(value)))) {
        hidden.add(column);
      }
    }
  }

  /** The row itself if it has nothing to mask, which keeps a large effect small. */
  private @Nullable Row without(QualifiedName table, @Nullable Row row, Set<String> hidden) {
    if (row == null) {
      return null;
    }
    @Nullable String[] values = new String[row.columns().size()];
    for (int i = 0; i < values.length; i++) {
      String column = row.columns().get(i);
      String value = row.get(i);
      if (hidden.contains(column)) {
        value = Row.MASKED;
      } else if (value != null) {
        Spans spans = new Spans(value).add(masks.kinds(), PersonalKind::unmistakable);
        value = spans.isEmpty() || masks.isExempt(table, column) ? value : cell(spans.masked());
      }
      values[i] = value;
    }
    Row masked = new Row(row.columns(), values);
    return masked.equals(row) ? row : masked;
  }

  private static String cell(String masked) {
    return masked.equals(Masking.TEXT) ? Row.MASKED : masked;
  }
}
