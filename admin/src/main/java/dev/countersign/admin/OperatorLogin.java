package dev.countersign.admin;

import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.store.records.Control;
import java.sql.Connection;
import java.sql.SQLException;

/** The database login with which an operator's commands work. */
public final class OperatorLogin {
  private OperatorLogin() {}

  public static boolean isIn(Home home) {
    return home.secret(Home.passwordName(Login.OPERATOR)).isPresent();
  }

  /** Throws a {@code Failure} unless the database has this version of Countersign. */
  public static Connection connect(Home home, Settings settings) throws SQLException {
    Connection connection = home.url(settings, Login.OPERATOR).connect();
    try {
      Control.read(connection);
      // A freeze or a revocation that has returned must outlive a crash.
      Jdbc.script(connection, "SET synchronous_commit = on");
      return connection;
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }
}
