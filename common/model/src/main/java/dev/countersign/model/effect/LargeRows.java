package dev.countersign.model.effect;

import dev.countersign.model.Row;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes the record of a small change to a large row fit, by leaving out what did not change. */
public final class LargeRows {
  private LargeRows() {}

  /**
   * The change as it is recorded. An update that is too large loses its largest unchanged columns,
   * one at a time. Empty if it still does not fit, or if all of the row is needed to find it again.
   */
  public static Optional<Change> fit(Change change, int rowBytes) {
    if (fits(change.before(), rowBytes) && fits(change.after(), rowBytes)) {
      return Optional.of(change);
    }
    Row key = change.key();
    Row before = change.before();
    Row after = change.after();
    if (key == null || before == null || after == null) {
      return Optional.empty();
    }
    List<String> kept = new ArrayList<>(before.columns());
    List<String> largestFirst =
        kept.stream()
            .filter(column -> !change.changed().contains(column) && !key.has(column))
            .sorted(Comparator.comparingInt(column -> -length(before.get(column))))
            .toList();
    for (String column : largestFirst) {
      kept.remove(column);
      if (fits(before.project(kept), rowBytes) && fits(after.project(kept), rowBytes)) {
        return Optional.of(
            new Change(
                change.table(),
                change.operation(),
                key,
                before.project(kept),
                after.project(kept),
                change.changed(),
                change.setAtCommit(),
                change.sideEffect(),
                change.byTrigger(),
                change.triggerColumns()));
      }
    }
    return Optional.empty();
  }

  private static boolean fits(@Nullable Row row, int rowBytes) {
    return row == null || row.jsonBytes() <= rowBytes;
  }

  private static int length(@Nullable String value) {
    return value == null ? 0 : value.length();
  }
}
