package dev.countersign.auditor.stream;

import dev.countersign.model.Failure;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The auditor's replication slot. Only the holder of the auditor's lock may change it. */
record Slot(Connection connection, Installation installation) {
  private static final Logger LOG = LoggerFactory.getLogger(Slot.class);

  private record State(boolean usable, boolean ours, long confirmed) {}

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
    if (!published.containsAll(Installation.RECORD_TABLES)) {
      throw Failure.usage(
          "The publication countersign does not cover the record tables. Run `DROP PUBLICATION IF EXISTS countersign;`"
              + " and then `countersign init --database ADMIN_URL`.");
    }
    if (setting("max_slot_wal_keep_size").equals("-1")) {
      LOG.warn(
          "max_slot_wal_keep_size is unlimited: while the auditor is stopped, its slot holds WAL until the disk fills."
              + " Run ALTER SYSTEM SET max_slot_wal_keep_size = '10GB'; SELECT pg_reload_conf(); A lost slot loses no record.");
    }
  }

  /** Why the slot may lack records that follow the position {@code lsn}, if it may. */
  Optional<String> doubt(@Nullable Long lsn) throws SQLException {
    Optional<State> state = state();
    if (state.isEmpty()) {
      return Optional.of("the replication slot was gone");
    } else if (!state.get().usable()) {
      return Optional.of("PostgreSQL had invalidated the replication slot");
    } else if (lsn == null) {
      return Optional.of("the auditor's position in the WAL was unknown");
    }
    return state.get().confirmed() > lsn
        ? Optional.of("the replication slot had been moved or made anew")
        : Optional.empty();
  }

  /** Ends the stream of an auditor that has lost the lock but not yet noticed. */
  void evictReader() throws SQLException {
    Jdbc.update(
        connection,
        "SELECT pg_terminate_backend(s.active_pid, 5000) FROM pg_replication_slots s JOIN pg_stat_activity a ON a.pid = s.active_pid"
            + " WHERE s.slot_name = ? AND a.usename = session_user",
        installation.slot());
  }

  /** Makes a new slot, which waits for the transactions that are under way. Returns its start. */
  long renew() throws SQLException {
    if (state().isPresent()) {
      drop();
    }
    try {
      return Jdbc.first(
              connection,
              "SELECT (lsn - '0/0')::bigint FROM pg_create_logical_replication_slot(?, 'pgoutput')",
              row -> row.getLong(1),
              installation.slot())
          .orElseThrow();
    } catch (SQLException e) {
      if ("42501".equals(e.getSQLState())) {
        throw Failure.usage(
            "The auditor may not replicate. Have a superuser run: ALTER ROLE "
                + connection.getMetaData().getUserName()
                + " REPLICATION;");
      }
      throw e;
    }
  }

  private void drop() throws SQLException {
    if (!state().map(State::ours).orElse(true)) {
      LOG.warn("The slot {} belonged to another database, and is made anew", installation.slot());
    }
    Jdbc.update(connection, "SELECT pg_drop_replication_slot(?)", installation.slot());
  }

  private Optional<State> state() throws SQLException {
    return Jdbc.first(
        connection,
        """
        SELECT plugin = 'pgoutput' AND wal_status <> 'lost' AND to_json(s) ->> 'invalidation_reason' IS NULL,
               database = current_database(), (confirmed_flush_lsn - '0/0')::bigint
        FROM pg_replication_slots s WHERE slot_name = ?
        """,
        row -> new State(row.getBoolean(1) && row.getBoolean(2), row.getBoolean(2), row.getLong(3)),
        installation.slot());
  }

  private String setting(String name) throws SQLException {
    return Jdbc.first(connection, "SELECT current_setting(?)", row -> row.getString(1), name)
        .orElseThrow();
  }
}
