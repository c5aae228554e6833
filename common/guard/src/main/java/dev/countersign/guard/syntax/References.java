package dev.countersign.guard.syntax;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Refusal;
import dev.countersign.model.effect.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The names that a piece of SQL or PL/pgSQL uses, as it wrote them. Nothing is resolved here. */
public final class References {
  /**
   * In SQL that is built at run time, these letters stand for a quoted name and for any text. They
   * parse as part of an identifier.
   */
  private static final String ANY_NAME = "ǂ";

  private static final String ANY_TEXT = "ǁ";
  private static final Pattern GAP = Pattern.compile("[" + ANY_NAME + ANY_TEXT + "]");

  /** These build SQL in their field "query". OPEN and RETURN QUERY do so in "dynquery". */
  private static final Set<String> DYNAMIC_STATEMENTS =
      Set.of("PLpgSQL_stmt_dynexecute", "PLpgSQL_stmt_dynfors");

  /** A name with its schema, if it was given one. Either may have parts built at run time. */
  public record Name(@Nullable String schema, String name) {
    static Name of(List<String> parts) {
      int last = parts.size() - 1;
      return new Name(last == 0 ? null : parts.get(last - 1), parts.get(last));
    }

    static Name ofRelation(Node range) {
      return new Name(
          range.has("schemaname") ? range.text("schemaname") : null, range.text("relname"));
    }

    public boolean isExact() {
      return !GAP.matcher(name).find();
    }

    /** A bare name may mean any schema, since a function can run under any search path. */
    public boolean matches(QualifiedName other) {
      return fits(name, other.name()) && (schema == null || fits(schema, other.schema()));
    }

    private static boolean fits(String written, String actual) {
      return written.equals(actual)
          || (GAP.matcher(written).find()
              && actual.matches(
                  Arrays.stream(GAP.split(written, -1))
                      .map(Pattern::quote)
                      .collect(Collectors.joining(".*"))));
    }
  }

  /** A write to a table. For an update, {@code column} is one that it sets, if that is known. */
  public record Target(Name table, Operation operation, @Nullable String column) {}

  /** What the code can do beyond the names that it uses. */
  public enum Trait {
    /** It runs SQL that it builds at run time. */
    DYNAMIC,
    /** Some of what it runs cannot be read, so it could name anything. */
    UNKNOWN,
    /** It copies to a file or a program, or emits a message that no rollback takes back. */
    EXPORTS
  }

  private final Set<Name> relations = new HashSet<>();
  private final Set<Target> targets = new HashSet<>();
  private final Set<Name> functions = new HashSet<>();
  private final Set<String> fields = new HashSet<>();
  private final Set<String> columns = new HashSet<>();
  private final Set<String> operators = new HashSet<>();
  private final Set<Name> types = new HashSet<>();
  private final Set<Trait> traits = new HashSet<>();

  private References() {}

  public static References ofStatement(Node statement) {
    References found = new References();
    found.addTree(statement);
    return found;
  }

  public static References ofSql(String sql, Parser parser) {
    References found = new References();
    found.addSql(sql, parser);
    return found;
  }

  /** See {@link PlPgSql#function} for the arguments. */
  public static References ofPlPgSql(String header, String body, Parser parser) {
    References found = new References();
    try {
      new PlPgSql(parser)
          .function(header, body)
          .ifPresentOrElse(
              function -> found.addFunction(function, parser),
              () -> found.traits.add(Trait.UNKNOWN));
    } catch (Refusal unparseable) {
      found.traits.add(Trait.UNKNOWN);
    }
    return found;
  }

  /** For code that names nothing, or whose names PostgreSQL has already resolved. */
  public static References none() {
    return new References();
  }

  /** For code in a language that cannot be read here. */
  public static References unknown() {
    References found = new References();
    found.traits.add(Trait.UNKNOWN);
    return found;
  }

  /** The tables and views that it reads or writes. WITH queries' names are among them. */
  public Set<Name> relations() {
    return Collections.unmodifiableSet(relations);
  }

  public Set<Target> targets() {
    return Collections.unmodifiableSet(targets);
  }

  public Set<Name> functions() {
    return Collections.unmodifiableSet(functions);
  }

  /**
   * The names after a dot. PostgreSQL takes {@code t.f} for {@code f(t)} if t has no such field.
   */
  public Set<String> fields() {
    return Collections.unmodifiableSet(fields);
  }

  /** The columns that it reads, with the empty string for {@code *} or a whole row. */
  public Set<String> columns() {
    return Collections.unmodifiableSet(columns);
  }

  public Set<String> operators() {
    return Collections.unmodifiableSet(operators);
  }

