package dev.countersign.guard;

import dev.countersign.model.QualifiedName;

/** One pass over one statement. Its parts call each other as the grammar does. */
final class Resolver {
  private static final int MAX_SOURCES = 2000;

  final AgentView view;
  final Text text;
  final Names names;
  final Authors authors;
  final Columns columns;
  final JsonParameters jsonParameters;
  final Expressions expressions = new Expressions(this);
  final Queries queries = new Queries(this);
  final FromClause from = new FromClause(this);
  final Writes writes = new Writes(this);

  private int sources;

  Resolver(AgentView view, Text text) {
    this.view = view;
    this.text = text;
    names = new Names(view, text);
    authors = new Authors(view.catalog());
    columns = new Columns(view, text, names, authors);
    jsonParameters = new JsonParameters(text);
  }

  Decision decide(Node statement, Structure structure) {
    QualifiedName ddlTarget = null;
    try {
      if (structure.isDdl()) {
        ddlTarget = new SchemaChanges(this).check(statement);
      } else {
        queries.statement(statement, Scope.EMPTY, Output.IGNORED);
      }
    } catch (StackOverflowError e) {
      // Under RECURSIVE, one deep WITH query can lead into the next, and their depths add up.
      throw Refusals.tooDeep();
    }
    Cascade cascade = authors.cascade();
    return new Decision(
        structure.commandTag(),
        statement.is("SelectStmt") || statement.has("returningClause"),
        structure.writes(),
        authors.provenance(cascade),
        names.relations(),
        ddlTarget,
        jsonParameters.tokens());
  }

  /** Bounds the work of resolving, which grows with tables times references. */
  void countSource() {
    if (++sources > MAX_SOURCES) {
      throw Refusals.tooComplex(
          "The statement has more than " + MAX_SOURCES + " tables and subqueries");
    }
  }
}
