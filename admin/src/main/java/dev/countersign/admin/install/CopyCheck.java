package dev.countersign.admin.install;

import dev.countersign.admin.Finding;
import dev.countersign.admin.OperatorLogin;
import dev.countersign.platform.settings.Home;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Notices that another installation's dump has been loaded over this home folder's database. The
 * logins may still work there, and the services would take the other installation's tokens.
 */
public final class CopyCheck {
  private CopyCheck() {}

  /** Only the home folder that ran init can tell, so a service that runs apart finds nothing. */
  public static Optional<Finding> run(Home home, Connection connection) throws SQLException {
    List<String> known = OperatorLogin.isIn(home) ? HomeFiles.auditKeyIds(home) : List.of();
    if (known.isEmpty()) {
      return Optional.empty();
    }
    return Jdbc.first(
        connection,
        "SELECT FROM countersign_state.control WHERE audit_key <> ALL (?)",
        row ->
            Finding.fault(
                    "installation",
                    "This database comes from an installation with another audit key, and has its tokens.")
                .mend(
                    "Add --clone for a copy, or --restore to carry that one on, to",
                    "countersign init --database ADMIN_URL"),
        known);
  }
}
