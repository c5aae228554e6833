package dev.countersign.admin.install;

import dev.countersign.model.Sql;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.SessionDefaults;
import dev.countersign.sandbox.catalog.SessionDefaultsReader;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Makes sure that agents' times will be read in a zone that is known, and never in a guessed one.
 */
public final class TimeZoneCheck {
  private TimeZoneCheck() {}

  /** What the operator must do before init, if the zone of an agent's role cannot be found out. */
  public static Optional<String> obstacle(Connection admin, Policy policy) throws SQLException {
    SessionDefaults defaults = SessionDefaultsReader.read(admin);
    if (policy.timeZone() != null
        || policy.agents().values().stream()
            .allMatch(agent -> defaults.knowsTimeZone(agent.role()))) {
      return Optional.empty();
    }
    return Jdbc.first(
        admin,
        "SELECT current_database() WHERE NOT has_function_privilege('pg_show_all_file_settings()', 'execute')",
        row ->
            "Which time zone does this database use? Only a superuser can read the server's own."
                + " Run `SHOW TimeZone` in psql, and give the answer as database.time_zone in"
                + " countersign.yaml, or with `ALTER DATABASE "
                + Sql.identifier(row.getString(1))
                + " SET TimeZone = '...'`.");
  }
}
