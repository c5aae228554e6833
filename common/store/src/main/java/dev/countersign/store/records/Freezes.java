package dev.countersign.store.records;

import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Stops and resumes commits, for one agent or, with a null agent, for all. The two switches are
 * separate: lifting the general freeze leaves an agent's own in place. Each method runs its own
 * transaction and returns the switches as they then stand.
 */
public final class Freezes {
  private record Detail(@Nullable String agent) {}

  private Freezes() {}

  /** Waits for the commits that are under way. Once it returns, nothing more commits. */
  public static Control freeze(Connection connection, @Nullable String agent, String actor)
      throws SQLException {
    return set(connection, agent, true, actor);
  }

  public static Control unfreeze(Connection connection, @Nullable String agent, String actor)
      throws SQLException {
    return set(connection, agent, false, actor);
  }

  private static Control set(
      Connection connection, @Nullable String agent, boolean frozen, String actor)
      throws SQLException {
    return Jdbc.transaction(
        connection,
        transaction -> {
          Jdbc.first(
              transaction,
              "SELECT countersign_state.set_frozen(?::text, ?)",
              row -> true,
              agent,
              frozen);
          AdminEvents.record(transaction, frozen ? "freeze" : "unfreeze", actor, new Detail(agent));
          return Control.read(transaction);
        });
  }
}
