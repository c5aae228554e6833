package dev.countersign.sandbox;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.CrossingKey;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.guard.catalog.UnlistedTables;
import dev.countersign.model.Problem;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a run did to some tables, by their oids, from PostgreSQL's statistics counters. These count
 * the work of functions, triggers and cascades too, and also that of a statement that then failed.
 *
 * @param used the tables that were read or written
 */
public record TableActivity(Set<Long> used, Set<Long> updated, Set<Long> deleted) {
  static final TableActivity NONE = new TableActivity(Set.of(), Set.of(), Set.of());

  /** The tables whose activity tenant isolation needs to know. */
  static Set<Long> tablesToCount(AgentView view, boolean writes) {
    Set<Long> tables = new HashSet<>();
    view.unlistedTables().forEach(table -> tables.add(table.oid()));
    for (CrossingKey key : writes ? view.crossingKeys() : List.<CrossingKey>of()) {
      tables.addAll(key.parents());
      tables.addAll(key.children());
    }
    return tables;
  }

  /** The refusal, if the run reached an unlisted table that has the tenant column. */
  Optional<Problem> unlistedTable(AgentView view) {
    return view.unlistedTables().stream()
        .filter(table -> used.contains(table.oid()))
        .findFirst()
        .map(Relation::name)
        .map(name -> UnlistedTables.problem(EffectValidator.describe(name, view)));
  }

  /** Whether a foreign key's action may have reached a row of another tenant or workspace. */
  boolean crossedTenants(AgentView view) {
    return view.crossingKeys().stream()
        .anyMatch(
            key ->
                key.children().stream().anyMatch(used::contains)
                    && key.parents().stream()
                        .anyMatch(
                            parent ->
                                deleted.contains(parent)
                                    || (key.actsOnUpdate() && updated.contains(parent))));
  }
}
