package dev.countersign.model.highlight;

import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.text.JsonPaths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One column, or one path inside a JSON column, across the rows of one table and operation.
 *
 * @param name the column's name, with the path after it
 * @param ordinals each row's place in the effect
 * @param before the old values, if the rows are updates
 * @param values the new values, or those of deleted rows
 */
record Field(String column, String name, int[] ordinals, @Nullable Series before, Series values) {
  private static final int MOST_PATHS = 100;

  /** The column's values, less the rows in which it is masked or was not recorded. */
  static Field of(List<Change> changes, int[] ordinals, String column, Series.Type type) {
    int[] readable =
        Arrays.stream(ordinals).filter(i -> isReadable(changes.get(i), column)).toArray();
    List<Change> rows = Arrays.stream(readable).mapToObj(changes::get).toList();
    return new Field(
        column,
        column,
        readable,
        changes.get(ordinals[0]).operation() == Operation.UPDATE
            ? Series.of(rows.stream().map(Change::before).toList(), column, type)
            : null,
        Series.of(rows.stream().map(Change::row).toList(), column, type));
  }

  int size() {
    return ordinals.length;
  }

  boolean isChanged(int i) {
    return before == null || !Objects.equals(before.text(i), values.text(i));
  }

  Field only(IntPredicate wanted) {
    int[] kept = IntStream.range(0, size()).filter(wanted).toArray();
    return kept.length == size()
        ? this
        : new Field(
            column,
            name,
            Arrays.stream(kept).map(i -> ordinals[i]).toArray(),
            before == null ? null : pick(before, kept),
            pick(values, kept));
  }

  /** For a JSON column: the list of each value's paths, and each path that most values have. */
  List<Field> inside() {
    List<Map<String, @Nullable String>> old = before == null ? null : leaves(before);
    List<Map<String, @Nullable String>> present = leaves(values);
    Map<String, Integer> counts = new LinkedHashMap<>();
    Stream.concat(present.stream(), old == null ? Stream.empty() : old.stream())
        .forEach(each -> each.keySet().forEach(path -> counts.merge(path, 1, Integer::sum)));
    List<Field> fields = new ArrayList<>();
    counts.entrySet().stream()
        .filter(path -> 2 * path.getValue() > size())
        .limit(MOST_PATHS)
        .map(Map.Entry::getKey)
        .forEach(path -> fields.add(part(column + path, old, present, each -> each.get(path))));
    fields.add(part("the set of fields in " + column, old, present, Field::paths));
    return fields;
  }

  private Field part(
      String partName,
      @Nullable List<Map<String, @Nullable String>> old,
      List<Map<String, @Nullable String>> present,
      Function<Map<String, @Nullable String>, @Nullable String> read) {
    List<@Nullable String> texts = present.stream().<@Nullable String>map(read).toList();
    Series.Type type = partName.startsWith(column) ? Series.guessType(texts) : Series.Type.LABEL;
    return new Field(
        column,
        partName,
        ordinals,
        old == null ? null : new Series(old.stream().<@Nullable String>map(read).toList(), type),
        new Series(texts, type));
  }

  private static String paths(Map<String, @Nullable String> leaves) {
    return leaves.keySet().stream()
        .map(path -> path.replaceAll("\\[\\d+]|^\\.", ""))
        .distinct()
        .sorted()
        .collect(Collectors.joining(", "));
  }

  private static List<Map<String, @Nullable String>> leaves(Series json) {
    return IntStream.range(0, json.size()).mapToObj(i -> JsonPaths.leaves(json.text(i))).toList();
  }

  private static Series pick(Series series, int[] kept) {
    return new Series(
        Arrays.stream(kept).<@Nullable String>mapToObj(series::text).toList(), series.type());
  }

  private static boolean isReadable(Change change, String column) {
    return Stream.of(change.before(), change.after())
        .filter(Objects::nonNull)
        .allMatch(row -> row.has(column) && !Row.MASKED.equals(row.get(column)));
  }
}
