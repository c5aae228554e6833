package dev.countersign.guard.catalog;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.policy.Tenancy;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the tables that have the tenant column and are in neither {@code tenancy.tables} nor {@code
 * tenancy.shared}, as after a migration. No wall holds them, so no agent may reach them.
 */
public final class UnlistedTables {
  /** An unlisted table, with the column that names a tenant in it. */
  public record Unlisted(Relation table, String tenantColumn) {}

  private final Catalog catalog;
  private final Tenancy tenancy;
  private final Set<String> tenantColumnNames = new HashSet<>();

  private UnlistedTables(Catalog catalog, Tenancy tenancy) {
    this.catalog = catalog;
    this.tenancy = tenancy;
    tenancy.tables().forEach(table -> tenantColumnNames.add(table.tenantColumn()));
    // The table of tenants is walled on its own key. Other tables' ids are not tenants.
    tenantColumnNames.remove("id");
  }

  /** Partitions and children follow their parent, so they are unlisted when it is. */
  public static List<Unlisted> find(Catalog catalog, Tenancy tenancy) {
    if (tenancy.tables().isEmpty()) {
      return List.of();
    }
    UnlistedTables search = new UnlistedTables(catalog, tenancy);
    return catalog.relations().stream()
        .filter(relation -> relation.kind() != 'v' && !search.isListed(relation))
        .flatMap(table -> search.tenantColumn(table).map(c -> new Unlisted(table, c)).stream())
        .toList();
  }

  /** The refusal of a statement that reaches one. {@code what} names only what the agent sees. */
  public static Problem problem(String what) {
    return Problem.of(
        Reason.POLICY_STALE,
        "The statement reaches "
            + what
            + ", which has the tenant column but is in neither tenancy.tables nor tenancy.shared",
        "Ask the operator to list it. `countersign doctor` names the table and gives the setting.");
  }

  /** A materialized view follows the tables that it copies. */
  private boolean isListed(Relation relation) {
    return (relation.isView() ? catalog.reach(relation) : List.of(relation))
        .stream()
            .flatMap(table -> catalog.ancestry(table).stream())
            .map(Relation::name)
            .anyMatch(name -> tenancy.table(name).isPresent() || tenancy.shared().contains(name));
  }

  /** A column that is named like a listed table's tenant column, or that refers to one. */
  private Optional<String> tenantColumn(Relation table) {
    return Stream.concat(
            table.attributes().stream()
                .map(Relation.Attribute::name)
                .filter(tenantColumnNames::contains),
            table.foreignKeys().stream().flatMap(this::referringToTenant))
        .findFirst();
  }

  private Stream<String> referringToTenant(Relation.ForeignKey key) {
    return catalog.relation(key.target()).flatMap(target -> tenancy.table(target.name())).stream()
        .map(target -> key.targetColumns().indexOf(target.tenantColumn()))
        .filter(position -> position >= 0)
        .map(key.columns()::get);
  }
}
