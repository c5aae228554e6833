package dev.countersign.undo;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.QualifiedName;
import dev.countersign.store.Jdbc;
import dev.countersign.store.KeyEquality;
import dev.countersign.undo.plan.UndoTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What an undo must know of the tables, from the catalog. It is read when it is first needed. */
final class UndoTables {
  /** The tables that have rules, each with the other tables that its DO ALSO rules name. */
  private static final String RULES =
      """
      SELECT w.ev_class::bigint, d.refobjid::bigint FROM pg_rewrite w
      LEFT JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = w.oid AND NOT w.is_instead
        AND d.refclassid = 'pg_class'::regclass AND d.refobjid <> w.ev_class
      WHERE w.ev_type <> '1' AND w.ev_class >= 16384
      """;

  private final Connection connection;
  private final AgentView view;
  private final boolean triggersOff;
  private final Set<Long> withRules = new HashSet<>();
  private final Set<Long> namedByRules = new HashSet<>();
  private final Map<QualifiedName, Optional<UndoTable>> tables = new HashMap<>();
  private final Map<QualifiedName, KeyEquality> equalities = new HashMap<>();

  UndoTables(Connection connection, AgentView view, boolean triggersOff) throws SQLException {
    this.connection = connection;
    this.view = view;
    this.triggersOff = triggersOff;
    for (long[] rule :
        Jdbc.query(connection, RULES, row -> new long[] {row.getLong(1), row.getLong(2)})) {
      withRules.add(rule[0]);
      namedByRules.add(rule[1]);
    }
  }

  /** Empty if there is no longer a table of its own by that name. It needs no connection. */
  Optional<UndoTable> find(QualifiedName name) {
    return tables.computeIfAbsent(
        name,
        any ->
            view.catalog()
                .relation(name)
                .filter(table -> !table.isView() && table.root().equals(name))
                .map(this::describe));
  }

  Relation relation(UndoTable table) {
    return view.catalog().relation(table.name()).orElseThrow();
  }

  /** A role that has rights only on a parent table writes its children's rows through that. */
  Relation entrance(Relation table) {
    return view.catalog().ancestry(table).stream()
        .filter(each -> each.grants().containsKey(view.agent().role()))
        .findFirst()
        .orElse(table);
  }

  boolean hasRules(Relation table) {
    return withRules.contains(table.oid());
  }

  KeyEquality equality(UndoTable table) throws SQLException {
    KeyEquality equality = equalities.get(table.name());
    if (equality == null) {
      equality = KeyEquality.read(connection, table.name());
      equalities.put(table.name(), equality);
    }
    return equality;
  }

  private UndoTable describe(Relation table) {
    List<Relation> parts = table.kind() == 'p' ? view.catalog().family(table) : List.of(table);
    Relation entrance = entrance(table);
    Relation.Grant grant = view.grant(entrance);
    Function<String, Set<String>> columnsWith =
        privilege ->
            entrance.attributes().stream()
                .map(Relation.Attribute::name)
                .filter(column -> grant.holds(privilege, column))
                .collect(Collectors.toSet());
    return new UndoTable(
        table.shape(),
        parts.stream()
            .flatMap(part -> part.foreignKeys().stream())
            .map(this::link)
            .distinct()
            .toList(),
        table.uniqueKeys(),
        parts.stream()
            .flatMap(part -> part.indexes().stream())
            .flatMap(index -> index.uses().stream())
            .collect(Collectors.toSet()),
        new UndoTable.Rights(
            grant.onTable().contains("delete"),
            entrance.oid() == table.oid() ? columnsWith.apply("insert") : Set.of(),
            columnsWith.apply("select"),
            columnsWith.apply("update")),
        namedByRules.contains(table.oid()));
  }

  /** A foreign key's actions are triggers too, so with those off, the undo does their work. */
  private UndoTable.Link link(Relation.ForeignKey key) {
    boolean cascadesDelete = key.onDelete().equals("cascade");
    return new UndoTable.Link(
        key.columns(),
        view.catalog().relation(key.target()).orElseThrow().root(),
        key.targetColumns(),
        !triggersOff && key.onUpdate().equals("cascade"),
        !triggersOff && cascadesDelete,
        !key.actsOnDelete() || (triggersOff && cascadesDelete));
  }
}
