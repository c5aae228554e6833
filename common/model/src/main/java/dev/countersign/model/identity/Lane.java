package dev.countersign.model.identity;

import dev.countersign.model.Sql;
import org.jspecify.annotations.Nullable;

/** The unit of fair sharing: a workspace, or an agent that has none. */
public record Lane(@Nullable String tenant, @Nullable String workspace, @Nullable String agent) {
  /** A text form that no other lane shares. */
  public String key() {
    return Sql.literal(tenant) + "," + Sql.literal(workspace) + "," + Sql.literal(agent);
  }
}
