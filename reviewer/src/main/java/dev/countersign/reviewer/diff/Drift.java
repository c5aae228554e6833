package dev.countersign.reviewer.diff;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.reviewer.masking.MaskedEffect;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the present revision's effect differs from that of the revision approved before.
 *
 * @param added rows that only the present revision changes
 * @param dropped rows that only the earlier one changed
 * @param altered rows that both change, but not in the same way
 */
public record Drift(
    int earlierRevision,
    List<Change> added,
    List<Change> dropped,
    List<Altered> altered,
    int same) {
  /** One row in both revisions, and the columns in which its two changes differ. */
  public record Altered(Change then, Change now, List<String> columns) {}

  private record Identity(QualifiedName table, Operation operation, Row cells) {}

  /** Compares the true values, so that a masked difference is still told, and keeps the masked. */
  public static Drift between(int earlierRevision, MaskedEffect earlier, MaskedEffect present) {
    Map<Identity, Deque<Integer>> unpaired = new HashMap<>();
    for (int i = 0; i < earlier.unmasked().size(); i++) {
      unpaired
          .computeIfAbsent(identity(earlier.unmasked().get(i)), any -> new ArrayDeque<>(1))
          .add(i);
    }
    List<Change> added = new ArrayList<>();
    List<Altered> altered = new ArrayList<>();
    int same = 0;
    for (int i = 0; i < present.unmasked().size(); i++) {
      Change now = present.unmasked().get(i);
      Deque<Integer> candidates = unpaired.get(identity(now));
      if (candidates == null || candidates.isEmpty()) {
        added.add(present.changes().get(i));
        continue;
      }
      int then = candidates.remove();
      List<String> columns = differences(earlier.unmasked().get(then), now);
      if (columns.isEmpty()) {
        same++;
      } else {
        altered.add(new Altered(earlier.changes().get(then), present.changes().get(i), columns));
      }
    }
    List<Change> dropped =
        unpaired.values().stream()
            .flatMap(Deque::stream)
            .sorted()
            .map(earlier.changes()::get)
            .toList();
    return new Drift(earlierRevision, added, dropped, altered, same);
  }

  public boolean isEmpty() {
    return added.isEmpty() && dropped.isEmpty() && altered.isEmpty();
  }

  /** Pairs rows across revisions by key or, where each run draws a new key, by the other cells. */
  private static Identity identity(Change change) {
    Row key = change.key();
    Row before = change.before();
    if (key == null
        || (before == null && !Collections.disjoint(key.columns(), change.setAtCommit()))) {
      key =
          before != null
              ? before
              : change
                  .row()
                  .project(
                      change.row().columns().stream()
                          .filter(column -> !change.setAtCommit().contains(column))
                          .toList());
    }
    return new Identity(change.table(), change.operation(), key);
  }

  private static List<String> differences(Change then, Change now) {
    return Stream.concat(now.changed().stream(), then.changed().stream())
        .distinct()
        .filter(column -> !bound(then, column).equals(bound(now, column)))
        .toList();
  }

  /** What an approval binds of one column. */
  private static List<@Nullable String> bound(Change change, String column) {
    if (!change.changed().contains(column)) {
      return List.of();
    }
    Row before = change.before();
    Row after = change.after();
    return Arrays.asList(
        before == null ? null : before.get(column),
        after == null || change.setAtCommit().contains(column) ? null : after.get(column));
  }
}
