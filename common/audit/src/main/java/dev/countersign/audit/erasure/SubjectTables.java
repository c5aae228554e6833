package dev.countersign.audit.erasure;

import dev.countersign.model.Annotation;
import dev.countersign.model.Failure;
import dev.countersign.model.QualifiedName;
import dev.countersign.store.Jdbc;
import dev.countersign.store.review.Annotations;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The tables in which one person's rows can be: the person's own, and those to which a delete from
 * it cascades. It is read from the system catalogs, since the operator's login may read no other.
 */
record SubjectTables(List<Table> tables, List<Cascade> cascades) {
  /**
   * One table.
   *
   * @param names every name under which its rows may be recorded or annotated
   * @param personal whether a column is annotated as personal data
   */
  record Table(QualifiedName name, Set<QualifiedName> names, Predicate<String> personal) {}

  /** A foreign key with ON DELETE CASCADE. */
  record Cascade(
      QualifiedName parent,
      List<String> parentColumns,
      QualifiedName child,
      List<String> childColumns) {}

  private static final String NAME =
      "(SELECT format('%%s.%%I', relnamespace::regnamespace, relname) FROM pg_class WHERE oid = coalesce(pg_partition_root(%1$s), %1$s))";

  private static final String COLUMNS =
      "ARRAY(SELECT attname::text FROM unnest(%s) WITH ORDINALITY k (number, n) JOIN pg_attribute ON attrelid = %s AND attnum = number ORDER BY n)";

  private static final String CASCADES =
      "SELECT DISTINCT %s AS parent, %s AS parent_columns, %s AS child, %s AS child_columns FROM pg_constraint WHERE contype = 'f' AND confdeltype = 'c'"
          .formatted(
              NAME.formatted("confrelid"),
              COLUMNS.formatted("confkey", "confrelid"),
              NAME.formatted("conrelid"),
              COLUMNS.formatted("conkey", "conrelid"));

  /** Every table's own name, and that of its root if it is a partition. */
  private static final String TABLES =
      """
      SELECT format('%%s.%%I', c.relnamespace::regnamespace, c.relname) AS name, %s AS root
      FROM pg_class c WHERE c.relkind IN ('r', 'p') AND c.relnamespace::regnamespace::text !~ '^(pg_|information_schema$|countersign)'
      """
          .formatted(NAME.formatted("c.oid"));

  private record Known(QualifiedName name, QualifiedName root) {}

  static SubjectTables read(Connection connection, String typed) throws SQLException {
    List<Known> known =
        Jdbc.query(connection, TABLES, row -> new Known(name(row, "name"), name(row, "root")));
    List<Cascade> all =
        Jdbc.query(
            connection,
            CASCADES,
            row ->
                new Cascade(
                    name(row, "parent"),
                    Jdbc.texts(row, "parent_columns"),
                    name(row, "child"),
                    Jdbc.texts(row, "child_columns")));
    List<QualifiedName> reached = new ArrayList<>(List.of(resolve(typed, known)));
    List<Cascade> cascades = new ArrayList<>();
    for (int i = 0; i < reached.size(); i++) {
      for (Cascade cascade : all) {
        if (cascade.parent().equals(reached.get(i))) {
          cascades.add(cascade);
          if (!reached.contains(cascade.child())) {
            reached.add(cascade.child());
          }
        }
      }
    }
    PersonalColumnNames annotated = new PersonalColumnNames(Annotations.load(connection));
    return new SubjectTables(
        reached.stream().map(name -> table(name, known, annotated)).toList(), cascades);
  }

  /** The person's own table. */
  Table own() {
    return tables.get(0);
  }

  Optional<Table> recordedAs(QualifiedName name) {
    return tables.stream().filter(table -> table.names().contains(name)).findFirst();
  }

  private static Table table(QualifiedName name, List<Known> known, PersonalColumnNames annotated) {
    Set<QualifiedName> names = new HashSet<>(Set.of(name));
    known.stream().filter(each -> each.root().equals(name)).map(Known::name).forEach(names::add);
    annotated.annotations().stream()
        .filter(each -> name.equals(each.tableNow()))
        .map(Annotation::table)
        .filter(earlier -> known.stream().noneMatch(each -> each.name().equals(earlier)))
        .forEach(names::add);
    Map<String, Boolean> answers = new HashMap<>();
    return new Table(
        name,
        names,
        column -> answers.computeIfAbsent(column, each -> annotated.isPersonal(names, each)));
  }

  /** A name with its schema need not exist any more. A partition stands for its root. */
  private static QualifiedName resolve(String typed, List<Known> known) {
    List<String> parts;
    try {
      parts = QualifiedName.split(typed);
    } catch (IllegalArgumentException e) {
      throw Failure.usage(e.getMessage() + ".");
    }
    String bare = parts.get(parts.size() - 1);
    List<QualifiedName> found =
        known.stream()
            .filter(each -> each.name().name().equals(bare))
            .filter(each -> parts.size() == 1 || parts.equals(List.of(each.name().schema(), bare)))
            .map(Known::root)
            .distinct()
            .toList();
    if (found.size() == 1) {
      return found.get(0);
    } else if (parts.size() == 2) {
      return new QualifiedName(parts.get(0), bare);
    }
    throw Failure.usage(
        found.isEmpty()
            ? "There is no table " + typed + ". Name one that has been dropped with its schema."
            : "More than one schema has a table " + typed + ". Choose one of " + found + ".");
  }

  private static QualifiedName name(ResultSet row, String column) throws SQLException {
    return QualifiedName.parse(row.getString(column));
  }
}
