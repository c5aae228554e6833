package dev.countersign.guard.analysis;

import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Refusals;
import dev.countersign.guard.syntax.SqlText;
import dev.countersign.guard.syntax.WordList;
import dev.countersign.model.Limits;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The checks that need no catalog: the kind of statement, and every node in it. */
final class StatementForm {
  private static final Set<String> NODES = WordList.read(StatementForm.class, "nodes.txt");
  private static final Set<String> DDL_NODES =
      Set.of(
          "CreateStmt",
          "IndexStmt",
          "AlterTableStmt",
          "AlterTableCmd",
          "CommentStmt",
          "Constraint",
          "DefElem",
          "TypeName");
  private static final Map<String, String> DML_TAGS =
      Map.of(
          "InsertStmt",
          "INSERT",
          "UpdateStmt",
          "UPDATE",
          "DeleteStmt",
          "DELETE",
          "MergeStmt",
          "MERGE");

  /** Nodes that only carry another, and so are not a level of nesting. */
  private static final Set<String> WRAPPERS =
      Set.of(
          "",
          "List",
          "ResTarget",
          "SubLink",
          "RangeSubselect",
          "CaseWhen",
          "CommonTableExpr",
          "String",
          "A_Const",
          "ColumnRef",
          "ParamRef",
          "RangeVar");

  private final SqlText text;
  private final Purpose purpose;
  private final boolean ddl;
  private final Map<Integer, Integer> parameters = new HashMap<>();
  private final Set<Integer> integers = new HashSet<>();
  private final String commandTag;
  private boolean writes;

  /** Throws a {@link Refusal} unless the statement's form is allowed. */
  StatementForm(Node statement, SqlText text, Purpose purpose, boolean allowDdl) {
    this.text = text;
    this.purpose = purpose;
    Optional<String> ddlTag = SchemaChanges.commandTag(statement);
    ddl = ddlTag.isPresent();
    if (statement.is("SelectStmt")) {
      commandTag = "SELECT";
    } else if (purpose == Purpose.READ) {
      throw new Refusal(
          Reason.NOT_A_SELECT,
          "A read must be one SELECT, VALUES or TABLE statement",
          "To change data, send the statement as a proposal.");
    } else if (ddl && !allowDdl) {
      throw new Refusal(
          Reason.DDL_NOT_ALLOWED,
          "This agent may not change the schema",
          "Work with the tables as they are, or ask an operator for allow_ddl.");
    } else {
      commandTag =
          ddlTag
              .or(() -> Optional.ofNullable(DML_TAGS.get(statement.type())))
              .orElseThrow(StatementForm::forbidden);
    }
    writes = ddl;
    visit(statement, 0);
  }

  String commandTag() {
    return commandTag;
  }

  boolean isDdl() {
    return ddl;
  }

  boolean writes() {
    return writes;
  }

  /** By token index, the number of each parameter that the parser saw. */
  Map<Integer, Integer> parameters() {
    return parameters;
  }

  /** Whether the parser took this token as an integer constant and nothing more. */
  boolean isInteger(int token) {
    return integers.contains(token);
  }

  private void visit(Node node, int depth) {
    int level = WRAPPERS.contains(node.type()) ? depth : depth + 1;
    if (level > Limits.NESTING) {
      throw Refusals.tooDeep();
    }
    check(node);
    // The arms of a UNION are not wrapped, but they nest.
    node.forEachChild(
        (field, child) ->
            visit(
                child,
                child.type().isEmpty() && (field.equals("larg") || field.equals("rarg"))
                    ? level + 1
                    : level));
  }

  private void check(Node node) {
    if (!node.type().isEmpty()
        && !NODES.contains(node.type())
        && !(ddl && DDL_NODES.contains(node.type()))) {
      throw text.refuse(
          Problem.of(
              purpose == Purpose.READ ? Reason.FORBIDDEN_NODE_IN_TREE : Reason.FORBIDDEN_STATEMENT,
              "The statement holds a construct that is not allowed: " + node.type(),
              "Write it without that construct."),
          node);
    }
    if (node.has("intoClause")) {
      throw new Refusal(
          Reason.SELECT_INTO,
          "SELECT INTO would create a table",
          "Leave out INTO, or use INSERT ... SELECT into a table that exists.");
    }
    switch (node.type()) {
      case "InsertStmt", "UpdateStmt", "DeleteStmt", "MergeStmt" -> write(node);
      case "LockingClause" ->
          refuseInRead("FOR UPDATE or FOR SHARE", "Leave out the locking clause.");
      case "ParamRef" -> parameters.put(text.indexOf(node), node.number("number"));
      case "TypeCast" -> cast(node);
      case "A_Const" -> {
        int index = text.indexOf(node);
        if (node.has("ival") && index >= 0) {
          integers.add(text.is(index, "-") ? index + 1 : index);
        }
      }
      default -> {}
    }
  }

  private void write(Node node) {
    String tag = DML_TAGS.get(node.type());
    refuseInRead(tag + " inside WITH", "To change data, send the statement as a proposal.");
    writes = true;
    if ((node.is("UpdateStmt") || node.is("DeleteStmt")) && !node.has("whereClause")) {
      throw text.refuse(
          Problem.of(
              Reason.UNBOUNDED_WRITE,
              tag + " without WHERE would change every row of the table",
              "Add a WHERE clause that names the rows. If you mean all of them, write WHERE true."),
          node.get("relation"));
    }
  }

  /** libpg-query, unlike the server, takes {@code date $1}, which binding would make a call. */
  private void cast(Node node) {
    Node value = node.get("arg");
    if (value.is("ParamRef") && node.get("typeName").location() < value.location()) {
      throw text.refuse(Refusals.syntax("A type goes after a parameter, as in $1::date"), value);
    }
  }

  private void refuseInRead(String what, String hint) {
    if (purpose == Purpose.READ) {
      throw new Refusal(Reason.FORBIDDEN_NODE_IN_TREE, "A read may not hold " + what, hint);
    }
  }

  private static Refusal forbidden() {
    return new Refusal(
        Reason.FORBIDDEN_STATEMENT,
        "No agent may run this kind of statement",
        "Send INSERT, UPDATE, DELETE, MERGE or SELECT. A proposal's statements already run in one transaction.");
  }
}
