package dev.countersign.guard.errors;

import org.jspecify.annotations.Nullable;

/**
 * An error as PostgreSQL raised it, without its DETAIL. It may name hidden things: only {@link
 * ErrorExplainer} makes it fit for an agent.
 *
 * @param message in whatever language the server speaks
 * @param schema with {@code table}, {@code column}, {@code constraint} and {@code dataType}, the
 *     error's own fields, where it has them
 * @param context the start of its call stack if it arose in a function or a trigger; null if it
 *     arose in the statement itself
 * @param crossedTenants whether a cascade may have reached another tenant's row before the error
 */
public record DatabaseError(
    String sqlstate,
    String message,
    @Nullable String schema,
    @Nullable String table,
    @Nullable String column,
    @Nullable String constraint,
    @Nullable String dataType,
    @Nullable String context,
    boolean crossedTenants) {

  /** An error of which only the code is known. */
  public static DatabaseError of(String sqlstate) {
    return new DatabaseError(sqlstate, "", null, null, null, null, null, null, false);
  }

  public DatabaseError afterCrossingTenants() {
    return new DatabaseError(
        sqlstate, message, schema, table, column, constraint, dataType, context, true);
  }
}
