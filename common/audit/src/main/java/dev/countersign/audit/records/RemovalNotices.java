package dev.countersign.audit.records;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.log.RemovalNotice;
import dev.countersign.model.Json;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The notices of erasure and expiry in the database. */
public final class RemovalNotices {
  private RemovalNotices() {}

  /**
   * Blanks or deletes in the tables what the notice names, and records it, in one statement. The
   * auditor removes the same from the log when it logs the notice.
   */
  public static void apply(Connection connection, String actor, RemovalNotice notice)
      throws SQLException {
    String function = notice.table() == null ? RemovalNotice.PRUNE : RemovalNotice.ERASE;
    Jdbc.update(
        connection,
        "SELECT countersign_state." + function + "(?, ?::json)",
        actor,
        Json.write(notice));
  }

  public static List<RemovalNotice> recorded(Connection connection) throws SQLException {
    return Jdbc.query(
            connection,
            "SELECT to_json(e) FROM countersign.admin_event e WHERE action IN (?, ?)",
            row -> RemovalNotice.in(Json.read(row.getString(1), JsonNode.class)),
            RemovalNotice.ERASE,
            RemovalNotice.PRUNE)
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }
}
