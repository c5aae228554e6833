package dev.countersign.reviewer.text;

import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.TableShape;
import dev.countersign.platform.http.Bodies;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns a table and a key, as a person types them, into what the records hold. */
public final class RowKeys {
  private RowKeys() {}

  /** A partition stands for its root. A full name need not exist any more. */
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

  /** The key as PostgreSQL writes it: 007 as 7, true as t, a time in UTC. */
  public static Row canonical(Connection transaction, Row key, TableShape table)
      throws SQLException {
    Jdbc.script(transaction, "SET LOCAL TimeZone = 'UTC'");
    Map<String, @Nullable String> values = key.toMap();
    for (String name : key.columns()) {
      TableShape.Column column = table.column(name).orElseThrow();
      Optional<String> type = builtInType(column, Objects.requireNonNull(key.get(name)));
      try {
        if (type.isPresent()) {
          values.put(
              name,
              Jdbc.first(
                      transaction,
                      "SELECT format('%s', ?::text::" + type.get() + ")",
                      row -> row.getString(1),
                      key.get(name))
                  .orElseThrow());
        }
      } catch (SQLException e) {
        if (!String.valueOf(e.getSQLState()).startsWith("22")) {
          throw e;
        }
        throw Bodies.invalid(
            "The value for " + Sql.identifier(name) + " is not a valid " + column.type() + ".",
            "Write it as you would inside quotes in SQL.");
      }
    }
    return Row.of(values);
  }

  /** A user's type is never cast to, since that would run its code under the reviewer's login. */
  private static Optional<String> builtInType(TableShape.Column column, String value) {
    String type = column.type();
    Optional<String> own = Optional.of(type).filter(any -> !type.contains("."));
    return switch (column.kind()) {
      case INTEGER -> Optional.of("bigint");
      case UUID -> Optional.of("uuid");
      case BOOLEAN -> Optional.of("boolean");
      // char(n) is padded, but a cast would also cut a longer value down to another row's key.
      case TEXT ->
          own.filter(
              any ->
                  type.matches("character\\(\\d+\\)")
                      && value.length() < Integer.parseInt(type.replaceAll("\\D", "")));
      case DECIMAL, TIME, JSON, OTHER -> own;
    };
  }
}
