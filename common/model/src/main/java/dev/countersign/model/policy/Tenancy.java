package dev.countersign.model.policy;

import dev.countersign.model.Coded;
import dev.countersign.model.QualifiedName;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which tables keep tenants apart. A table's wall is the row-level security that does so.
 *
 * @param namespace the prefix of the settings {@code tenant_id}, {@code workspace_id} and {@code
 *     read_workspaces}
 * @param shared tables that have the tenant column and are open to every tenant on purpose
 */
public record Tenancy(
    String namespace, Reach scope, Bypass bypass, List<Table> tables, List<QualifiedName> shared) {

  public static final Tenancy NONE = new Tenancy("app", Reach.AGENTS, Bypass.NONE, List.of());

  /** A stored policy may lack {@code shared}. */
  public Tenancy {
    shared = Objects.requireNonNullElse(shared, List.of());
  }

  public Tenancy(String namespace, Reach scope, Bypass bypass, List<Table> tables) {
    this(namespace, scope, bypass, tables, List.of());
  }

  /** Whose sessions the walls hold. */
  public enum Reach implements Coded {
    AGENTS,
    EVERYONE
  }

  /** How the user's own sessions may cross workspaces, though never tenants. */
  public record Bypass(@Nullable String role, boolean setting) {
    public static final Bypass NONE = new Bypass(null, false);
  }

  /** A walled table. */
  public record Table(QualifiedName name, String tenantColumn, @Nullable String workspaceColumn) {}

  public Optional<Table> table(QualifiedName name) {
    return tables.stream().filter(table -> table.name().equals(name)).findFirst();
  }
}
