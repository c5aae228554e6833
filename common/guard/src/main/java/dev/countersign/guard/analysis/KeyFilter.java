package dev.countersign.guard.analysis;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.RecordText;
import dev.countersign.model.effect.RowKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A test of a table's primary key, which narrows a statement to some of the rows that it would
 * update or delete.
 */
public interface KeyFilter {
  /** The table that holds the rows: for a partition, its root. */
  QualifiedName table();

  /**
   * The test as SQL: a comparison, or several joined by AND.
   *
   * @param key the key's columns, in order
   * @param columns the same, as the statement can name them
   */
  String condition(List<String> key, List<String> columns);

  /**
   * For each of the tables, a filter that lets through only the rows of these changes. A later
   * statement may find a row by the key that an earlier one gave it, so new keys count too. A table
   * whose new keys differ in each run gets no filter.
   */
  static List<KeyFilter> only(Set<QualifiedName> tables, List<Change> changes) {
    Map<QualifiedName, Set<Row>> keys = new HashMap<>();
    tables.forEach(table -> keys.put(table, new HashSet<>()));
    for (Change change : changes) {
      Row key = change.key();
      if (key != null && key.columns().stream().anyMatch(change.setAtCommit()::contains)) {
        keys.remove(change.table());
      }
      Set<Row> ofTable = keys.get(change.table());
      if (key != null && ofTable != null) {
        ofTable.add(key);
        ofTable.add(change.row().project(key.columns()));
      }
    }
    return Listed.of(keys, true);
  }

  /** For each of the rows' tables, a filter that lets all other rows through. */
  static List<KeyFilter> except(Collection<RowKey> rows) {
    return Listed.of(
        rows.stream()
            .collect(
                Collectors.groupingBy(
                    RowKey::table, Collectors.mapping(RowKey::key, Collectors.toSet()))),
        false);
  }

  /**
   * Compares keys in their recorded text form. That needs no operator of the key's type, which may
   * be off the search path, and PostgreSQL hashes the one array however long it is.
   */
  record Listed(QualifiedName table, Set<Row> keys, boolean wanted) implements KeyFilter {
    private static List<KeyFilter> of(Map<QualifiedName, Set<Row>> keys, boolean wanted) {
      return keys.entrySet().stream()
          .<KeyFilter>map(table -> new Listed(table.getKey(), table.getValue(), wanted))
          .toList();
    }

    @Override
    public String condition(List<String> key, List<String> columns) {
      if (!keys.stream().allMatch(row -> row.columns().equals(key))) {
        throw new Refusal(
            Reason.POLICY_STALE,
            "A table's primary key has changed since its rows were chosen.",
            "Propose the change again.");
      }
      return "countersign.row_text(ROW(%s)) %s (%s::pg_catalog.text[])"
          .formatted(
              String.join(", ", columns),
              wanted ? "= ANY" : "<> ALL",
              Sql.literal(Sql.array(keys.stream().map(RecordText::format).toList())));
    }
  }
}
