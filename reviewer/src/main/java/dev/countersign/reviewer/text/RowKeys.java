package dev.countersign.reviewer.text;

import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.Sql;
import dev.countersign.platform.http.Bodies;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns a table and a key, as a person types them, into what the records hold. */
public final class RowKeys {
  private RowKeys() {}

  /** The table that was meant: for a partition its root, and with a schema even a dropped one. */
  public static QualifiedName table(String typed, Catalog catalog) {
    List<String> parts;
    try {
      parts = QualifiedName.split(typed.strip());
    } catch (IllegalArgumentException e) {
      parts = List.of(typed);
    }
    if (parts.size() == 2) {
      QualifiedName name = new QualifiedName(parts.get(0), parts.get(1));
      return catalog.relation(name).map(Relation::root).orElse(name);
    }
    String bare = parts.size() == 1 ? parts.get(0) : typed;
    List<QualifiedName> found =
        catalog.relations().stream()
            .filter(each -> each.name().name().equals(bare) || each.name().name().equals(typed))
            .map(Relation::root)
            .distinct()
            .toList();
    if (found.isEmpty()) {
      throw new Refusal(
          Reason.NOT_FOUND,
          "There is no table of that name.",
          "Write it as SQL would, such as public.\"Price List\". A table that has been dropped needs its schema.");
    }
    if (found.size() > 1) {
      throw Bodies.invalid(
          "More than one schema has a table of that name.", "Choose one of " + found + ".");
    }
    return found.get(0);
  }

  /** The primary key's columns. Throws for a relation that has none. */
  public static List<String> columns(Relation table) {
    if (table.shape().key().isEmpty()) {
      throw Bodies.invalid(
          table.name()
              + (table.isView() ? " is a view" : " has no primary key")
              + ", so its rows cannot be named.",
          table.isView()
              ? "Name the table that holds the row."
              : "List the proposals that changed the table: GET /v1/proposals?table="
                  + table.name());
    }
    return table.shape().key();
  }

  /** The typed values, under the key's own column names. */
  public static Row key(Map<String, String> typed, Relation table) {
    List<String> columns = columns(table);
    Map<String, @Nullable String> key = new LinkedHashMap<>();
    typed.forEach((name, value) -> key.put(column(name, columns), value));
    if (typed.size() != columns.size() || !key.keySet().containsAll(columns)) {
      throw Bodies.invalid(
          "The primary key of "
              + table.name()
              + " is "
              + columns.stream().map(Sql::identifier).collect(Collectors.joining(", "))
              + ".",
          "Give a value for each of those columns, and for no other.");
    }
    return Row.of(key).project(columns);
  }

  private static String column(String typed, List<String> columns) {
    return columns.contains(typed)
        ? typed
        : columns.stream()
            .filter(
                each ->
                    Sql.identifier(each).equals(typed)
                        || each.equals(typed.toLowerCase(Locale.ROOT)))
            .findFirst()
            .orElse(typed);
  }
}
