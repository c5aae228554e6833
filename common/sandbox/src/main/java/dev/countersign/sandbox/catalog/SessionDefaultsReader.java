package dev.countersign.sandbox.catalog;

import dev.countersign.model.SessionSetting;
import dev.countersign.model.policy.SessionDefaults;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/**
 * Reads the settings that a new session would start with. They cannot be taken from Countersign's
 * own sessions, in which the JDBC driver replaces TimeZone and DateStyle as it connects.
 */
public final class SessionDefaultsReader {
  private static final String ALTERED =
      """
      SELECT lower(split_part(setting, '=', 1)) AS name, substr(setting, strpos(setting, '=') + 1) AS value,
             (SELECT rolname FROM pg_roles WHERE oid = setrole) AS role
      FROM pg_db_role_setting, unnest(setconfig) AS setting
      WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
        AND lower(split_part(setting, '=', 1)) IN ('timezone', 'datestyle', 'intervalstyle',
          'default_text_search_config', 'timezone_abbreviations', 'lc_numeric', 'lc_time')
      ORDER BY setrole, setdatabase
      """;

  private static final String MAY_READ_SERVER =
      """
      SELECT FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
      WHERE n.nspname = 'countersign' AND p.proname = 'server_settings' AND has_function_privilege(p.oid, 'execute')
      """;

  private SessionDefaultsReader() {}

  public static SessionDefaults read(Connection connection) throws SQLException {
    List<SessionSetting> server =
        Jdbc.first(connection, MAY_READ_SERVER, row -> true).isEmpty()
            ? List.of()
            : Jdbc.query(
                connection,
                "SELECT * FROM countersign.server_settings() ORDER BY name",
                SessionDefaultsReader::setting);
    return new SessionDefaults(
        server,
        Jdbc.query(
            connection,
            ALTERED,
            row -> new SessionDefaults.Altered(row.getString("role"), setting(row))));
  }

  private static SessionSetting setting(ResultSet row) throws SQLException {
    return new SessionSetting(row.getString("name"), row.getString("value"));
  }
}
