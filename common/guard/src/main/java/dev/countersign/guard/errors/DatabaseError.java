package dev.countersign.guard.errors;

import org.jspecify.annotations.Nullable;

/**
 * An error as PostgreSQL raised it, without its DETAIL and CONTEXT. It may name hidden things: only
 * {@link ErrorExplainer} makes it fit for an agent.
 *
 * @param schema with {@code table}, the error's own fields, where it has them
 * @param crossedTenants whether a cascade may have reached another tenant's row before the error
 */
public record DatabaseError(
    String sqlstate,
    String message,
    @Nullable String schema,
    @Nullable String table,
    boolean crossedTenants) {

  public DatabaseError afterCrossingTenants() {
    return new DatabaseError(sqlstate, message, schema, table, true);
  }
}
