package dev.countersign.guard.analysis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.guard.syntax.Additions;
import dev.countersign.guard.syntax.ColumnLabels;
import dev.countersign.guard.syntax.Lexer;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Place;
import dev.countersign.guard.syntax.SqlText;
import dev.countersign.guard.syntax.Token;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds to a checked statement what lets one approval cover it: wrappers that draw its random values
 * once, and tests that narrow it to some rows.
 */
public final class StatementRewriter {
  private static final String[] AFTER_A_SELECTED_VALUE = {
    ",",
    "from",
    "where",
    "group",
    "having",
    "window",
    "order",
    "limit",
    "offset",
    "fetch",
    "for",
    "union",
    "intersect",
    "except",
    "on",
    "returning"
  };

  /** A write's target that can be narrowed, and how the statement names its key's columns. */
  private record Target(QualifiedName table, List<String> key, List<String> columns) {}

  private final AgentView view;
  private final Node root;
  private final SqlText text;
  private final Additions additions;
  private final Resolver resolver;

  private StatementRewriter(CheckedStatement checked, AgentView view) {
    this.view = view;
    List<Token> tokens = Lexer.tokens(checked.text());
    root = view.catalog().parser().parse(checked.text()).get(0);
    text = new SqlText(checked.text(), tokens);
    additions = new Additions(checked.text(), tokens);
    resolver = new Resolver(view, text, true);
    resolver.queries.statement(root, Scope.EMPTY, Output.IGNORED);
  }

  /**
   * The statement with its additions; the same text if it needs none.
   *
   * @param drawAs the statement's number in its proposal; null to leave its random calls as they
   *     are
   */
  public static CheckedStatement rewrite(
      CheckedStatement checked, AgentView view, @Nullable Integer drawAs, List<KeyFilter> filters) {
    if (filters.isEmpty() && (drawAs == null || !checked.draws())) {
      return checked;
    }
    StatementRewriter rewriter = new StatementRewriter(checked, view);
    if (drawAs != null) {
      rewriter.drawOnce(drawAs);
    }
    rewriter.writes().forEach(write -> rewriter.narrow(write, filters));
    return checked.withText(rewriter.additions.applyTo(rewriter.root, view.catalog().parser()));
  }

  private void drawOnce(int number) {
    Set<JsonNode> named = Collections.newSetFromMap(new IdentityHashMap<>());
    List<DrawSites.Site> sites = resolver.draws.in(root, resolver.names.relations());
    for (int i = 0; i < sites.size(); i++) {
      Place call = sites.get(i).call();
      int first = text.indexOf(call.node());
      int open = call.node().is("FuncCall") ? additions.endOf(first, "(") + 1 : first + 1;
      int last = additions.is(open, "(") ? additions.endOf(open + 1) + 1 : first;
      additions.wrap(first, last, opening(sites.get(i), number + "." + i), ")");
    }
    for (DrawSites.Site site : sites) {
      unnamedColumn(site.call())
          .filter(column -> named.add(column.body()))
          .ifPresent(
              column ->
                  additions.after(
                      additions.endOf(text.indexOf(column), AFTER_A_SELECTED_VALUE),
                      " AS " + Sql.identifier(ColumnLabels.of(column.get("val")))));
    }
  }

  private String opening(DrawSites.Site site, String name) {
    Node call = site.call().node();
    String sequence = Sql.literal("nextval " + site.sequence());
    return switch (site.kind()) {
      case CURRENT_IN_SEQUENCE -> "countersign.follow_draw(" + sequence + ", ";
      case NEXT_IN_SEQUENCE -> drawn(sequence, false);
      case CLOCK -> drawn(Sql.literal(ColumnLabels.of(call) + call.text("typmod")), true);
      // A value that is kept under its row's key finds that row again, in whatever order rows come.
      case EACH_TIME ->
          updatedRow(site.call())
              .map(row -> "countersign.row_text(ROW(" + String.join(", ", row.columns()) + "))")
              .map(key -> drawn(Sql.literal(name) + " || " + key, true))
              .orElseGet(() -> drawn(Sql.literal(name), false));
    };
  }

