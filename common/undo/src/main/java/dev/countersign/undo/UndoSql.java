package dev.countersign.undo;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.Row;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.TableShape;
import dev.countersign.undo.plan.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Writes an undo's statements. Each column's values travel as one array of text, and are read by
 * the column's own type, so they come back exactly. In the SQL, {@code t} is the table and {@code
 * v} the values: {@code m0, m1...} to match and {@code s0, s1...} to set.
 */
final class UndoSql {
  /** Kinds that have an equality operator, and often an index. */
  private static final Set<TableShape.Kind> SEARCHABLE =
      Set.of(
          TableShape.Kind.INTEGER,
          TableShape.Kind.UUID,
          TableShape.Kind.TIME,
          TableShape.Kind.TEXT);

  private static final int MOST_SEARCHED = 3;

  private final Write write;
  private final String target;

  /** Holds for the table's own rows, when it is written through its parent. */
  private final String own;

  private UndoSql(Write write, AgentView view) {
    this.write = write;
    Relation table = view.catalog().relation(write.table().name()).orElseThrow();
    Relation entrance = UndoTables.entrance(table, view);
    boolean direct = entrance.oid() == table.oid();
    target = (direct && table.kind() != 'p' ? "ONLY " : "") + entrance.name() + " t";
    own = direct ? "" : " AND t.tableoid = '" + table.oid() + "'::pg_catalog.oid";
  }

  /** Several writes become parts of one statement, which counts their rows to run them in order. */
  static String of(List<Write> writes, AgentView view) {
    if (writes.size() == 1) {
      return new UndoSql(writes.get(0), view).sql(true);
    }
    return "WITH "
        + list(
            writes.size(),
            ", ",
            i -> "w" + i + " AS (" + new UndoSql(writes.get(i), view).sql(false) + " RETURNING 1)")
        + " SELECT "
        + list(writes.size(), ", ", i -> "(SELECT pg_catalog.count(*) FROM w" + i + ")");
  }

  /**
   * A part of a statement does not see the other parts' writes, so it cannot ask if a key is free.
   */
  private String sql(boolean alone) {
    int sets = write.set().size();
    String found =
        write.table().hasKey() ? sameKey() + own : "t.tableoid = v.tab AND t.ctid = v.tid";
    return switch (write.kind()) {
      case DELETE -> "DELETE FROM " + target + " USING " + source() + " WHERE " + found;
      case UPDATE -> update(found);
      case SETTLE ->
          update(
              found
                  + " AND "
                  + image(sets, i -> "t." + set(i))
                  + " <> "
                  + image(sets, i -> "v.s" + i));
      // The + 0 forces a sort, so every key is looked up before the table starts to grow.
      case INSERT ->
          "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM (%s) v%s ORDER BY v.n + 0"
              .formatted(
                  write.table().name(),
                  list(sets, ", ", this::set),
                  list(sets, ", ", i -> "v.s" + i),
                  values(),
                  alone && !write.match().isEmpty()
                      ? " WHERE NOT EXISTS (SELECT FROM " + target + " WHERE " + sameKey() + ")"
                      : "");
    };
  }

  private String update(String condition) {
    return "UPDATE %s SET %s FROM %s WHERE %s"
        .formatted(
            target,
            list(write.set().size(), ", ", i -> set(i) + " = v.s" + i),
            source(),
            condition);
  }

  private String sameKey() {
    return list(write.match().size(), " AND ", i -> "t." + match(i) + " = v.m" + i);
  }

  private String source() {
    return "(" + (write.table().hasKey() ? values() : valuesWithRowAddresses()) + ") v";
  }

  /**
   * Pairs each wanted row with one row that looks the same. Rows are compared as text, since json
   * has no equality and 1.0 equals 1.00, and twins are numbered so that each is taken once.
   */
  private String valuesWithRowAddresses() {
    int matches = write.match().size();
    String searched =
        IntStream.range(0, matches)
            .filter(i -> SEARCHABLE.contains(column(write.match().get(i)).kind()))
            .filter(i -> write.found().stream().allMatch(row -> row.get(i) != null))
            .limit(MOST_SEARCHED)
            .mapToObj(i -> " AND t." + match(i) + " IN (SELECT m" + i + " FROM wanted)")
            .collect(Collectors.joining());
    return """
        WITH wanted AS (
          SELECT v.*, %1$s AS image, pg_catalog.row_number() OVER (PARTITION BY %1$s) AS twin FROM (%2$s) v)
        SELECT * FROM wanted JOIN (
          SELECT t.tableoid AS tab, t.ctid AS tid, %3$s AS image, pg_catalog.row_number() OVER (PARTITION BY %3$s) AS twin
          FROM %4$s WHERE %3$s IN (SELECT image FROM wanted)%5$s) present USING (image, twin)
        """
        .formatted(
            image(matches, i -> "v.m" + i),
            values(),
            image(matches, i -> "t." + match(i)),
            target,
            searched + own);
  }

  private String values() {
    List<String> names = new ArrayList<>();
    StringJoiner typed = new StringJoiner(", ");
    StringJoiner arrays = new StringJoiner(", ");
    for (boolean matching : new boolean[] {true, false}) {
      List<String> columns = matching ? write.match() : write.set();
      for (int i = 0; i < columns.size(); i++) {
        String name = (matching ? "m" : "s") + i;
        names.add(name);
        typed.add(name + "::" + column(columns.get(i)).type() + " AS " + name);
        arrays.add(
            "pg_catalog.unnest(" + array(matching ? write.found() : write.wanted(), i) + ")");
      }
    }
    return "SELECT n, %s FROM ROWS FROM (%s) WITH ORDINALITY u (%s, n)"
        .formatted(typed, arrays, String.join(", ", names));
  }

  private static String array(List<Row> rows, int column) {
    StringJoiner elements = new StringJoiner(",", "{", "}");
    for (Row row : rows) {
      String value = row.get(column);
      elements.add(
          value == null ? "NULL" : '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
    }
    return Sql.literal(elements.toString()) + "::pg_catalog.text[]";
  }

  private static String image(int columns, IntFunction<String> column) {
    return "ROW(" + list(columns, ", ", column) + ")::pg_catalog.text COLLATE pg_catalog.\"C\"";
  }

  private TableShape.Column column(String name) {
    return write.table().shape().column(name).orElseThrow();
  }

  private String match(int index) {
    return Sql.identifier(write.match().get(index));
  }

  private String set(int index) {
    return Sql.identifier(write.set().get(index));
  }

  private static String list(int size, String separator, IntFunction<String> item) {
    return IntStream.range(0, size).mapToObj(item).collect(Collectors.joining(separator));
  }
}
