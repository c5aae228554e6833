package dev.countersign.admin.tenancy;

import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.sandbox.tenancy.TenantTable;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds why walls cannot be built, or could not be without breaking the application. */
final class WallPreconditions {
  private WallPreconditions() {}

  /** A sentence for each, with its remedy. */
  static List<String> find(
      Connection connection, Tenancy tenancy, Catalog catalog, Map<Long, RowSecurity> states)
      throws SQLException {
    List<String> found = new ArrayList<>();
    for (Tenancy.Table listed : tenancy.tables()) {
      catalog
          .relation(listed.name())
          .ifPresentOrElse(
              table -> found.addAll(ofListed(listed, table)),
              () ->
                  found.add(
                      listed.name() + " does not exist. Correct its name in tenancy.tables."));
    }
    Set<Long> seen = new HashSet<>();
    for (TenantTable wall : TenantTable.all(tenancy, catalog)) {
      RowSecurity state = states.get(wall.table().oid());
      if (!seen.add(wall.table().oid())) {
        found.add(
            wall.table().name()
                + " falls under two entries of tenancy.tables that name different columns. Make them agree.");
      } else if (state != null) {
        found.addAll(ofPolicies(wall.table(), state));
      }
    }
    String role = tenancy.bypass().role();
    if (role != null
        && Jdbc.first(connection, "SELECT 1 FROM pg_roles WHERE rolname = ?", row -> 1, role)
            .isEmpty()) {
      found.add(
          "The bypass role "
              + Sql.identifier(role)
              + " does not exist. Create it, or correct tenancy.bypass.role.");
    }
    return found;
  }

  private static List<String> ofListed(Tenancy.Table listed, Relation table) {
    if (table.kind() != 'r' && table.kind() != 'p') {
      return List.of(
          table.name()
              + " is a view or a foreign table, and cannot have row-level security. List the tables that hold its rows.");
    }
    if (!table.root().equals(table.name())) {
      return List.of(
          table.name()
              + " is a partition. List "
              + table.root()
              + ", which covers all of its partitions.");
    }
    return Stream.concat(
            Stream.of(listed.tenantColumn()), Stream.ofNullable(listed.workspaceColumn()))
        .filter(column -> table.shape().column(column).isEmpty())
        .map(
            column ->
                table.name()
                    + " has no stored column "
                    + Sql.identifier(column)
                    + ". Correct its name in tenancy.tables.")
        .toList();
  }

  private static List<String> ofPolicies(Relation table, RowSecurity state) {
    List<String> found = new ArrayList<>();
    if (!state.enabled() && state.ours().isEmpty() && !state.restrictive().isEmpty()) {
      found.add(
          table.name()
              + " has its row security off, and the walls would put your restrictive policy "
              + Sql.identifier(state.restrictive().get(0))
              + " in force. Drop that policy, or first: ALTER TABLE "
              + table.name()
              + " ENABLE ROW LEVEL SECURITY;");
    }
    return found;
  }
}
