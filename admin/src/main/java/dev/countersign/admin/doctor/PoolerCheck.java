package dev.countersign.admin.doctor;

import dev.countersign.admin.Finding;
import dev.countersign.model.Failure;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds a connection pooler between Countersign and PostgreSQL. The services rely on settings given
 * at login, on session locks and on replication, and a pooler can lose each of them.
 */
final class PoolerCheck {
  private static final int ROUNDS = 3;

  private PoolerCheck() {}

  static List<Finding> run(DatabaseUrl url) throws SQLException {
    try {
      if (sharesSessions(url)) {
        return fault(url, "gives one session to several clients, as a transaction pooler does");
      }
      return passesOptions(url)
          ? List.of()
          : fault(url, "drops the settings that a client gives at login, as a pooler does");
    } catch (Failure e) {
      // PgBouncer's and Amazon RDS Proxy's words.
      if (String.valueOf(e.getMessage())
          .matches("(?is).*(unsupported startup parameter|command-line options).*")) {
        return fault(url, "refuses the settings that a client gives at login, as a pooler does");
      }
      throw e;
    }
  }

  /** Two direct connections have two server processes, and keep them. */
  private static boolean sharesSessions(DatabaseUrl url) throws SQLException {
    try (Connection first = url.connect();
        Connection second = url.connect()) {
      Set<String> ofFirst = new HashSet<>();
      Set<String> ofSecond = new HashSet<>();
      for (int round = 0; round < ROUNDS; round++) {
        ofFirst.add(ask(first, "pg_catalog.pg_backend_pid()"));
        ofSecond.add(ask(second, "pg_catalog.pg_backend_pid()"));
      }
      return ofFirst.size() > 1 || ofSecond.size() > 1 || ofFirst.equals(ofSecond);
    }
  }

  private static boolean passesOptions(DatabaseUrl url) throws SQLException {
    Map<String, String> parameters = new HashMap<>(url.parameters());
    parameters.merge("options", "-c countersign.probe=on", (given, probe) -> given + " " + probe);
    try (Connection connection =
        new DatabaseUrl(url.hosts(), url.database(), url.user(), url.password(), parameters)
            .connect()) {
      return ask(connection, "pg_catalog.current_setting('countersign.probe', true)").equals("on");
    }
  }

  private static String ask(Connection connection, String expression) throws SQLException {
    return Jdbc.first(connection, "SELECT " + expression, row -> String.valueOf(row.getString(1)))
        .orElseThrow();
  }

  private static List<Finding> fault(DatabaseUrl url, String what) {
    return List.of(
        Finding.fault(
                "pooler",
                "The server at "
                    + url.hosts()
                    + " "
                    + what
                    + ". The database was not examined further.")
            .mend(
                "Countersign pools its own connections. Give --database, and countersign.yaml, PostgreSQL's direct address",
                "database: {url: \"postgresql://HOST:5432/" + url.database() + "\"}"));
  }
}
