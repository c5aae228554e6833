package dev.countersign.auditor.stream;

import dev.countersign.model.Failure;
import dev.countersign.model.Sql;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import dev.countersign.store.RecordType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** The auditor's temporary replication slot, as seen from the connection that holds its lock. */
record ReplicationSlot(Connection connection, Installation installation) {
  private static final String NO_PRIVILEGE = "42501";

  /** Throws a {@link Failure} that names the setting or the right that streaming lacks. */
  void requireStreamable() throws SQLException {
    if (!setting("wal_level").equals("logical")) {
      throw Failure.usage(
          "The auditor needs logical replication. Run `ALTER SYSTEM SET wal_level = logical;` and restart PostgreSQL.");
    }
    List<String> published =
        Jdbc.query(
            connection,
            "SELECT tablename FROM pg_publication_tables JOIN pg_publication USING (pubname)"
                + " WHERE pubname = ? AND schemaname = 'countersign' AND pubinsert",
            row -> row.getString(1),
            Installation.PUBLICATION);
    if (!published.containsAll(RecordType.tableNames())) {
      throw Failure.usage(
          "The publication countersign does not cover the record tables. Run `countersign init --database ADMIN_URL`.");
    }
  }

  /** Stops the making of the slot, which waits for the application's open transactions. */
  void cancelCreation() throws SQLException {
    evictReader("s.confirmed_flush_lsn IS NULL");
  }

  private void evictReader(String condition) throws SQLException {
    Jdbc.update(
        connection,
        "SELECT pg_terminate_backend(s.active_pid, 5000) FROM pg_replication_slots s JOIN pg_stat_activity a ON a.pid = s.active_pid"
            + " WHERE s.slot_name = ? AND a.usename = session_user AND "
            + condition,
        installation.slot());
  }

  /**
   * Frees the slot's name from an auditor that has lost the lock but not yet noticed, or from a
   * permanent slot. That also tries the right to replicate.
   */
  void clear() throws SQLException {
    evictReader("true");
    try {
      Jdbc.script(
          connection,
          "DO $$ BEGIN PERFORM pg_drop_replication_slot(%s); EXCEPTION WHEN undefined_object THEN END $$"
              .formatted(Sql.literal(installation.slot())));
    } catch (SQLException e) {
      if (NO_PRIVILEGE.equals(e.getSQLState())) {
        throw Failure.usage(
            "The auditor may not replicate. Have a superuser run: ALTER ROLE "
                + connection.getMetaData().getUserName()
                + " REPLICATION;");
      }
      throw e;
    }
  }

  boolean exists() throws SQLException {
    String query = "SELECT 1 FROM pg_replication_slots WHERE slot_name = ?";
    return Jdbc.first(connection, query, row -> 1, installation.slot()).isPresent();
  }

  private String setting(String name) throws SQLException {
    return Jdbc.first(connection, "SELECT current_setting(?)", row -> row.getString(1), name)
        .orElseThrow();
  }
}
