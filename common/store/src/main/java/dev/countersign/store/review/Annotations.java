package dev.countersign.store.review;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Annotation;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Sql;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.AdminEvents;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The store of annotations. It reads only the system catalogs, so it locks no user's table. */
public final class Annotations {
  private static final String LOAD =
      """
      SELECT a.relation, a.attribute, a.value, a.siblings, n.nspname, c.relname, f.attname,
             ARRAY(SELECT g.attname::text FROM pg_depend d
                   JOIN pg_attrdef e ON d.classid = 'pg_attrdef'::regclass AND e.oid = d.objid
                   JOIN pg_attribute g ON g.attrelid = e.adrelid AND g.attnum = e.adnum AND g.attnum <> f.attnum
                   WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = c.oid AND d.refobjsubid = f.attnum) AS derived
      FROM countersign_state.annotation a
      LEFT JOIN pg_class c ON c.oid = coalesce(
        (SELECT oid FROM pg_class WHERE oid = a.object AND relkind IN ('r', 'p', 'v', 'm', 'f')),
        (SELECT k.oid FROM pg_class k JOIN pg_namespace s ON s.oid = k.relnamespace
         WHERE s.nspname = (parse_ident(a.relation))[1]::name AND k.relname = (parse_ident(a.relation))[2]::name))
      LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
      LEFT JOIN LATERAL (
        SELECT attname, attnum FROM pg_attribute
        WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
          AND (attname = a.attribute::name OR attrelid = a.object_oid AND attnum = a.attnum)
        ORDER BY attname = a.attribute::name LIMIT 1) f ON true
      ORDER BY a.relation, a.attribute
      """;

  private static final String FIND =
      """
      SELECT c.oid::bigint AS oid, c.relkind IN ('v', 'm') AS is_view,
             (SELECT attnum FROM pg_attribute
              WHERE attrelid = c.oid AND attname::text = ? AND attnum > 0 AND NOT attisdropped) AS attnum,
             ARRAY(SELECT attname::text FROM pg_attribute
                   WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum) AS columns
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE n.nspname::text = ? AND c.relname::text = ? AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
      """;

  private record Target(long oid, boolean isView, int attnum, List<String> columns) {}

  private record Event(String object, @Nullable JsonNode value) {}

  private Annotations() {}

  public static List<Annotation> load(Connection connection) throws SQLException {
    return Jdbc.query(connection, LOAD, Annotations::read);
  }

  /**
   * Merges {@code changes} into the object's annotation, where a null removes its key, and records
   * that. Merging means that adding a note cannot lift a mask by accident.
   *
   * @return the whole annotation as it now stands
   */
  public static ObjectNode merge(
      Connection transaction,
      QualifiedName table,
      @Nullable String column,
      ObjectNode changes,
      String actor)
      throws SQLException {
    Target target = find(transaction, table, column);
    JsonNode pii = changes.path(Annotation.PII);
    if (!pii.isMissingNode() && !pii.isNull() && !pii.isBoolean()) {
      throw Failure.usage("\"pii\" must be true or false, without quotes.");
    }
    if (pii.booleanValue() && target.isView()) {
      throw Failure.refused(
          table + " is a view, and changes are shown by table. Annotate the column that it reads.");
    }
    Jdbc.script(transaction, "LOCK TABLE countersign_state.annotation IN EXCLUSIVE MODE");
    ObjectNode value = Json.MAPPER.createObjectNode();
    String object = Annotation.name(table, column);
    for (Annotation earlier : load(transaction)) {
      if (earlier.object().equals(object)) {
        value.setAll(earlier.value());
        if (earlier.marksPersonalData() && !earlier.objectNow().orElse(object).equals(object)) {
          keepUnderNewName(transaction, earlier, actor);
        }
      }
    }
    value.setAll(changes);
    value.properties().removeIf(field -> field.getValue().isNull());
    Jdbc.update(
        transaction,
        "INSERT INTO countersign_state.annotation VALUES (?, ?, ?::jsonb, ?::oid, ?::oid, ?, ?)"
            + " ON CONFLICT (relation, attribute) DO UPDATE SET value = excluded.value, object = excluded.object,"
            + " object_oid = excluded.object_oid, attnum = excluded.attnum, siblings = excluded.siblings",
        table.toString(),
        Objects.requireNonNullElse(column, ""),
        Json.write(value),
        target.oid(),
        target.oid(),
        target.attnum(),
        target.columns());
    AdminEvents.record(transaction, "annotate", actor, new Event(object, value));
    return value;
  }

  /**
   * Removes the annotation that was made under this name, whether or not the object still exists.
   */
  public static void remove(
      Connection transaction, QualifiedName table, @Nullable String column, String actor)
      throws SQLException {
    String object = Annotation.name(table, column);
    int removed =
        Jdbc.update(
            transaction,
            "DELETE FROM countersign_state.annotation WHERE relation = ? AND attribute = ?",
            table.toString(),
            Objects.requireNonNullElse(column, ""));
    if (removed == 0) {
      throw Failure.refused(
          object + " has no annotation. `countersign annotate --list` shows those there are.");
    }
    AdminEvents.record(transaction, "annotate", actor, new Event(object, null));
  }

  /** The name is about to mean another object, so the renamed one needs a mask of its own. */
  private static void keepUnderNewName(Connection transaction, Annotation earlier, String actor)
      throws SQLException {
    Jdbc.update(
        transaction,
        "DELETE FROM countersign_state.annotation WHERE relation = ? AND attribute = ?",
        earlier.table().toString(),
        Objects.requireNonNullElse(earlier.column(), ""));
    merge(
        transaction,
        Objects.requireNonNull(earlier.tableNow()),
        earlier.columnNow(),
        earlier.value(),
        actor);
  }

  private static Target find(Connection connection, QualifiedName table, @Nullable String column)
      throws SQLException {
    Target target =
        Jdbc.first(
                connection,
                FIND,
                row ->
                    new Target(
                        row.getLong("oid"),
                        row.getBoolean("is_view"),
                        row.getInt("attnum"),
                        Jdbc.texts(row, "columns")),
                Objects.requireNonNullElse(column, ""),
                table.schema(),
                table.name())
            .orElseThrow(
                () ->
                    Failure.refused(
                        "There is no table "
                            + table
                            + ". Name a table as schema.table, and a column as schema.table.column."));
    if (column != null && target.attnum() == 0) {
      throw Failure.refused(
          table
              + " has no column "
              + Sql.identifier(column)
              + ". It has: "
              + target.columns().stream().map(Sql::identifier).collect(Collectors.joining(", "))
              + ".");
    }
    return target;
  }

  private static Annotation read(ResultSet row) throws SQLException {
    String column = row.getString("attribute");
    String nameNow = row.getString("relname");
    return new Annotation(
        QualifiedName.parse(row.getString("relation")),
        column.isEmpty() ? null : column,
        Json.read(row.getString("value"), ObjectNode.class),
        nameNow == null ? null : new QualifiedName(row.getString("nspname"), nameNow),
        row.getString("attname"),
        Jdbc.texts(row, "siblings"),
        Jdbc.texts(row, "derived"));
  }
}
