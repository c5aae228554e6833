package dev.countersign.admin.doctor;

import dev.countersign.admin.Finding;
import dev.countersign.admin.install.RoleSetup;
import dev.countersign.admin.install.ServerSurvey;
import dev.countersign.model.Sql;
import dev.countersign.platform.settings.AdmissionSettings;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.Control;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The server's settings, its room for connections and slots, and the auditor's way in. */
final class ServerChecks {
  /**
   * Five services' pools for records, each process's own three, the auditor's stream, and two to
   * watch the locks of each sandbox pool.
   */
  private static final int FIXED_CONNECTIONS = 34;

  /** The proposer's, the verifier's two and the executor's. */
  private static final int SANDBOX_POOLS = 4;

  private static final int SPARE_CONNECTIONS = 20;

  private final Connection connection;
  private final Installation installation;
  private final ServerSurvey survey;
  private final List<Finding> found = new ArrayList<>();

  ServerChecks(Connection connection, Installation installation, ServerSurvey survey) {
    this.connection = connection;
    this.installation = installation;
    this.survey = survey;
  }

  List<Finding> run(AdmissionSettings admission) throws SQLException {
    settings();
    connections(FIXED_CONNECTIONS + (long) SANDBOX_POOLS * admission.poolSize());
    replication();
    return found;
  }

  private void settings() throws SQLException {
    if (Control.isReadOnly(connection)) {
      found.add(
          Finding.fault(
                  "standby", "This server is a standby or read-only, so nothing can be recorded.")
              .advise("Point database.url at the primary"));
    }
    if (setting("track_counts").equals("off")) {
      found.add(
          Finding.warning(
                  "track_counts",
                  "track_counts is off, so a proposal that only locks an unwatched table is refused too.")
              .mend("Run", reloaded("track_counts", "on")));
    }
  }

  private void connections(long needed) throws SQLException {
    long reserved =
        number(
            "SELECT sum(setting::int) FROM pg_settings WHERE name IN ('superuser_reserved_connections', 'reserved_connections')");
    String others =
        "SELECT count(*) FROM pg_stat_activity WHERE datname IS NOT NULL AND pid <> pg_backend_pid() AND usename IS NOT NULL"
            + " AND NOT (datname = current_database() AND starts_with(usename, ?))";
    long taken = number(others, Installation.LOGIN_PREFIX);
    long free = Long.parseLong(setting("max_connections")) - reserved - taken;
    if (free < needed) {
      found.add(
          tooFew(needed, free, "max_connections")
              .mend(
                  "Lower admission.pool_size, or run this and restart PostgreSQL",
                  "ALTER SYSTEM SET max_connections = "
                      + (needed + reserved + taken + SPARE_CONNECTIONS)
                      + ";"));
    }
    long limit = number("SELECT datconnlimit FROM pg_database WHERE datname = current_database()");
    long takenHere =
        number(others + " AND datname = current_database()", Installation.LOGIN_PREFIX);
    if (limit >= 0 && limit - takenHere < needed) {
      found.add(
          tooFew(needed, limit - takenHere, "the database's connection limit")
              .mend(
                  "Lower admission.pool_size, or run",
                  "ALTER DATABASE "
                      + Sql.identifier(survey.database())
                      + " CONNECTION LIMIT "
                      + (needed + takenHere + SPARE_CONNECTIONS)
                      + ";"));
    }
  }

  private static Finding.Draft tooFew(long needed, long free, String limit) {
    String problem =
        "Under load the five services open up to "
            + needed
            + " connections, and "
            + limit
            + " leaves them "
            + Math.max(free, 0)
            + ".";
    return free < FIXED_CONNECTIONS + SANDBOX_POOLS
        ? Finding.fault("connections", problem)
        : Finding.warning("connections", problem);
  }

  private void replication() throws SQLException {
    room("max_replication_slots", "SELECT count(*) FROM pg_replication_slots WHERE slot_name <> ?");
    room(
        "max_wal_senders",
        "SELECT count(*) FROM pg_stat_replication r WHERE NOT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ? AND active_pid = r.pid)");
    RoleSetup roles = new RoleSetup(survey);
    if (survey.installedOwner() == null) {
      found.addAll(roles.replicationGap(connection));
    } else if (!roles.replicates(connection)) {
      found.add(
          Finding.fault("rights", "The auditor may not replicate.")
              .mend("As a superuser, run", roles.replicationRemedy()));
    }
  }

  private void room(String setting, String takenByOthers) throws SQLException {
    long taken = number(takenByOthers, installation.slot());
    if (taken >= Long.parseLong(setting(setting))) {
      found.add(
          Finding.fault(
                  "replication",
                  setting + " is " + setting(setting) + ", which leaves none for the auditor.")
              .mend(
                  "Run this and restart PostgreSQL",
                  "ALTER SYSTEM SET " + setting + " = " + (taken + 2) + ";"));
    }
  }

  private static String reloaded(String setting, String value) {
    return "ALTER SYSTEM SET "
        + setting
        + " = "
        + Sql.literal(value)
        + "; SELECT pg_reload_conf();";
  }

  private String setting(String name) throws SQLException {
    return Jdbc.first(connection, "SELECT current_setting(?)", row -> row.getString(1), name)
        .orElseThrow();
  }

  private long number(String sql, Object... parameters) throws SQLException {
    return Jdbc.first(connection, sql, row -> row.getLong(1), parameters).orElseThrow();
  }
}
