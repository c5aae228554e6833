package dev.countersign.sandbox.tenancy;

import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.policy.Tenancy;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One table that must be walled: a listed one, or a partition or child of one. */
public record TenantTable(Relation table, String tenantColumn, @Nullable String workspaceColumn) {

  /** Every listed table that exists, each followed by its partitions and children. */
  public static List<TenantTable> all(Tenancy tenancy, Catalog catalog) {
    return tenancy.tables().stream()
        .flatMap(
            listed ->
                catalog.relation(listed.name()).stream()
                    .flatMap(table -> catalog.family(table).stream())
                    .map(table -> of(table, listed)))
        .distinct()
        .toList();
  }

  /** One for each entry of tenancy.tables that covers this table: its own, or an ancestor's. */
  public static List<TenantTable> around(Relation table, Tenancy tenancy, Catalog catalog) {
    return catalog.ancestry(table).stream()
        .map(ancestor -> tenancy.table(ancestor.name()))
        .flatMap(Optional::stream)
        .map(listed -> of(table, listed))
        .toList();
  }

  private static TenantTable of(Relation table, Tenancy.Table listed) {
    return new TenantTable(table, listed.tenantColumn(), listed.workspaceColumn());
  }

  /**
   * A foreign partition can have no policy. It is walled when read through its parent, and refused
   * by name.
   */
  public boolean takesPolicies() {
    return table.kind() == 'r' || table.kind() == 'p';
  }
}
