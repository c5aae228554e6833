package dev.countersign.model.binding;

import dev.countersign.model.ColumnName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The looser binding, for busy counters: the same columns of the same rows change, each to the
 * approved value or, for a number, by the approved amount. Rows that are inserted or deleted, or
 * that have no key, must match exactly.
 */
public final class SameRows {
  private SameRows() {}

  public static boolean hold(EffectBinding binding, List<Change> approved, Observation run) {
    List<Change> measured = run.effect().changes();
    if (approved.size() != measured.size()) {
      return false;
    }
    Labeller inPreview = binding.labeller(approved, binding.session());
    Labeller inRun = binding.labeller(measured, run.session());
    Map<List<Object>, Change> updates = new HashMap<>();
    Map<String, Integer> others = new HashMap<>();
    for (Change change : approved) {
      if (isKeyedUpdate(change)) {
        updates.put(identity(change), change);
      } else {
        others.merge(inPreview.line(change), 1, Integer::sum);
      }
    }
    for (Change change : measured) {
      if (!isKeyedUpdate(change)) {
        if (others.merge(inRun.line(change), -1, Integer::sum) < 0) {
          return false;
        }
        continue;
      }
      Change twin = updates.remove(identity(change));
      if (twin == null || !bound(binding, twin).equals(bound(binding, change))) {
        return false;
      }
      TableShape shape = run.effect().shape(change.table());
      for (String column : bound(binding, change)) {
        boolean number = shape.column(column).orElseThrow().kind().isNumber();
        if (!Objects.equals(inPreview.label(twin, column), inRun.label(change, column))
            && !(number && sameAmount(twin, change, column))) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean isKeyedUpdate(Change change) {
    return change.operation() == Operation.UPDATE && change.key() != null;
  }

  private static List<Object> identity(Change change) {
    return List.of(change.table(), Objects.requireNonNull(change.key()));
  }

  private static Set<String> bound(EffectBinding binding, Change change) {
    return Set.copyOf(
        change.changed().stream()
            .filter(column -> !binding.unbound().contains(new ColumnName(change.table(), column)))
            .toList());
  }

  private static boolean sameAmount(Change approved, Change measured, String column) {
    return amount(approved, column)
        .flatMap(one -> amount(measured, column).map(other -> one.compareTo(other) == 0))
        .orElse(false);
  }

  private static Optional<BigDecimal> amount(Change change, String column) {
    return number(change.after(), column)
        .flatMap(after -> number(change.before(), column).map(after::subtract));
  }

  /** NULL, NaN and the infinities move by no amount. */
  private static Optional<BigDecimal> number(@Nullable Row row, String column) {
    try {
      return Optional.ofNullable(row).map(present -> present.get(column)).map(BigDecimal::new);
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }
}
