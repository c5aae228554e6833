package dev.countersign.guard.analysis;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.KeyRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Narrows a statement to a range of keys, in a form that the primary key's index can serve. */
public record KeyRangeFilter(QualifiedName table, KeyRange range) implements KeyFilter {
  /**
   * The planner judges a row comparison by its first column alone. So the columns in which both
   * ends agree are compared by equality, and the comparison starts where they differ.
   */
  @Override
  public String condition(List<String> key, List<String> columns) {
    if (!key.equals(range.low().columns())) {
      throw new Refusal(
          Reason.POLICY_STALE,
          "The table's primary key has changed since the job was approved.",
          "Send the job again.");
    }
    List<String> tests = new ArrayList<>();
    int first = 0;
    for (;
        first < key.size() - 1 && Objects.equals(range.low().get(first), range.high().get(first));
        first++) {
      tests.add(compare(columns.subList(0, first + 1), first, "=", range.low()));
    }
    if (first < key.size() - 1) {
      // A row comparison prunes no partition.
      tests.add(compare(columns.subList(0, first + 1), first, ">=", range.low()));
      tests.add(compare(columns.subList(0, first + 1), first, "<=", range.high()));
    }
    tests.add(compare(columns, first, range.includesLow() ? ">=" : ">", range.low()));
    tests.add(compare(columns, first, "<=", range.high()));
    return String.join(" AND ", tests);
  }

  /**
   * Compares the columns from {@code first} on with the key's. A literal takes its column's type.
   */
  public static String compare(List<String> columns, int first, String operator, Row key) {
    return "(%s) %s (%s)"
        .formatted(
            String.join(", ", columns.subList(first, columns.size())),
            operator,
            IntStream.range(first, columns.size())
                .mapToObj(i -> Sql.literal(Objects.requireNonNull(key.get(i))))
                .collect(Collectors.joining(", ")));
  }
}
