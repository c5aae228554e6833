package dev.countersign.reviewer.diff;

import dev.countersign.guard.Catalog;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.TableShape.Kind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What the catalog says of a table's columns today.
 *
 * @param identifiers those of its primary and foreign keys, which are names and not amounts
 */
public record Columns(Map<String, Kind> kinds, Set<String> identifiers) {
  public static Columns of(Catalog catalog, QualifiedName table) {
    Map<String, Kind> kinds = new HashMap<>();
    Set<String> identifiers = new HashSet<>();
    catalog
        .relation(table)
        .ifPresent(
            relation -> {
              relation.shape().columns().forEach(column -> kinds.put(column.name(), column.kind()));
              identifiers.addAll(relation.shape().key());
              relation.foreignKeys().forEach(key -> identifiers.addAll(key.columns()));
            });
    return new Columns(kinds, identifiers);
  }

  Kind kind(String column) {
    return kinds.getOrDefault(column, Kind.OTHER);
  }

  boolean isAmount(String column) {
    return kind(column).isNumber() && !identifiers.contains(column) && !column.endsWith("_id");
  }
}
