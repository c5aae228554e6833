package dev.countersign.admin.policy;

import dev.countersign.guard.catalog.Catalog;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.TableShape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes an effect that rules can judge out of recorded rows and today's catalog. */
final class RecordedEffects {
  private RecordedEffects() {}

  /** A table that has since been dropped has no columns, so no condition on it can be evaluated. */
  static Effect of(Catalog catalog, List<Change> changes) {
    Map<QualifiedName, TableShape> shapes = new HashMap<>();
    changes.forEach(
        change ->
            shapes.computeIfAbsent(change.table(), table -> catalog.columnRoles(table).shape()));
    return new Effect(changes, shapes);
  }
}
