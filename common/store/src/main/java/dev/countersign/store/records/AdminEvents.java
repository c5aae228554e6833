package dev.countersign.store.records;

import dev.countersign.model.Json;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;

/** The record of what operators did. */
public final class AdminEvents {
  private AdminEvents() {}

  /**
   * Call it in the transaction that makes the change. {@code detail} becomes JSON, and holds no
   * secret.
   */
  public static void record(Connection connection, String action, String actor, Object detail)
      throws SQLException {
    Jdbc.update(
        connection,
        "INSERT INTO countersign.admin_event (action, actor, detail) VALUES (?, ?, ?::json)",
        action,
        actor,
        Json.write(detail));
  }
}