  public Set<Name> types() {
    return Collections.unmodifiableSet(types);
  }

  public Set<Trait> traits() {
    return Collections.unmodifiableSet(traits);
  }

  private void addFunction(Node function, Parser parser) {
    PlPgSql plPgSql = new PlPgSql(parser);
    for (Node node : function.descendants()) {
      if (node.is("PLpgSQL_expr")) {
        addTree(plPgSql.sql(node));
      }
      Node built = node.get(DYNAMIC_STATEMENTS.contains(node.type()) ? "query" : "dynquery");
      if (built.exists()) {
        traits.add(Trait.DYNAMIC);
        addSql(
            TextTemplate.of(plPgSql.value(built)).stream()
                .map(References::standIn)
                .collect(Collectors.joining()),
            parser);
      }
    }
  }

  private static String standIn(TextTemplate.Part part) {
    if (part instanceof TextTemplate.Gap gap) {
      return switch (gap.quoting()) {
        case NONE -> ANY_TEXT;
        case IDENTIFIER -> ANY_NAME;
        case LITERAL -> "''";
      };
    }
    return ((TextTemplate.Literal) part).text();
  }

  private void addSql(String sql, Parser parser) {
    try {
      parser.parse(sql).forEach(this::addTree);
    } catch (Refusal unparseable) {
      traits.add(Trait.UNKNOWN);
    }
  }

  private void addTree(Node statement) {
    Set<String> rows = new HashSet<>();
    Set<String> bareNames = new HashSet<>();
    for (Node node : statement.descendants()) {
      if (node.has("relname")) {
        relations.add(Name.ofRelation(node));
        rows.add(node.has("alias") ? node.get("alias").text("aliasname") : node.text("relname"));
      } else if (node.has("funcname")) {
        addCall(node);
      } else if (node.has("typeName")) {
        types.add(Name.of(node.get("typeName").names("names")));
      }
      switch (node.type()) {
        case "ColumnRef" -> addColumn(node.names("fields"), bareNames);
        case "A_Indirection" -> fields.addAll(node.names("indirection"));
        case "A_Expr" -> operators.addAll(node.names("name"));
        case "InsertStmt", "UpdateStmt", "DeleteStmt", "MergeStmt" -> addTargets(node);
        case "TruncateStmt" ->
            node.list("relations")
                .forEach(each -> targets.add(target(each, Operation.DELETE, null)));
        case "CopyStmt" -> traits.add(Trait.EXPORTS);
        case "DoStmt", "ExecuteStmt", "CreateTrigStmt" -> traits.add(Trait.UNKNOWN);
        default -> {}
      }
    }
    if (!Collections.disjoint(rows, bareNames)) {
      columns.add("");
    }
  }

  private void addColumn(List<String> parts, Set<String> bareNames) {
    String name = parts.get(parts.size() - 1);
    columns.add(name);
    (parts.size() == 1 ? bareNames : fields).add(name);
    if (name.contains(ANY_TEXT)) {
      traits.add(Trait.UNKNOWN);
    } else if (name.contains(ANY_NAME)) {
      columns.add("");
    }
  }

  private void addCall(Node call) {
    Name function = Name.of(call.names("funcname"));
    functions.add(function);
    if (!function.isExact()) {
      traits.add(Trait.UNKNOWN);
    }
    boolean transactional =
        call.list("args").stream().limit(1).anyMatch(first -> first.get("boolval").has("boolval"));
    if (function.name().equals("pg_logical_emit_message") && !transactional) {
      traits.add(Trait.EXPORTS);
    }
  }

  private void addTargets(Node statement) {
    Node table = statement.get("relation");
    List<Node> assignments = new ArrayList<>(statement.get("onConflictClause").list("targetList"));
    if (statement.is("UpdateStmt")) {
      assignments.addAll(statement.list("targetList"));
    } else if (!statement.is("MergeStmt")) {
      targets.add(
          target(table, statement.is("InsertStmt") ? Operation.INSERT : Operation.DELETE, null));
    }
    for (Node when : statement.list("mergeWhenClauses")) {
      switch (when.text("commandType")) {
        case "CMD_INSERT" -> targets.add(target(table, Operation.INSERT, null));
        case "CMD_DELETE" -> targets.add(target(table, Operation.DELETE, null));
        default -> assignments.addAll(when.list("targetList"));
      }
    }
    for (Node assignment : assignments) {
      String column = assignment.text("name");
      targets.add(target(table, Operation.UPDATE, GAP.matcher(column).find() ? null : column));
    }
  }

  private static Target target(Node table, Operation operation, @Nullable String column) {
    return new Target(Name.ofRelation(table), operation, column);
  }
}
