package dev.countersign.platform.settings;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Setting;
import dev.countersign.model.policy.Tenancy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The section {@code tenancy} as the file writes it. {@link Tenancy} is its recorded form. */
public record TenancySettings(
    @Setting(
            value = "app",
            pattern = "[a-z_][a-z0-9_]{0,62}",
            form = "lower-case letters, digits and underscores")
        String namespace,
    @Setting("agents") Tenancy.Reach scope,
    Bypass bypass,
    Map<String, Table> tables,
    Set<QualifiedName> shared) {

  public TenancySettings {
    for (Tenancy.Table table : named(tables)) {
      if (shared.contains(table.name())) {
        throw new InvalidSetting(
            "shared", table.name() + " is in tenancy.tables too. Keep it in one of the two");
      }
    }
  }

  /** See {@link Tenancy.Bypass}. */
  public record Bypass(
      @Setting(identifier = true) @Nullable String role, @Setting("false") boolean setting) {
    public Bypass {
      if (role != null && setting) {
        throw new IllegalArgumentException("give either role or setting");
      }
    }
  }

  /** The columns that say whose a row is. */
  public record Table(
      @Setting(identifier = true) String tenantColumn,
      @Setting(identifier = true) @Nullable String workspaceColumn) {}

  Tenancy policy() {
    return new Tenancy(
        namespace,
        scope,
        new Tenancy.Bypass(bypass.role(), bypass.setting()),
        named(tables),
        List.copyOf(shared));
  }

  private static List<Tenancy.Table> named(Map<String, Table> tables) {
    Map<QualifiedName, Tenancy.Table> byName = new LinkedHashMap<>();
    tables.forEach(
        (key, table) -> {
          QualifiedName name;
          try {
            name = QualifiedName.parse(key);
          } catch (IllegalArgumentException e) {
            throw new InvalidSetting("tables." + key, String.valueOf(e.getMessage()));
          }
          if (byName.containsKey(name)) {
            throw new InvalidSetting(
                "tables." + key, "this table is listed twice. Keep one of the two");
          }
          byName.put(name, new Tenancy.Table(name, table.tenantColumn(), table.workspaceColumn()));
        });
    return List.copyOf(byName.values());
  }
}
