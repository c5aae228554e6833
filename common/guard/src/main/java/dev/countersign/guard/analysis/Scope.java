package dev.countersign.guard.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a name can mean at one place in a statement: this query's names, then the outer ones'. */
record Scope(@Nullable Scope outer, Namespace names, Map<String, Cte> ctes) {
  static final Scope EMPTY = new Scope(null, Namespace.EMPTY, Map.of());

  /** A WITH query. Under RECURSIVE, one may be used before it is reached, so it is lazy. */
  interface Cte {
    Source as(String name);
  }

  Scope with(Namespace inner) {
    return new Scope(this, inner, Map.of());
  }

  /** From the innermost query outwards. */
  List<Namespace> levels() {
    List<Namespace> levels = new ArrayList<>();
    for (Scope scope = this; scope != null; scope = scope.outer) {
      levels.add(scope.names);
    }
    return levels;
  }

  Optional<Cte> cte(String name) {
    for (Scope scope = this; scope != null; scope = scope.outer) {
      Cte cte = scope.ctes.get(name);
      if (cte != null) {
        return Optional.of(cte);
      }
    }
    return Optional.empty();
  }

  Optional<Source> table(String name) {
    return levels().stream()
        .flatMap(level -> level.tables().stream())
        .filter(table -> table.name.equals(name))
        .findFirst();
  }
}
