package dev.countersign.admin.tenancy;

import dev.countersign.model.Sql;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.sandbox.tenancy.KeyType;
import dev.countersign.sandbox.tenancy.TenantTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table's restrictive policies. They are for every role, so that they also hold a
 * function that runs as the table's owner, and a new agent needs no new policy.
 */
final class WallPolicies {
  static final List<String> NAMES =
      List.of(
          "countersign_wall",
          "countersign_wall_select",
          "countersign_wall_insert",
          "countersign_wall_update",
          "countersign_wall_delete");

  /** SQL for a session's keys, and for whether it may cross workspaces. */
  private record Keys(String tenant, String workspace, String readable, @Nullable String bypass) {}

  private static final Keys AGENT =
      new Keys(
          "countersign.agent_tenant()",
          "countersign.agent_workspace()",
          "countersign.agent_read_workspaces()",
          "countersign.agent_all_workspaces()");

  private final TenantTable wall;
  private final Tenancy tenancy;
  private final List<String> looseColumns;

  WallPolicies(TenantTable wall, Tenancy tenancy, List<String> looseColumns) {
    this.looseColumns = looseColumns;
    this.wall = wall;
    this.tenancy = tenancy;
  }

  /** With no WITH CHECK of its own, a policy holds the row written to its USING. */
  List<String> statements() {
    if (wall.workspaceColumn() == null) {
      return List.of(create("", "ALL USING", false));
    }
    return List.of(
        create("_select", "SELECT USING", false),
        create("_insert", "INSERT WITH CHECK", true),
        create("_update", "UPDATE USING", true),
        create("_delete", "DELETE USING", true));
  }

  private String create(String suffix, String clause, boolean writing) {
    String others =
        switch (tenancy.scope()) {
          case AGENTS -> "true";
          case EVERYONE -> inside(application(), writing);
        };
    return """
        CREATE POLICY countersign_wall%s ON %s AS RESTRICTIVE FOR %s (
          CASE WHEN countersign.in_sandbox()
            THEN %s
            ELSE %s
          END)"""
        .formatted(suffix, wall.table().name(), clause, inside(AGENT, writing), others);
  }

  private String inside(Keys keys, boolean writing) {
    String tenant = typeOf(wall.tenantColumn()).equalTo(wall.tenantColumn(), keys.tenant());
    String column = wall.workspaceColumn();
    if (column == null) {
      return tenant;
    }
    KeyType type = typeOf(column);
    return tenant
        + "\n      AND ("
        + (writing ? type.equalTo(column, keys.workspace()) : type.among(column, keys.readable()))
        + (keys.bypass() == null ? "" : " OR (SELECT " + keys.bypass() + ")")
        + ")";
  }

  private KeyType typeOf(String column) {
    return looseColumns.contains(column)
        ? KeyType.COLLATED_TEXT
        : wall.table().shape().column(column).map(KeyType::of).orElse(KeyType.TEXT);
  }

  private Keys application() {
    Tenancy.Bypass bypass = tenancy.bypass();
    String crossing = null;
    if (bypass.role() != null) {
      crossing = "pg_has_role(" + Sql.literal(bypass.role()) + ", 'USAGE')";
    } else if (bypass.setting()) {
      crossing = "lower(" + setting("all_workspaces") + ") IN ('on', 'true', 'yes', '1')";
    }
    String workspace = setting("workspace_id");
    return new Keys(
        setting("tenant_id"),
        workspace,
        "countersign.readable_workspaces(" + workspace + ", " + setting("read_workspaces") + ")",
        crossing);
  }

  /** A setting that was set and then reset reads as empty. */
  private String setting(String name) {
    return "nullif(current_setting("
        + Sql.literal(tenancy.namespace() + "." + name)
        + ", true), '')";
  }
}
