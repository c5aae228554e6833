package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Refusals;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The DDL that an agent with {@code allow_ddl} may propose: CREATE TABLE, CREATE INDEX, ADD COLUMN
 * and COMMENT, in forms that rewrite no rows and open no way around row-level security.
 */
final class SchemaChanges {
  private static final Set<String> CREATE_TABLE_FIELDS =
      Set.of("relation", "tableElts", "oncommit", "if_not_exists");
  private static final Set<String> SERIALS =
      Set.of("smallserial", "serial2", "serial", "serial4", "bigserial", "serial8");
  private static final Set<String> SEQUENCE_OPTIONS =
      Set.of("start", "increment", "minvalue", "maxvalue", "cache", "cycle");

  /** Harmless to call, but their answers belong to one server. */
  private static final Set<String> LOCAL_FACTS =
      Set.of("current_database", "current_schema", "current_user", "version");

  private static final String PLAIN_TABLE =
      "Create an ordinary table from a list of columns and constraints.";
  private static final String NO_REWRITE =
      "Add a plain column with a constant default, then fill it with an UPDATE.";

  private final Resolver resolver;

  SchemaChanges(Resolver resolver) {
    this.resolver = resolver;
  }

  /** The statement's tag, if it is one of the four kinds. */
  static Optional<String> commandTag(Node statement) {
    return Optional.ofNullable(
        switch (statement.type()) {
          case "CreateStmt" -> "CREATE TABLE";
          case "IndexStmt" -> "CREATE INDEX";
          case "CommentStmt" ->
              Set.of("OBJECT_TABLE", "OBJECT_VIEW", "OBJECT_MATVIEW", "OBJECT_COLUMN")
                      .contains(statement.text("objtype"))
                  ? "COMMENT"
                  : null;
          case "AlterTableStmt" ->
              statement.text("objtype").equals("OBJECT_TABLE")
                      && statement.list("cmds").stream()
                          .allMatch(command -> command.text("subtype").equals("AT_AddColumn"))
                  ? "ALTER TABLE"
                  : null;
          default -> null;
        });
  }

  /** Returns the table that the statement makes or alters. */
  QualifiedName check(Node statement) {
    return switch (statement.type()) {
      case "CreateStmt" -> createTable(statement);
      case "IndexStmt" -> createIndex(statement);
      case "AlterTableStmt" -> addColumns(statement);
      default -> comment(statement);
    };
  }

  private QualifiedName createTable(Node create) {
    Node name = create.get("relation");
    if (!create.body().properties().stream()
            .allMatch(field -> CREATE_TABLE_FIELDS.contains(field.getKey()))
        || !name.text("relpersistence").equals("p")
        || name.has("catalogname")) {
      throw forbidden(
          "a temporary, unlogged, typed, partitioned or inheriting table, or storage options",
          PLAIN_TABLE,
          name);
    }
    AgentView view = resolver.view;
    String schema = schemaFor(name);
    if (!view.canSeeSchema(schema)) {
      throw resolver.text.refuse(
          name.has("schemaname")
              ? Suggestions.schema(schema)
              : Problem.ofCondition(
                  "invalid_schema_name",
                  "3F000",
                  "no schema has been selected to create in",
                  "Put one of the catalog's schemas before the table's name."),
          name);
    }
    QualifiedName table = new QualifiedName(schema, name.text("relname"));
    if (view.catalog().relation(table).isPresent()
        || view.isDenied(table)
        || view.tenancy().table(table).isPresent()) {
      throw resolver.text.refuse(
          Problem.ofCondition(
              "duplicate_table",
              "42P07",
              "That name cannot be used for a new table",
              "Choose another name."),
          name);
    }
    qualify(name);
    elements(create.list("tableElts"), table, Output.NONE, false);
    return table;
  }

