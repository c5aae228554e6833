package dev.countersign.audit.replay;

import dev.countersign.model.Row;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Repeats one change, on a row that still has the old values that the change overwrote. */
final class RowWriter {
  /** Where a row is stored. */
  record Place(long relation, String ctid) {}

  private final Connection connection;
  private final TargetTable table;
  private final Change change;
  private Map<String, @Nullable String> removed = Map.of();
  private @Nullable Place place;

  RowWriter(Connection connection, TargetTable table, Change change) throws ReplayConflict {
    this.connection = connection;
    this.table = table;
    this.change = change;
    for (String column : change.row().columns()) {
      if (!table.columns().containsKey(column)) {
        throw new ReplayConflict(change, "the target has no column " + Sql.identifier(column));
      }
    }
  }

  Change change() {
    return change;
  }

  TargetTable table() {
    return table;
  }

  /** Where it put the new row, if the table has a deferrable constraint. */
  @Nullable Place place() {
    return place;
  }

  /**
   * Otherwise the row is deleted and inserted again. A new key may collide with a row that has yet
   * to move, and an identity column that is always generated refuses an update.
   */
  boolean canUpdateInPlace() {
    Row key = change.key();
    return change.operation() == Operation.UPDATE
        && change.changed().stream()
            .noneMatch(name -> column(name).alwaysIdentity() || (key != null && key.has(name)));
  }

  void update() throws SQLException, ReplayConflict {
    Row after = change.row();
    String assignments =
        change.changed().stream()
            .map(
                name ->
                    Sql.identifier(name)
                        + " = "
                        + (column(name).generated() ? "DEFAULT" : Sql.literal(after.get(name))))
            .collect(Collectors.joining(", "));
    if (run("UPDATE " + table.rows() + " SET " + assignments + " WHERE " + oldRow()) != 1) {
      throw mismatch();
    }
  }

  /** Deletes the old row. For an update it keeps the row's values, for {@link #insert}. */
  void remove() throws SQLException, ReplayConflict {
    List<String> kept = change.after() == null ? List.of() : List.copyOf(table.columns().keySet());
    Map<String, @Nullable String> row =
        row(
            "DELETE FROM " + table.rows() + " WHERE " + oldRow() + " RETURNING " + texts(kept),
            kept);
    if (row == null) {
      throw mismatch();
    }
    removed = row;
  }

  void insert() throws SQLException {
    Map<String, @Nullable String> cells = new LinkedHashMap<>(removed);
    Row after = change.row();
    (change.before() == null ? after.columns() : change.changed())
        .forEach(name -> cells.put(name, after.get(name)));
    StringJoiner names = new StringJoiner(", ");
    StringJoiner values = new StringJoiner(", ");
    cells.forEach(
        (name, value) -> {
          if (!column(name).generated()) {
            names.add(Sql.identifier(name));
            values.add(Sql.literal(value));
          }
        });
    run(
        "INSERT INTO "
            + table.name()
            + (names.length() == 0
                ? " DEFAULT VALUES"
                : " (" + names + ") OVERRIDING SYSTEM VALUE VALUES (" + values + ")"));
  }

  /** The application's writes are not in the log, so an update compares only what it changed. */
  private List<String> compared() {
    boolean wholeRow = change.key() == null || change.after() == null;
    return (wholeRow ? change.row().columns() : change.changed())
        .stream().filter(name -> !column(name).generated()).toList();
  }

  private String oldRow() {
    Row before = Objects.requireNonNull(change.before());
    StringJoiner tests = new StringJoiner(" AND ").add(sameKey());
    for (String name : compared()) {
      tests.add(TargetTable.text(name) + " IS NOT DISTINCT FROM " + Sql.literal(before.get(name)));
    }
    return change.key() != null
        ? tests.toString()
        : "(tableoid, ctid) = (SELECT tableoid, ctid FROM %s WHERE %s LIMIT 1)"
            .formatted(table.rows(), tests);
  }

  private String sameKey() {
    Row key = change.key();
    return key == null
        ? "true"
        : key.columns().stream()
            .map(
                name ->
                    Sql.identifier(name)
                        + table.equality().of(name)
                        + Sql.literal(key.get(name))
                        + "::"
                        + column(name).type())
            .collect(Collectors.joining(" AND "));
  }

  private ReplayConflict mismatch() throws SQLException {
    if (change.key() == null) {
      return new ReplayConflict(change, "the target has no row with these values");
    }
    List<String> names = compared();
    Map<String, @Nullable String> found =
        row("SELECT " + texts(names) + " FROM " + table.rows() + " WHERE " + sameKey(), names);
    if (found == null) {
      return new ReplayConflict(change, "the target has no such row");
    }
    Row before = Objects.requireNonNull(change.before());
    return new ReplayConflict(
        change,
        names.stream()
            .filter(name -> !Objects.equals(found.get(name), before.get(name)))
            .map(
                name ->
                    "%s is %s in the target, but was %s"
                        .formatted(
                            Sql.identifier(name),
                            ReplayConflict.brief(Sql.literal(found.get(name))),
                            ReplayConflict.brief(Sql.literal(before.get(name)))))
            .reduce((a, b) -> a + "; " + b)
            .orElse("the key does not name one row in the target"));
  }

  private static String texts(List<String> names) {
    return names.isEmpty()
        ? "true"
        : names.stream().map(TargetTable::text).collect(Collectors.joining(", "));
  }

  /** The statement's one row, or null if it has none or several. */
  private @Nullable Map<String, @Nullable String> row(String sql, List<String> names)
      throws SQLException {
    try (Statement statement = statement();
        ResultSet rows = statement.executeQuery(sql)) {
      if (!rows.next()) {
        return null;
      }
      Map<String, @Nullable String> cells = new LinkedHashMap<>();
      for (int i = 0; i < names.size(); i++) {
        cells.put(names.get(i), rows.getString(i + 1));
      }
      return rows.next() ? null : cells;
    }
  }

  private int run(String sql) throws SQLException {
    try (Statement statement = statement()) {
      if (table.deferrable().isEmpty()) {
        return statement.executeUpdate(sql);
      }
      int count = 0;
      try (ResultSet rows = statement.executeQuery(sql + " RETURNING tableoid, ctid")) {
        for (; rows.next(); count++) {
          place = new Place(rows.getLong(1), rows.getString(2));
        }
      }
      return count;
    }
  }

  private Statement statement() throws SQLException {
    Statement statement = connection.createStatement();
    statement.setEscapeProcessing(false);
    return statement;
  }

  private TargetTable.Column column(String name) {
    return Objects.requireNonNull(table.columns().get(name));
  }
}
