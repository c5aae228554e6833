package dev.countersign.guard.syntax;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The name that PostgreSQL gives a column that has no AS. */
public final class ColumnLabels {
  /** A cast or a CASE names its column only if nothing inside it gives a firm name. */
  private record Label(String name, boolean firm) {
    static final Label NONE = new Label("?column?", false);

    Label or(String fallback) {
      return firm ? this : new Label(fallback, false);
    }
  }

  private static final Map<String, String> KEYWORDS =
      Map.ofEntries(
          Map.entry("A_ArrayExpr", "array"),
          Map.entry("RowExpr", "row"),
          Map.entry("CoalesceExpr", "coalesce"),
          Map.entry("GroupingFunc", "grouping"),
          Map.entry("MergeSupportFunc", "merge_action"),
          Map.entry("XmlSerialize", "xmlserialize"),
          Map.entry("JsonParseExpr", "json"),
          Map.entry("JsonScalarExpr", "json_scalar"),
          Map.entry("JsonSerializeExpr", "json_serialize"),
          Map.entry("JsonObjectConstructor", "json_object"),
          Map.entry("JsonArrayConstructor", "json_array"),
          Map.entry("JsonArrayQueryConstructor", "json_array"),
          Map.entry("JsonObjectAgg", "json_objectagg"),
          Map.entry("JsonArrayAgg", "json_arrayagg"));

  private ColumnLabels() {}

  public static String of(Node expression) {
    return label(expression).name();
  }

  private static Label label(Node node) {
    return switch (node.type()) {
      case "ColumnRef" -> lastName(node.names("fields")).orElse(Label.NONE);
      case "A_Indirection" ->
          lastName(node.names("indirection")).orElseGet(() -> label(node.get("arg")));
      case "FuncCall" -> lastName(node.names("funcname")).orElse(Label.NONE);
      case "A_Expr" ->
          node.text("kind").equals("AEXPR_NULLIF") ? new Label("nullif", true) : Label.NONE;
      case "TypeCast" ->
          label(node.get("arg"))
              .or(lastName(node.get("typeName").names("names")).orElse(Label.NONE).name());
      case "CollateClause" -> label(node.get("arg"));
      case "CaseExpr" -> label(node.get("defresult")).or("case");
      case "SubLink" -> subquery(node);
      case "MinMaxExpr", "SQLValueFunction", "XmlExpr", "JsonFuncExpr" ->
          node.text("op").equals("IS_DOCUMENT")
              ? Label.NONE
              : new Label(
                  node.text("op").replaceAll("^(IS|SVFOP)_|_(N|OP)$", "").toLowerCase(Locale.ROOT),
                  true);
      default ->
          Optional.ofNullable(KEYWORDS.get(node.type()))
              .map(name -> new Label(name, true))
              .orElse(Label.NONE);
    };
  }

  private static Label subquery(Node link) {
    return switch (link.text("subLinkType")) {
      case "EXISTS_SUBLINK" -> new Label("exists", true);
      case "ARRAY_SUBLINK" -> new Label("array", true);
      case "EXPR_SUBLINK" -> {
        Node select = link.get("subselect");
        while (select.has("larg")) {
          select = select.get("larg");
        }
        yield new Label(
            select.list("targetList").stream()
                .findFirst()
                .map(first -> first.has("name") ? first.text("name") : of(first.get("val")))
                .orElse("column1"),
            true);
      }
      default -> Label.NONE;
    };
  }

  private static Optional<Label> lastName(List<String> parts) {
    return parts.stream()
        .filter(part -> !part.isEmpty())
        .reduce((a, b) -> b)
        .map(name -> new Label(name, true));
  }
}
