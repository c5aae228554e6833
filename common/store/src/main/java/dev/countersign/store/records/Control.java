package dev.countersign.store.records;

import dev.countersign.model.Failure;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/**
 * The one row of settings that every commit checks: versions, freezes and divergence.
 *
 * @param diverged whether the audit topic knows of commits that the database has lost
 */
public record Control(
    int schemaVersion,
    long policyVersion,
    boolean frozen,
    List<String> frozenAgents,
    boolean diverged) {

  /** Undefined table, undefined schema, and no right to the schema. */
  private static final Set<String> NOT_INSTALLED = Set.of("42P01", "3F000", "42501");

  /** Throws a {@link Failure} unless the database has the version of Countersign that this is. */
  public static Control read(Connection connection) throws SQLException {
    Control control;
    try {
      control =
          Jdbc.first(
                  connection,
                  "SELECT * FROM countersign_state.control WHERE only_row",
                  row ->
                      new Control(
                          row.getInt("schema_version"),
                          row.getLong("policy_version"),
                          row.getBoolean("frozen"),
                          Jdbc.texts(row, "frozen_agents"),
                          row.getBoolean("diverged")))
              .orElseThrow();
    } catch (SQLException e) {
      if (e.getSQLState() != null && NOT_INSTALLED.contains(e.getSQLState())) {
        throw Failure.usage(
            "Countersign is not installed in this database. Run `countersign init --database ADMIN_URL`.");
      }
      throw e;
    }
    refuseNewer(control.schemaVersion);
    if (control.schemaVersion < Installation.SCHEMA_VERSION) {
      throw Failure.usage(
          "This database has an older Countersign. Upgrade it with `countersign init --database ADMIN_URL`.");
    }
    return control;
  }

  /** True of a standby, and of a server that its provider has made read-only for being full. */
  public static boolean isReadOnly(Connection connection) throws SQLException {
    return Jdbc.first(
            connection,
            "SELECT pg_catalog.current_setting('transaction_read_only')::boolean",
            row -> row.getBoolean(1))
        .orElseThrow();
  }

  public static void refuseNewer(int schemaVersion) {
    if (schemaVersion > Installation.SCHEMA_VERSION) {
      throw Failure.usage(
          "This database has Countersign's schema version "
              + schemaVersion
              + ", and this build knows only "
              + Installation.SCHEMA_VERSION
              + ". Install a newer Countersign.");
    }
  }

  /**
   * Waits for the commits that are under way, and keeps new ones out until this transaction ends.
   * Freezing, revoking a token and changing the policy all start with it.
   */
  public static void excludeCommits(Connection connection) throws SQLException {
    Jdbc.script(connection, "LOCK TABLE countersign_state.control IN EXCLUSIVE MODE");
  }
}
