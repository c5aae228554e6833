package dev.countersign.undo;

import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.Row;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.TableShape;
import dev.countersign.store.KeyEquality;
import dev.countersign.undo.plan.TableWrite;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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

  private final TableWrite write;
  private final Relation table;
  private final KeyEquality equality;
  private final boolean hasRules;
  private final String target;

  /** Holds for the table's own rows, when it is written through its parent. */
  private final String own;

  private UndoSql(TableWrite write, UndoTables tables) throws SQLException {
    this.write = write;
    table = tables.relation(write.table());
    equality = tables.equality(write.table());
    hasRules = tables.hasRules(table);
    Relation entrance = tables.entrance(table);
    boolean direct = entrance.oid() == table.oid();
    target = (direct && table.kind() != 'p' ? "ONLY " : "") + entrance.name() + " t";
    own = direct ? "" : " AND t.tableoid = '" + table.oid() + "'::pg_catalog.oid";
  }

  /** Several writes become parts of one statement, which counts their rows to run them in order. */
  static String of(List<TableWrite> writes, UndoTables tables) throws SQLException {
    if (writes.size() == 1) {
      return new UndoSql(writes.get(0), tables).sql(true);
    }
    StringJoiner parts = new StringJoiner(", ", "WITH ", " SELECT ");
    for (int i = 0; i < writes.size(); i++) {
      parts.add(
          "w" + i + " AS (" + new UndoSql(writes.get(i), tables).sql(false) + " RETURNING 1)");
    }
    return parts + list(writes.size(), ", ", i -> "(SELECT pg_catalog.count(*) FROM w" + i + ")");
  }

  /**
   * A part of a statement does not see the other parts' writes, so it cannot ask if a key is free.
   * Nor can an insert that has a rule, which would ask again afterwards and find no row to log.
   */
  private String sql(boolean alone) {
    int sets = write.set().size();
    return switch (write.kind()) {
      case DELETE -> "DELETE FROM " + target + " USING " + source() + " WHERE " + found();
      case UPDATE -> update(i -> "v.s" + i);
      case SUBTRACT -> update(i -> "t." + set(i) + " - v.s" + i);
      case TOUCH -> update(i -> "t." + set(i));
      case PARK -> update(this::spareValue);
      // The + 0 forces a sort, so every key is looked up before the table starts to grow.
      case INSERT ->
          "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM (%s) v%s ORDER BY v.n + 0"
              .formatted(
                  write.table().name(),
                  list(sets, ", ", this::set),
                  list(sets, ", ", i -> "v.s" + i),
                  values(),
                  alone && !hasRules && !write.match().isEmpty()
                      ? " WHERE NOT EXISTS (SELECT FROM " + target + " WHERE " + sameKey() + ")"
                      : "");
    };
  }

  private String update(IntFunction<String> value) {
    return "UPDATE %s SET %s FROM %s WHERE %s"
        .formatted(
            target,
            list(write.set().size(), ", ", i -> set(i) + " = " + value.apply(i)),
            source(),
            found());
  }

  /** A value that no other row is likely to hold, and that is the same in every run. */
  private String spareValue(int index) {
    String name = write.set().get(index);
    if (table.attributes().stream().anyMatch(each -> each.name().equals(name) && each.nullable())) {
      return "NULL";
    }
    String value = "t." + set(index);
    String highest = "(SELECT pg_catalog.max(" + value + ") FROM " + target + ")";
    TableShape.Column column = column(name);
    return switch (column.kind()) {
      case INTEGER, DECIMAL -> highest + " + 1";
      case TIME -> highest + " + INTERVAL '1 day'";
      case TEXT, UUID -> "pg_catalog.md5(" + value + "::pg_catalog.text)::" + column.type();
      case BOOLEAN -> "false";
      case JSON, OTHER -> column.type().endsWith("range") ? "'empty'" : value;
    };
  }

  private boolean hasKey() {
    return !table.shape().key().isEmpty();
  }

  private String found() {
    return hasKey() ? sameKey() + own : "t.tableoid = v.tab AND t.ctid = v.tid";
  }

  private String sameKey() {
    return list(
        write.match().size(),
        " AND ",
        i -> "t." + match(i) + equality.of(write.match().get(i)) + "v.m" + i);
  }

  private String source() {
    return "(" + (hasKey() ? values() : valuesWithRowAddresses()) + ") v";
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
        boolean amount = !matching && write.kind() == TableWrite.Kind.SUBTRACT;
        String type = amount ? "pg_catalog.numeric" : column(columns.get(i)).type();
        typed.add(name + "::" + type + " AS " + name);
        arrays.add(
            "pg_catalog.unnest(" + array(matching ? write.found() : write.wanted(), i) + ")");
      }
    }
    return "SELECT n, %s FROM ROWS FROM (%s) WITH ORDINALITY u (%s, n)"
        .formatted(typed, arrays, String.join(", ", names));
  }

  private static String array(List<Row> rows, int column) {
    return Sql.literal(
            Sql.array(rows.stream().<@Nullable String>map(row -> row.get(column)).toList()))
        + "::pg_catalog.text[]";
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
