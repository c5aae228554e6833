package dev.countersign.model.binding;

import dev.countersign.model.ColumnName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.RowKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Tells how and why two dry runs differ, or might. */
public final class RunDifferences {
  private RunDifferences() {}

  /**
   * Whether the run wrote a time in whole seconds or the like. The next run must then wait for over
   * a second, or that value would look steady.
   */
  public static boolean hasCoarseTime(Observation run) {
    for (Change change : run.effect().changes()) {
      Row before = change.before();
      for (String column : change.after() == null ? List.<String>of() : change.changed()) {
        String old = before == null ? "" : Objects.requireNonNullElse(before.get(column), "");
        String value = Objects.requireNonNullElse(change.row().get(column), "");
        if (value.length() >= "00:00:00".length()
            && Tokens.of(value).stream()
                .anyMatch(
                    token ->
                        Times.isCoarse(token.text(), run.session())
                            && !old.contains(token.text()))) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * The columns in which two runs differ although the binding's labels are applied. Empty if they
   * change different rows. Call it only when their digests differ.
   */
  public static List<ColumnName> disagreements(
      EffectBinding binding, Observation first, Observation second) {
    Labeller inFirst = binding.labeller(first.effect().changes(), first.session());
    Labeller inSecond = binding.labeller(second.effect().changes(), second.session());
    if (first.effect().rows() != second.effect().rows()
        || !RowKey.all(first.effect().changes()).equals(RowKey.all(second.effect().changes()))) {
      return List.of();
    }
    List<ColumnName> columns =
        EffectBinder.writtenValues(second).keySet().stream()
            .filter(
                column -> !cells(first, inFirst, column).equals(cells(second, inSecond, column)))
            .toList();
    // A reference differs whenever the row that it names does, so it is blamed only if nothing else
    // is.
    Set<ColumnName> references =
        binding.allowances().stream()
            .filter(each -> each.meanings().stream().anyMatch(meaning -> meaning.key() != null))
            .map(VolatileColumn::column)
            .collect(Collectors.toSet());
    return references.containsAll(columns)
        ? columns
        : columns.stream().filter(column -> !references.contains(column)).toList();
  }

  private static Map<String, Long> cells(Observation run, Labeller labeller, ColumnName column) {
    return run.effect().changes().stream()
        .filter(change -> change.table().equals(column.table()))
        .map(change -> labeller.line(change, column.column()::equals))
        .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
  }

  /**
   * Whether someone else wrote between two runs: a row that both change had different old values.
   */
  public static boolean dataMoved(List<Change> first, List<Change> second) {
    Map<List<Object>, Row> found = new HashMap<>();
    for (Change change : first) {
      if (change.key() != null && change.before() != null) {
        found.put(List.of(change.table(), change.key()), change.before());
      }
    }
    return second.stream()
        .anyMatch(
            change ->
                change.key() != null
                    && change.before() != null
                    && !change
                        .before()
                        .equals(
                            found.getOrDefault(
                                List.of(change.table(), change.key()), change.before())));
  }
}
