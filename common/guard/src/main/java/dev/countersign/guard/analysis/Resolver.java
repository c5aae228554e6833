package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Cascade;
import dev.countersign.guard.catalog.MaskedColumns;
import dev.countersign.guard.catalog.OutsideEffects;
import dev.countersign.guard.catalog.Routine;
import dev.countersign.guard.catalog.Write;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.References;
import dev.countersign.guard.syntax.Refusals;
import dev.countersign.guard.syntax.SqlText;
import dev.countersign.model.QualifiedName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One pass over one statement. Its parts call each other as the grammar does. */
final class Resolver {
  private static final int MAX_SOURCES = 2000;

  final AgentView view;
  final SqlText text;
  final NameResolver names;
  final Authors authors;
  final DrawSites draws;
  final MaskedValues masks;
  final ColumnResolver columns;
  final JsonParameters jsonParameters;
  final Expressions expressions = new Expressions(this);
  final Queries queries = new Queries(this);
  final FromClause from = new FromClause(this);
  final Writes writes = new Writes(this);

  private final boolean mayUseSequences;
  private int sources;

  Resolver(AgentView view, SqlText text, boolean mayUseSequences) {
    this.mayUseSequences = mayUseSequences;
    draws = new DrawSites(view.catalog());
    this.view = view;
    this.text = text;
    names = new NameResolver(view, text);
    authors = new Authors(view.catalog());
    masks = new MaskedValues(text, view.masks());
    columns = new ColumnResolver(view, text, names, authors, masks);
    jsonParameters = new JsonParameters(text);
  }

  Analysis decide(Node statement, StatementForm form) {
    QualifiedName ddlTarget = null;
    Output output = Output.NONE;
    try {
      if (form.isDdl()) {
        ddlTarget = new SchemaChanges(this).check(statement);
      } else {
        output = queries.statement(statement, Scope.EMPTY, Output.IGNORED);
      }
    } catch (StackOverflowError e) {
      // Under RECURSIVE, one deep WITH query can lead into the next, and their depths add up.
      throw Refusals.tooDeep();
    }
    masks.finish();
    List<Write> own = writes(statement, form);
    Cascade cascade = authors.cascade();
    List<DrawSites.Site> sites =
        ddlTarget == null ? draws.in(statement, names.relations()) : List.of();
    return new Analysis(
        form.commandTag(),
        statement.is("SelectStmt") || statement.has("returningClause"),
        form.writes(),
        reachesOutside(own),
        maskedResult(output, own),
        authors.provenance(cascade, sites),
        !sites.isEmpty(),
        names.relations(),
        ddlTarget,
        jsonParameters.tokens());
  }

  /** The statement's own writes, at any depth. */
  private List<Write> writes(Node statement, StatementForm form) {
    List<Write> found = new ArrayList<>();
    if (form.writes()) {
      for (References.Target target : References.ofStatement(statement).targets()) {
        names.relations().stream()
            .filter(target.table()::matches)
            .flatMap(name -> view.relation(name).stream())
            .forEach(
                table -> found.add(new Write(table.oid(), target.operation(), target.column())));
      }
    }
    return found;
  }

  private MaskedResult maskedResult(Output output, List<Write> own) {
    MaskedColumns masked = view.masks();
    if (masked.isEmpty()) {
      return MaskedResult.NONE;
    }
    // A view's expressions and a simple function's body run as part of the statement itself.
    boolean inOwnErrors =
        names.called().stream().anyMatch(masked::mayRead)
            || names.relations().stream()
                .flatMap(name -> view.relation(name).stream())
                .anyMatch(relation -> relation.isView() && masked.isUnder(relation));
    Stream<Write> byFunctions =
        names.called().stream().flatMap(each -> view.catalog().reach(each).writes().stream());
    return new MaskedResult(
        output,
        inOwnErrors,
        inOwnErrors || Stream.concat(own.stream(), byFunctions).anyMatch(masked::isSeenBy));
  }

  /** Refuses a write or a call that could reach outside before it is approved. */
  private boolean reachesOutside(List<Write> own) {
    OutsideEffects outside = view.outsideEffects();
    boolean allowed = false;
    for (Write write : own) {
      allowed |= outside.check(write);
    }
    for (Routine routine : names.called()) {
      allowed |= outside.check(routine);
    }
    return allowed;
  }

  /** The sequence, if this is a call of nextval or currval that the statement may make. */
  Optional<QualifiedName> sequence(Node call) {
    return mayUseSequences ? new SequenceCalls(view, text, names).sequence(call) : Optional.empty();
  }

  /** Bounds the work of resolving, which grows with tables times references. */
  void countSource() {
    if (++sources > MAX_SOURCES) {
      throw Refusals.tooComplex(
          "The statement has more than " + MAX_SOURCES + " tables and subqueries");
    }
  }
}