  private QualifiedName addColumns(Node alter) {
    Source source = resolver.from.target(alter.get("relation"), Scope.EMPTY);
    QualifiedName table = Objects.requireNonNull(source.relation).name();
    elements(
        alter.list("cmds").stream().map(command -> command.get("def")).toList(),
        table,
        source.output,
        true);
    return table;
  }

  private QualifiedName createIndex(Node index) {
    if (index.has("concurrent") || index.has("tableSpace")) {
      throw forbidden(
          "CONCURRENTLY or TABLESPACE",
          "Leave it out: a proposal runs in one transaction.",
          index.get("relation"));
    }
    Source source = resolver.from.target(index.get("relation"), Scope.EMPTY);
    Scope scope = Scope.EMPTY.with(Namespace.of(source));
    for (String field : List.of("indexParams", "indexIncludingParams")) {
      index.list(field).forEach(element -> resolver.writes.indexElement(element, source, scope));
    }
    resolver.expressions.condition(index.get("whereClause"), scope);
    return Objects.requireNonNull(source.relation).name();
  }

  private QualifiedName comment(Node comment) {
    List<String> parts = comment.get("object").names("items");
    boolean onColumn = comment.text("objtype").equals("OBJECT_COLUMN");
    if (onColumn && parts.size() < 2) {
      throw new Refusal(Refusals.syntax("column name must be qualified"));
    }
    Node name =
        resolver.text.nodeAfterWords(comment.text("objtype").equals("OBJECT_MATVIEW") ? 4 : 3);
    Relation relation =
        resolver.names.relation(
            onColumn ? parts.subList(0, parts.size() - 1) : parts, name, Scope.EMPTY);
    if (onColumn) {
      resolver.columns.require(
          source(relation.name(), resolver.view.columns(relation)),
          parts.get(parts.size() - 1),
          name);
    }
    return relation.name();
  }

  private void elements(
      List<Node> elements, QualifiedName table, Output existing, boolean hasRows) {
    List<String> columns = new ArrayList<>(existing.columns());
    elements.stream()
        .filter(element -> element.is("ColumnDef"))
        .forEach(column -> columns.add(column.text("colname")));
    Source source =
        new Source(table.name(), new Output(columns, false).masked(existing::maskAt), false);
    for (Node element : elements) {
      if (element.is("ColumnDef")) {
        column(element, source, table, hasRows);
      } else {
        constraint(element, source, table, hasRows);
      }
    }
  }

  private void column(Node column, Source source, QualifiedName table, boolean hasRows) {
    Node type = column.get("typeName");
    List<String> name = type.names("names");
    boolean rewrites =
        (name.size() == 1 && SERIALS.contains(name.get(0))) || resolver.names.type(type).rewrites();
    if (hasRows && rewrites) {
      throw forbidden("a column whose type makes PostgreSQL rewrite the table", NO_REWRITE, type);
    }
    if (column.has("fdwoptions")) {
      throw forbidden("a column with OPTIONS", PLAIN_TABLE, column);
    }
    resolver.expressions.check(type, Scope.EMPTY);
    resolver.expressions.check(column.get("collClause"), Scope.EMPTY);
    column
        .list("constraints")
        .forEach(constraint -> constraint(constraint, source, table, hasRows));
    for (Node constraint : column.list("constraints")) {
      if (hasRows
          && constraint.text("contype").equals("CONSTR_DEFAULT")
          && isOfTheMoment(constraint.get("raw_expr"), ClockReadings.isTimeType(type))) {
        throw forbidden(
            "a default that depends on when or where it runs, because the value that existing rows get could be neither previewed nor replayed",
            "Give a constant default, such as '2027-01-01', or add the column without one and fill it with an UPDATE.",
            constraint);
      }
    }
  }

