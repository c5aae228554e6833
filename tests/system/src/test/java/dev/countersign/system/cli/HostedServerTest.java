package dev.countersign.system.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.embedded.LocalPostgres;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.settings.SettingsFile;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.system.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An administrator who is no superuser, on a server that demands passwords. */
class HostedServerTest {
  @Test
  void installsRotatesSecretsAndUninstalls(@TempDir Path folder) throws IOException, SQLException {
    try (LocalPostgres server = LocalPostgres.throwaway().password("root").start()) {
      LocalDatabase database = server.newDatabase();
      database.execute(
          """
          CREATE ROLE admin LOGIN CREATEROLE PASSWORD 'admin';
          ALTER DATABASE %s OWNER TO admin;
          ALTER DATABASE %1$s SET TimeZone = 'UTC';
          SET ROLE admin;
          CREATE ROLE bot;
          CREATE TABLE item (id int PRIMARY KEY);
          """
              .formatted(database.name()));
      String admin = database.url().replace("//", "//admin:admin@");
      Shell shell = new Shell(folder);
      Home home = new Home(folder, Map.of());
      Files.writeString(
          home.settingsFile(),
          "database: {url: '" + database.url() + "'}\nagents: {bot: {role: bot}}");
      Settings settings = SettingsFile.load(home);
      shell.run("init", "--database", admin).ok();
      database.execute(
          "ALTER ROLE " + settings.installation().login(Login.AUDITOR) + " REPLICATION");
      DatabaseUrl before = home.url(settings, Login.EXECUTOR);

      Rig.Output rotated = shell.run("secrets", "rotate", "--database", admin);

      assertThat(rotated.out()).as(rotated.err()).contains("executor.password");
      assertThatThrownBy(before::connect).hasMessageContaining("refused the login");
      for (Login login : Login.values()) {
        home.url(settings, login).connect().close();
      }
      assertThat(AuditKeys.trusted(home).keys()).hasSize(2);

      try (Connection auditor = home.url(settings, Login.AUDITOR).connect()) {
        Jdbc.update(
            auditor,
            "SELECT pg_create_logical_replication_slot(?::name, 'pgoutput')",
            settings.installation().slot());
        assertThat(shell.run("uninstall", "--database", admin).err()).contains("still connected");
      }
      assertThat(shell.run("uninstall", "--database", admin, "--purge").ok())
          .contains("1 trigger, 6 logins and 1 replication slot");
      assertThat(database.query("SELECT rolname FROM pg_roles WHERE rolname ~ 'countersign'"))
          .isEmpty();
    }
  }
}