  private static String drawn(String site, boolean once) {
    return "countersign.drawn(" + site + ", " + once + ", ";
  }

  /** The target of the UPDATE in whose SET list the call stands, outside any subquery. */
  private Optional<Target> updatedRow(Place call) {
    return call.outwards()
        .filter(
            place ->
                place.field().equals("subselect")
                    || place.parent() == null
                    || place.up().node().type().endsWith("Stmt"))
        .findFirst()
        .filter(place -> place.field().equals("targetList") && place.up().node().is("UpdateStmt"))
        .flatMap(place -> target(place.up().node()));
  }

  /** The selected value that takes its name from the call, and would take the wrapper's. */
  private static Optional<Node> unnamedColumn(Place call) {
    return call.outwards()
        .map(Place::node)
        .filter(node -> node.is("ResTarget"))
        .findFirst()
        .filter(column -> !column.has("name"))
        .filter(column -> ColumnLabels.of(column.get("val")).equals(ColumnLabels.of(call.node())));
  }

  private void narrow(Node write, List<KeyFilter> filters) {
    Target target = target(write).orElse(null);
    List<String> tests = new ArrayList<>();
    for (KeyFilter filter : filters) {
      if (target != null && target.table().equals(filter.table())) {
        tests.add(filter.condition(target.key(), target.columns()));
      }
    }
    if (!tests.isEmpty()) {
      addTest(write, String.join(" AND ", tests));
    }
  }

  /** Adds the test to each part of a write that updates or deletes. */
  private void addTest(Node write, String test) {
    int start = text.indexOf(write.get("relation"));
    start -= text.is(start - 1, "(") ? 1 : 0;
    if (write.is("MergeStmt")) {
      int when = additions.endOf(start, "when") + 1;
      for (Node clause : write.list("mergeWhenClauses")) {
        if (!clause.text("matchKind").equals("MERGE_WHEN_NOT_MATCHED_BY_TARGET")) {
          addCondition(when, "and", "then", test);
        }
        when = additions.endOf(when + 1, "when") + 1;
      }
    } else if (!write.is("InsertStmt")) {
      addCondition(start, "where", "returning", test);
    } else if (write.get("onConflictClause").has("targetList")) {
      int action = additions.endOf(text.indexOf(write.get("onConflictClause")), "do") + 1;
      addCondition(action, "where", "returning", test);
    }
  }

  /** Joins the test to the condition that {@code keyword} opens, or adds it as that condition. */
  private void addCondition(int start, String keyword, String following, String test) {
    int last = additions.endOf(start, keyword, following);
    if (additions.is(last + 1, keyword)) {
      additions.wrap(last + 2, additions.endOf(last + 2, following), test + " AND (", ")");
    } else {
      additions.after(last, " " + keyword + " " + test);
    }
  }

  /** PostgreSQL allows a write only as the statement itself, or in its own WITH clause. */
  private List<Node> writes() {
    return Stream.concat(
            root.get("withClause").list("ctes").stream().map(cte -> cte.get("ctequery")),
            Stream.of(root))
        .filter(statement -> statement.has("relation"))
        .toList();
  }

  /**
   * Empty unless one table holds the target's rows, and the role can read its key under that name.
   */
  private Optional<Target> target(Node write) {
    Node name = write.get("relation");
    Relation named = resolver.names.relation(name, Scope.EMPTY);
    List<QualifiedName> tables =
        view.catalog().reach(named).stream()
            .filter(each -> !each.isView())
            .map(Relation::root)
            .distinct()
            .toList();
    List<String> key =
        tables.size() == 1
            ? view.catalog().relation(tables.get(0)).orElseThrow().shape().key()
            : List.of();
    if (key.isEmpty()
        || !key.stream()
            .allMatch(
                column ->
                    named.shape().column(column).isPresent() && view.grant(named).reads(column))) {
      return Optional.empty();
    }
    String alias =
        Sql.identifier(
            name.has("alias") ? name.get("alias").text("aliasname") : name.text("relname"));
    return Optional.of(
        new Target(
            tables.get(0),
            key,
            key.stream().map(column -> alias + "." + Sql.identifier(column)).toList()));
  }
}
