package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.guard.syntax.Lexer;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.SqlText;
import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.effect.JobShape;
import dev.countersign.model.effect.KeyRange;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.policy.Rules;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** A statement that can run as a job: one UPDATE or DELETE on a table with a primary key. */
public final class JobStatement {
  private static final String HINT =
      "A job is one UPDATE or DELETE on a table with a primary key. Send anything else as a proposal.";

  private final CheckedStatement checked;
  private final AgentView view;
  private final Relation named;
  private final Operation operation;

  /** Throws a {@link Refusal} that says why the statement cannot be a job. */
  public JobStatement(CheckedStatement checked, AgentView view) {
    this.checked = checked;
    this.view = view;
    Node root = view.catalog().parser().parse(checked.text()).get(0);
    if (!root.is("UpdateStmt") && !root.is("DeleteStmt")) {
      throw refusal("The statement is neither an UPDATE nor a DELETE.");
    }
    if (root.get("withClause").list("ctes").stream()
        .anyMatch(cte -> cte.get("ctequery").has("relation"))) {
      throw refusal("The statement has a second write in its WITH clause.");
    }
    if (root.has("returningClause")) {
      throw refusal("The statement has RETURNING, and a job returns no rows.");
    }
    operation = root.is("UpdateStmt") ? Operation.UPDATE : Operation.DELETE;
    named =
        new Resolver(view, new SqlText(checked.text(), Lexer.tokens(checked.text())), true)
            .names.relation(root.get("relation"), Scope.EMPTY);
    if (named.isView() || key().isEmpty()) {
      throw refusal(named.name() + " is not a table with a primary key.");
    }
    // A job records the keys that it has reached, and shows them, where no mask or erasure applies.
    if (!Collections.disjoint(key(), view.personalColumns(named))) {
      throw refusal("The primary key of " + named.name() + " is personal data.");
    }
  }

  /**
   * The job's {@code every_row} is the agent's own text, and is tested on whole rows. Whether it
   * held would tell of any column, so it may read only those whose values the agent may see.
   */
  public void checkCondition(String everyRow) {
    String hint = "In every_row, read only columns whose values you can select, as new.status.";
    Set<String> columns =
        Rules.columnsRead(everyRow)
            .orElseThrow(
                () ->
                    new Refusal(
                        Reason.FORBIDDEN_STATEMENT,
                        "every_row uses old or new without naming a column.",
                        hint));
    for (String column : columns) {
      if (!view.columns(named).contains(column) || !view.grant(named).reads(column)) {
        throw new Refusal(
            Reason.UNDEFINED_COLUMN,
            "every_row reads \"" + column + "\", which is not a column that you can select.",
            hint);
      }
      if (view.masks().of(named).contains(column)) {
        throw new Refusal(
            Reason.MASKED_COLUMN,
            "every_row reads \"" + column + "\", which is masked personal data.",
            hint);
      }
    }
  }

  /** The table as the statement names it, which may be a partition. */
  public QualifiedName table() {
    return named.name();
  }

  public List<String> key() {
    return view.catalog().relation(named.root()).orElseThrow().shape().key();
  }

  /** What the statement's own text says that it changes. */
  public JobShape ownShape() {
    List<String> columns =
        CheckedStatement.authorship(List.of(checked)).assignments().keySet().stream()
            .filter(column -> column.table().equals(named.root()))
            .map(ColumnName::column)
            .sorted()
            .toList();
    return new JobShape(List.of(new JobShape.Write(named.root(), operation, false, columns)));
  }

  /** The statement, narrowed to these keys. */
  public CheckedStatement within(KeyRange keys) {
    CheckedStatement narrowed =
        StatementRewriter.rewrite(
            checked, view, null, List.of(new KeyRangeFilter(named.root(), keys)));
    if (narrowed.text().equals(checked.text())) {
      throw refusal(
          named.name() + " has child tables, or the agent's role cannot read its primary key.");
    }
    return narrowed;
  }

  private static Refusal refusal(String why) {
    return new Refusal(Reason.FORBIDDEN_STATEMENT, why, HINT);
  }
}
