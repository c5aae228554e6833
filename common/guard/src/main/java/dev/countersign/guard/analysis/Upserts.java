package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Refusals;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.policy.Tenancy;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * PostgreSQL tests the WHERE of ON CONFLICT DO UPDATE on the row in the way before it applies row
 * security to that row, so an error or the outcome would tell its values. The new row has passed
 * the walls by then: a row that shares its tenant and workspace is inside them too. The index must
 * compare those columns exactly, for in {@code citext} the tenant Acme would meet acme.
 */
final class Upserts {
  private Upserts() {}

  /** Why this ON CONFLICT clause could read a row outside the walls, if it could. */
  static Optional<Problem> obstacle(Node conflict, Relation target, AgentView view) {
    if (!conflict.has("whereClause")) {
      return Optional.empty();
    }
    List<String> key = key(conflict.get("infer"), target);
    for (Relation table : view.catalog().reach(target)) {
      for (Tenancy.Table wall : view.walls(table)) {
        List<String> needed = view.wallColumns(wall);
        if (!(target.isView() ? holdsThroughView(key, table, needed) : holds(key, table, needed))) {
          return Optional.of(problem(target, needed, view));
        }
      }
    }
    return Optional.empty();
  }

  /** The conflict key's plain columns. */
  private static List<String> key(Node infer, Relation target) {
    if (infer.has("conname")) {
      return target.indexes().stream()
          .filter(index -> index.name().equals(infer.text("conname")))
          .flatMap(index -> index.columns().stream())
          .toList();
    }
    return infer.list("indexElems").stream()
        .filter(element -> element.has("name"))
        .map(element -> element.text("name"))
        .distinct()
        .toList();
  }

  /** PostgreSQL uses every unique index that has exactly the key's columns. */
  private static boolean holds(List<String> key, Relation table, List<String> needed) {
    return key.containsAll(needed)
        && table.indexes().stream()
            .filter(index -> index.unique() && Set.copyOf(index.columns()).equals(Set.copyOf(key)))
            .allMatch(index -> index.exactColumns().containsAll(needed));
  }

  /** A view may give any column the tenant column's name, so no other key may fit as well. */
  private static boolean holdsThroughView(List<String> key, Relation table, List<String> needed) {
    return table.indexes().stream()
        .filter(index -> index.unique() && !index.exactColumns().containsAll(needed))
        .allMatch(
            index ->
                key.containsAll(needed)
                    && !index.onExpression()
                    && index.columns().size() != key.size());
  }

  private static Problem problem(Relation target, List<String> needed, AgentView view) {
    String otherKey =
        view.columns(target).containsAll(needed)
            ? ", or name a unique key of the table itself that compares exactly, and includes "
                + Refusals.identifiers(needed)
            : "";
    return Problem.of(
        Reason.FORBIDDEN_STATEMENT,
        "With this conflict key, the WHERE of DO UPDATE could read a row outside your tenant or workspace",
        "Move the condition into SET, as in SET c = CASE WHEN ... THEN excluded.c ELSE t.c END, or use MERGE"
            + otherKey
            + ".");
  }
}