  private void constraint(Node constraint, Source source, QualifiedName table, boolean hasRows) {
    String kind = constraint.text("contype");
    if (kind.equals("CONSTR_EXCLUSION")
        || constraint.has("indexspace")
        || constraint.has("indexname")) {
      throw forbidden(
          "an exclusion constraint, a tablespace or USING INDEX", PLAIN_TABLE, constraint);
    }
    for (Node option : constraint.list("options")) {
      if (kind.equals("CONSTR_IDENTITY") && !SEQUENCE_OPTIONS.contains(option.text("defname"))) {
        throw forbidden(
            "that option for an identity's sequence",
            "Use only START, INCREMENT, MINVALUE, MAXVALUE, CACHE and CYCLE.",
            option);
      }
    }
    Node expression = constraint.get("raw_expr");
    resolver.expressions.check(expression, Scope.EMPTY.with(Namespace.of(source)));
    if (hasRows
        && (kind.equals("CONSTR_IDENTITY")
            || kind.equals("CONSTR_GENERATED")
            || (kind.equals("CONSTR_DEFAULT") && isVolatile(expression)))) {
      throw forbidden(
          "a column that gives each existing row a value of its own", NO_REWRITE, constraint);
    }
    if (constraint.has("pktable")) {
      reference(constraint, source, table);
    }
  }

  private void reference(Node key, Source own, QualifiedName table) {
    Node name = key.get("pktable");
    boolean itself =
        name.text("relname").equals(table.name()) && schemaFor(name).equals(table.schema());
    if (itself) {
      qualify(name);
    }
    Source target = itself ? own : resolver.from.target(name, Scope.EMPTY);
    key.names("pk_attrs").forEach(column -> resolver.columns.require(target, column, key));
    // A foreign key's check ignores row-level security, so it would tell of other tenants' rows.
    if (target.relation != null && resolver.view.isWalled(target.relation.name())) {
      throw forbidden(
          "a foreign key to a tenant's table",
          "Leave out REFERENCES, or ask an operator to add it.",
          name);
    }
  }

  /** The schema that a new table of this name goes in; empty if there is none. */
  private String schemaFor(Node name) {
    return name.has("schemaname")
        ? name.text("schemaname")
        : resolver.view.path().stream().filter(resolver.view::canSeeSchema).findFirst().orElse("");
  }

  /**
   * Writes the schema in unless PostgreSQL, which sees hidden schemas too, would choose the same.
   */
  private void qualify(Node name) {
    String schema = schemaFor(name);
    if (!name.has("schemaname") && resolver.view.path().indexOf(schema) != 1) {
      resolver.text.insertBefore(resolver.text.indexOf(name), Sql.identifier(schema) + ".");
    }
  }

  private boolean isVolatile(Node node) {
    boolean[] found = {
      node.is("FuncCall")
          && resolver.names.function(node, true).overloads().stream()
              .anyMatch(routine -> routine.volatility() == 'v')
    };
    node.forEachChild((field, child) -> found[0] |= isVolatile(child));
    return found[0];
  }

  /**
   * Whether it reads the clock, the session or a table. {@code asTime} if text is read as a time.
   */
  private boolean isOfTheMoment(Node node, boolean asTime) {
    if (node.is("SQLValueFunction") || (asTime && ClockReadings.isPresent(node))) {
      return true;
    }
    if (node.is("FuncCall")) {
      Callee callee = resolver.names.function(node, true);
      if (callee.varies(resolver.view.catalog())
          || callee.mayRead()
          || LOCAL_FACTS.contains(callee.name())) {
        return true;
      }
    }
    boolean timeBelow =
        asTime || (node.is("TypeCast") && ClockReadings.isTimeType(node.get("typeName")));
    boolean[] found = {false};
    node.forEachChild((field, child) -> found[0] |= isOfTheMoment(child, timeBelow));
    return found[0];
  }

  private static Source source(QualifiedName table, List<String> columns) {
    return new Source(table.name(), new Output(columns, false), false);
  }

  private Refusal forbidden(String what, String hint, Node at) {
    return resolver.text.refuse(
        Problem.of(Reason.FORBIDDEN_STATEMENT, "A schema change may not have " + what, hint), at);
  }
}
