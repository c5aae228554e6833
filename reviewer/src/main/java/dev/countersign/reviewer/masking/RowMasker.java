package dev.countersign.reviewer.masking;

import dev.countersign.rules.QualifiedName;
import dev.countersign.rules.effect.Change;
import dev.countersign.rules.effect.Operation;
import dev.countersign.rules.effect.Row;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Masks the annotated cells of an effect, and every cell of it that holds a copy of one. */
final class RowMasker {
  /** A shorter value turns up by chance, so it is looked for only where copies are made. */
  private static final int DISTINCTIVE = 4;

  /** A key in JSON or hstore, however many times it has been quoted. */
  private static final Pattern KEY = Pattern.compile("\"([^\"\\\\]{1,63})[\\\\\"]*\"\\s*(?::|=>)");

  private final Masks masks;
  private final Phrases distinctive = new Phrases();
  private final Phrases brief = new Phrases();

  RowMasker(Masks masks, List<Change> changes) {
    this.masks = masks;
    for (Change change : changes) {
      learn(change.table(), change.before());
      learn(change.table(), change.after());
    }
  }

  /** The masked values that are unlikely to occur by chance. */
  Phrases distinctive() {
    return distinctive;
  }

  boolean holdsBriefValue(String text) {
    return brief.occursIn(text);
  }

  Change mask(Change change) {
    Set<String> hidden = new HashSet<>();
    findHidden(change, change.before(), hidden);
    findHidden(change, change.after(), hidden);
    if (hidden.isEmpty()) {
      return change;
    }
    return new Change(
        change.table(),
        change.operation(),
        without(change.key(), hidden),
        without(change.before(), hidden),
        without(change.after(), hidden),
        change.changed(),
        change.setAtCommit(),
        change.sideEffect(),
        change.byTrigger(),
        change.triggerColumns());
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
        boolean isLong =
            value.chars().map(c -> c >= 0x2e80 ? 2 : Character.isLetterOrDigit(c) ? 1 : 0).sum()
                >= DISTINCTIVE;
        (isLong ? distinctive : brief).add(value);
      }
    }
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

  private static @Nullable Row without(@Nullable Row row, Set<String> hidden) {
    return row == null ? null : row.masking(hidden::contains);
  }
}
