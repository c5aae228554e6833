package dev.countersign.undo;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.store.Jdbc;
import dev.countersign.undo.plan.UndoTable;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads what an undo must know of its tables. */
final class UndoTables {
  /** For each table, what the role may do by way of its entrance, and the user's own triggers. */
  private static final String FACTS =
      """
      SELECT t.oid::bigint,
        has_table_privilege(r.oid, t.via, 'DELETE') AS may_delete,
        ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = t.via AND attnum > 0 AND NOT attisdropped
              AND has_column_privilege(r.oid, t.via, attnum, 'SELECT')) AS readable,
        ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = t.via AND attnum > 0 AND NOT attisdropped
              AND has_column_privilege(r.oid, t.via, attnum, 'UPDATE')) AS updatable,
        t.via = t.oid AND NOT EXISTS (
          SELECT FROM pg_attribute WHERE attrelid = t.via AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
          AND NOT has_column_privilege(r.oid, t.via, attnum, 'INSERT')) AS may_insert,
        g.triggers > 0 AS has_triggers, g.before_insert, g.before_update, g.guarded_updates
      FROM unnest(?::oid[], ?::oid[]) t (oid, via)
      JOIN pg_roles r ON r.rolname = ?,
      LATERAL (
        -- The bits of tgtype: 1 for each row, 2 before, 4 insert, 16 update.
        SELECT count(*) AS triggers,
               array_agg(DISTINCT source) FILTER (WHERE tgtype & 7 = 7) AS before_insert,
               array_agg(DISTINCT source) FILTER (WHERE tgtype & 19 = 19) AS before_update,
               -- WHEN and UPDATE OF are written as conditions around the source.
               array_agg(DISTINCT concat(
                   'IF ' || substring(pg_get_triggerdef(k.oid) FROM ' WHEN (.*) EXECUTE FUNCTION ') || ' THEN ',
                   CASE WHEN cardinality(tgattr::int2[]) > 0 OR p.prosrc ~ '^tsvector_update_trigger_by'
                        THEN 'IF NEW."listed columns" <> OLD."listed columns" THEN ' END,
                   CASE WHEN p.prosrc ~ '^(moddatetime|insert_username|tsvector_update_trigger_by(id|column))$'
                        THEN source ELSE p.prosrc END))
                 FILTER (WHERE tgtype & 19 = 19 AND tgrelid = t.oid) AS guarded_updates
        FROM pg_trigger k JOIN pg_proc p ON p.oid = tgfoid,
        -- moddatetime and its like are given the column that they fill as their first argument.
        concat(p.prosrc, CASE WHEN tgnargs > 0 THEN ';NEW."' || split_part(encode(tgargs, 'escape'), '\\000', 1) || '" := now();' END) source
        WHERE tgrelid = ANY (t.oid || ARRAY(SELECT relid::oid FROM pg_partition_tree(t.oid)))
          AND NOT tgisinternal AND tgenabled IN ('O', 'A') AND tgfoid <> 'countersign.capture'::regproc) g
      """;

  private UndoTables() {}

  /** Those of the tables that still exist. {@code assigned} is what the originals' SQL assigned. */
  static Map<QualifiedName, UndoTable> read(
      Connection connection,
      Collection<QualifiedName> names,
      AgentView view,
      Set<ColumnName> assigned,
      RedirectingTriggers diversions)
      throws SQLException {
    Catalog catalog = view.catalog();
    List<Relation> tables =
        names.stream()
            .flatMap(name -> catalog.relation(name).stream())
            .filter(table -> !table.isView() && table.root().equals(table.name()))
            .toList();
    return Jdbc.query(
            connection,
            FACTS,
            row -> table(row, catalog, assigned, diversions),
            tables.stream().map(Relation::oid).toList(),
            tables.stream().map(table -> entrance(table, view).oid()).toList(),
            view.agent().role())
        .stream()
        .collect(Collectors.toMap(UndoTable::name, table -> table));
  }

  /** A role that has rights only on a parent table writes its children's rows through that. */
  static Relation entrance(Relation table, AgentView view) {
    return view.catalog().ancestry(table).stream()
        .filter(each -> each.grants().containsKey(view.agent().role()))
        .findFirst()
        .orElse(table);
  }

  private static UndoTable table(
      ResultSet row, Catalog catalog, Set<ColumnName> assigned, RedirectingTriggers diversions)
      throws SQLException {
    Relation table = catalog.relation(row.getLong("oid")).orElseThrow();
    List<Relation> parts = table.kind() == 'p' ? catalog.family(table) : List.of(table);
    Set<QualifiedName> names =
        catalog.ancestry(table).stream().map(Relation::name).collect(Collectors.toSet());
    List<String> beforeUpdate = Jdbc.texts(row, "before_update");
    TriggerKeptColumns stamps = TriggerKeptColumns.of(Jdbc.texts(row, "guarded_updates"));
    return new UndoTable(
        table.shape(),
        parts.stream()
            .flatMap(part -> part.foreignKeys().stream())
            .map(key -> link(key, catalog))
            .distinct()
            .toList(),
        table.uniqueKeys(),
        new UndoTable.Triggers(
            row.getBoolean("has_triggers"),
            !beforeUpdate.isEmpty(),
            TriggerSource.filledColumns(Jdbc.texts(row, "before_insert")),
            TriggerSource.filledColumns(beforeUpdate),
            stamps.always(),
            stamps.onEdits(),
            diversions.fronts(table.name())),
        new UndoTable.Rights(
            row.getBoolean("may_insert"),
            row.getBoolean("may_delete"),
            Set.copyOf(Jdbc.texts(row, "readable")),
            Set.copyOf(Jdbc.texts(row, "updatable"))),
        assigned.stream()
            .filter(column -> names.contains(column.table()))
            .map(ColumnName::column)
            .collect(Collectors.toSet()));
  }

  private static UndoTable.Link link(Relation.ForeignKey key, Catalog catalog) {
    return new UndoTable.Link(
        key.columns(),
        catalog.relation(key.target()).orElseThrow().root(),
        key.targetColumns(),
        key.onUpdate().equals("cascade"),
        key.onDelete().equals("cascade"),
        !key.actsOnDelete());
  }
}
