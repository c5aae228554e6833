package dev.countersign.undo.plan;

import dev.countersign.model.ColumnName;
import dev.countersign.model.Failure;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.NetEffect;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A few tables in memory, which check their constraints and fire their triggers row by row.
 *
 * <p>A team has a unique code. Triggers count its updates in {@code version}, and keep the sum of
 * its members' points in {@code total}. Members go with their team, and each write to one is
 * logged. A tally has no key.
 */
final class MemoryDatabase implements Rehearsal {
  static final QualifiedName TEAM = new QualifiedName("public", "team");
  static final QualifiedName MEMBER = new QualifiedName("public", "member");
  static final QualifiedName LOG = new QualifiedName("public", "log");
  static final QualifiedName TALLY = new QualifiedName("public", "tally");

  /** A constraint's refusal. */
  static final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1;

    Violation(String sqlstate) {
      super(sqlstate);
    }
  }

  private final Map<QualifiedName, UndoTable> tables = new HashMap<>();
  private Map<QualifiedName, List<Row>> rows = new HashMap<>();
  private List<Change> writes = new ArrayList<>();
  private int logged;
  int rehearsals;

  MemoryDatabase() {
    UndoTable.Link toTeam =
        new UndoTable.Link(List.of("team"), TEAM, List.of("id"), false, true, false);
    define(TEAM, "id code size total version", List.of("id"), List.of());
    define(MEMBER, "id team points", List.of("id"), List.of(toTeam));
    define(LOG, "id member", List.of("id"), List.of());
    define(TALLY, "kind count", List.of(), List.of());
  }

  /** The planner is not told that a code is unique, as it is not of an index on an expression. */
  private void define(
      QualifiedName name, String columns, List<String> key, List<UndoTable.Link> links) {
    Set<String> all = Set.of(columns.split(" "));
    TableShape shape =
        new TableShape(
            name,
            Stream.of(columns.split(" "))
                .map(
                    each ->
                        new TableShape.Column(
                            each, "integer", TableShape.Kind.INTEGER, TableShape.Filling.STEADY))
                .toList(),
            key);
    tables.put(
        name,
        new UndoTable(
            shape,
            links,
            key.isEmpty() ? List.of() : List.of(key),
            Set.of("code"),
            new UndoTable.Rights(true, all, all, all),
            false));
    rows.put(name, new ArrayList<>());
  }

  Optional<UndoTable> table(QualifiedName name) {
    return Optional.ofNullable(tables.get(name));
  }

  List<Row> rows(QualifiedName table) {
    return List.copyOf(rows.get(table));
  }

  /** Every row but the log's, without the version, which never goes back. */
  List<String> snapshot() {
    return Stream.of(TEAM, MEMBER, TALLY)
        .flatMap(name -> rows(name).stream().map(row -> name.name() + row))
        .map(row -> row.replaceFirst(", version=\\d+", ""))
        .sorted()
        .toList();
  }

  /** Runs the work as one proposal, which is taken back if a constraint refuses it. */
  Original commit(Runnable work) {
    writes = new ArrayList<>();
    if (!atomically(work).isEmpty()) {
      return new Original(List.of(), Set.of(), Map.of());
    }
    Set<ColumnName> assigned = Set.of(new ColumnName(TEAM, "code"), new ColumnName(TEAM, "size"));
    return new Original(effect().changes(), assigned, Map.of());
  }

  void insert(QualifiedName table, int... values) {
    List<String> columns = tables.get(table).stored(any -> true);
    write(
        table,
        null,
        new Row(columns, IntStream.of(values).mapToObj(Integer::toString).toArray(String[]::new)),
        false);
  }

  /** Updates the rows whose first column has this value. */
  void update(QualifiedName table, int first, String column, int value) {
    find(table, first).forEach(row -> write(table, row, with(row, column, value), false));
  }

  void delete(QualifiedName table, int first) {
    find(table, first).forEach(row -> write(table, row, null, false));
  }

  List<Row> find(QualifiedName table, int first) {
    return rows(table).stream().filter(row -> Integer.toString(first).equals(row.get(0))).toList();
  }

  @Override
  public Optional<Run> run(Script script) {
    rehearsals++;
    Map<QualifiedName, List<Row>> saved = copy();
    try {
      return Optional.of(apply(script));
    } catch (Violation refused) {
      return Optional.empty();
    } finally {
      rows = saved;
    }
  }

  /** Runs the script for good. */
  Run apply(Script script) {
    writes = new ArrayList<>();
    List<Failure> failures = new ArrayList<>();
    for (int i = 0; i < script.rounds().size(); i++) {
      Round round = script.rounds().get(i);
      if (round.isRowByRow()) {
        inAnyOrder(round.parking(), i);
        failures.addAll(inAnyOrder(round.statements(), i));
      } else {
        round.statements().forEach(statement -> statement.forEach(this::execute));
      }
    }
    List<Change> rewritten =
        writes.stream().filter(each -> Objects.equals(each.before(), each.after())).toList();
    return new Run(effect(), rewritten, failures, Map.of());
  }

  private List<Failure> inAnyOrder(List<List<TableWrite>> statements, int round) {
    List<Failure> failures = new ArrayList<>();
    for (List<TableWrite> statement : statements) {
      atomically(() -> statement.forEach(this::execute))
          .ifPresent(state -> failures.add(new Failure(round, statement, state, "refused")));
    }
    return failures.size() == statements.size()
        ? failures
        : inAnyOrder(failures.stream().map(Failure::statement).toList(), round);
  }

  private Optional<String> atomically(Runnable work) {
    Map<QualifiedName, List<Row>> saved = copy();
    List<Change> earlier = new ArrayList<>(writes);
    try {
      work.run();
      return Optional.empty();
    } catch (Violation refused) {
      rows = saved;
      writes = earlier;
      return Optional.of(refused.getMessage());
    }
  }

  private void execute(TableWrite write) {
    QualifiedName table = write.table().name();
    List<Row> unmatched = new ArrayList<>(rows(table));
    for (int i = 0; i < write.found().size(); i++) {
      Row wanted = write.wanted().get(i);
      Row match = write.found().get(i);
      Row found =
          unmatched.stream()
              .filter(row -> !write.match().isEmpty() && row.project(write.match()).equals(match))
              .findFirst()
              .orElse(null);
      unmatched.remove(found);
      if (found == null) {
        if (write.kind() == TableWrite.Kind.INSERT) {
          write(table, null, wanted, false);
        }
        continue;
      }
      switch (write.kind()) {
        case INSERT -> {}
        case DELETE -> write(table, found, null, false);
        case UPDATE ->
            write(table, found, Cells.with(found, write.table().widen(wanted), write.set()), false);
        case TOUCH -> write(table, found, found, false);
        case PARK -> write(table, found, with(found, "code", -number(found, "id")), false);
        case SUBTRACT -> throw new IllegalStateException("triggers are never off here");
      }
    }
  }

  private void write(QualifiedName table, Row before, Row given, boolean byTrigger) {
    Row after =
        table.equals(TEAM) && before != null && given != null
            ? with(given, "version", number(before, "version") + 1)
            : given;
    rows.get(table).remove(before);
    if (after != null) {
      check(table, after);
      rows.get(table).add(after);
    }
    writes.add(
        new Change(
            table,
            Operation.UPDATE,
            null,
            before,
            after,
            List.of(),
            List.of(),
            false,
            byTrigger,
            List.of()));
    if (table.equals(TEAM) && after == null) {
      rows(MEMBER).stream()
          .filter(member -> number(member, "team") == number(before, "id"))
          .forEach(member -> write(MEMBER, member, null, false));
    } else if (table.equals(MEMBER)) {
      addPoints(before, -1);
      addPoints(after, 1);
      String member = (after == null ? before : after).get("id");
      write(
          LOG,
          null,
          new Row(List.of("id", "member"), new String[] {Integer.toString(++logged), member}),
          true);
    }
  }

  private void addPoints(Row member, int sign) {
    for (Row team : member == null ? List.<Row>of() : find(TEAM, number(member, "team"))) {
      write(
          TEAM,
          team,
          with(team, "total", number(team, "total") + sign * number(member, "points")),
          true);
    }
  }

  private void check(QualifiedName table, Row row) {
    for (String unique :
        table.equals(TEAM) ? List.of("id", "code") : tables.get(table).shape().key()) {
      if (rows.get(table).stream().anyMatch(other -> other.get(unique).equals(row.get(unique)))) {
        throw new Violation("23505");
      }
    }
    if (table.equals(MEMBER) && find(TEAM, number(row, "team")).isEmpty()) {
      throw new Violation("23503");
    }
  }

  private Effect effect() {
    NetEffect net = new NetEffect();
    writes.forEach(
        each ->
            net.add(
                tables.get(each.table()).shape(), each.before(), each.after(), each.byTrigger()));
    return net.build(
        writes.stream()
            .filter(each -> !each.byTrigger())
            .map(Change::table)
            .collect(Collectors.toSet()));
  }

  private Map<QualifiedName, List<Row>> copy() {
    Map<QualifiedName, List<Row>> copy = new HashMap<>();
    rows.forEach((name, each) -> copy.put(name, new ArrayList<>(each)));
    return copy;
  }

  static int number(Row row, String column) {
    return Integer.parseInt(row.get(column));
  }

  private static Row with(Row row, String column, int value) {
    Map<String, String> cells = row.toMap();
    cells.put(column, Integer.toString(value));
    return Row.of(cells);
  }
}
