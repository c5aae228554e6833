package dev.countersign.guard.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.guard.syntax.Node;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows one column of a view back through its stored query, to see if a masked value is in it.
 */
final class ViewLineage {
  /** The oids of {@code count(*)} and {@code count(x)}, and the number of an EXISTS subquery. */
  private static final Set<String> COUNTS = Set.of("2147", "2803");

  private static final int EXISTS = 0;

  /** In place of a column's number: the whole row. */
  private static final int ALL = 0;

  /** A query, and those around it. */
  private record Level(Node query, @Nullable Level outer) {
    Level up(int levels) {
      return levels == 0 ? this : Objects.requireNonNull(outer).up(levels - 1);
    }
  }

  private final Catalog catalog;
  private final MaskedColumns masks;

  /** The columns already followed in each query, which a recursive one would lead back to. */
  private final Map<JsonNode, Set<Integer>> followed = new IdentityHashMap<>();

  private ViewLineage(Catalog catalog, MaskedColumns masks) {
    this.catalog = catalog;
    this.masks = masks;
  }

  static boolean isMasked(Node query, int column, Catalog catalog, MaskedColumns masks) {
    return new ViewLineage(catalog, masks).inOutput(new Level(query, null), column);
  }

  private boolean inOutput(Level level, int column) {
    Node query = level.query();
    if (!followed.computeIfAbsent(query.body(), any -> new HashSet<>()).add(column)) {
      return false;
    }
    if (query.has("setOperations")) {
      return query.list("rtable").stream()
          .filter(arm -> arm.has("subquery"))
          .anyMatch(arm -> inOutput(new Level(arm.get("subquery"), level), column));
    }
    List<Node> targets =
        query.list("targetList").stream()
            .filter(target -> target.text("resjunk").equals("false"))
            .toList();
    return inItem(targets, column, level);
  }

  /** A column past the list's end, as SEARCH and CYCLE add, may hold any of the others. */
  private boolean inItem(List<Node> items, int number, Level level) {
    return number >= 1 && number <= items.size()
        ? inExpression(items.get(number - 1), level)
        : items.stream().anyMatch(item -> inExpression(item, level));
  }

  private boolean inExpression(Node node, Level level) {
    if (node.is("VAR")) {
      Level owner = level.up(node.number("varlevelsup"));
      Node source = owner.query().list("rtable").get(node.number("varno") - 1);
      return inSource(source, node.number("varattno"), owner);
    }
    if (node.is("QUERY")) {
      return inOutput(new Level(node, level), ALL);
    }
    if (node.is("NULLTEST")
        || (node.is("SUBLINK") && node.number("subLinkType") == EXISTS)
        || COUNTS.contains(node.text("aggfnoid"))) {
      return false;
    }
    List<Long> called =
        Stream.of("funcid", "opfuncid", "aggfnoid")
            .filter(node::has)
            .map(field -> Long.valueOf(node.text(field)))
            .toList();
    return catalog.routines(called).stream().anyMatch(masks::mayReturn)
        || node.children().stream().anyMatch(child -> inExpression(child, level));
  }

  private boolean inSource(Node source, int column, Level level) {
    if (source.has("subquery")) {
      return inOutput(new Level(source.get("subquery"), level), column);
    }
    if (source.has("ctename")) {
      Level owner = level.up(source.number("ctelevelsup"));
      return owner.query().list("cteList").stream()
          .filter(cte -> cte.text("ctename").equals(source.text("ctename")))
          .anyMatch(cte -> inOutput(new Level(cte.get("ctequery"), owner), column));
    }
    for (String field : List.of("joinaliasvars", "groupexprs")) {
      if (source.has(field)) {
        return inItem(source.list(field), column, level);
      }
    }
    if (!source.has("relid")) {
      // A function or a VALUES list.
      return inExpression(source, level);
    }
    return catalog.relation(Long.parseLong(source.text("relid"))).stream()
        .anyMatch(
            table ->
                table.attributes().stream()
                    .filter(each -> column == ALL || each.number() == column)
                    .anyMatch(each -> masks.of(table).contains(each.name())));
  }
}
