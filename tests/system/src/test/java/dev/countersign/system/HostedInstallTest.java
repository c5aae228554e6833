package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.embedded.LocalPostgres;
import dev.countersign.model.Secret;
import dev.countersign.platform.settings.Home;
import dev.countersign.store.Installation;
import dev.countersign.store.Login;
import dev.countersign.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Installing without a superuser, on a server that demands passwords. */
class HostedInstallTest {
  private static final String SETTINGS = "agents: {bot: {role: $role, profile: controlled_dml}}";
  private static final String WRITE = "UPDATE item SET name = current_user WHERE id = 1";

  private static LocalPostgres server;

  @BeforeAll
  static void start() {
    server = LocalPostgres.throwaway().password("superuser's own").setting("fsync", "off").start();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private static Rig rig() {
    LocalDatabase database = server.newDatabase();
    return new Rig(
        database,
        TestServers.kafka(),
        """
        CREATE ROLE $role_admin LOGIN PASSWORD 'p@ss/word';
        CREATE TABLE item (id int PRIMARY KEY, name text);
        CREATE TABLE someone_elses (id int);
        INSERT INTO item VALUES (1, 'first');
        ALTER TABLE item OWNER TO $role_admin;
        GRANT SELECT, UPDATE ON item TO $role;
        REVOKE ALL ON DATABASE %s FROM PUBLIC;
        GRANT CONNECT ON DATABASE %1$s TO $role_admin;
        """
            .formatted(database.name()),
        SETTINGS);
  }

  private static String adminUrl(Rig rig) {
    return rig.database().url().replace("//", "//" + rig.role() + "_admin:p%40ss%2Fword@");
  }

  private static void empower(Rig rig) {
    rig.execute("ALTER DATABASE " + rig.database().name() + " SET TimeZone = 'UTC'");
    rig.execute(
        "ALTER ROLE $role_admin CREATEROLE; ALTER DATABASE "
            + rig.database().name()
            + " OWNER TO $role_admin;"
            + (server.majorVersion() >= 16
                ? "GRANT $role TO $role_admin WITH ADMIN OPTION, INHERIT false, SET false"
                : ""));
  }

  @Test
  void aTableOwnerWhoMayCreateRolesInstallsAndAProposalCommits() throws IOException {
    try (Rig rig = rig()) {
      Rig.Output lacking = rig.cli("init", "--database", adminUrl(rig));
      assertThat(lacking.status()).isEqualTo(1);
      assertThat(lacking.err())
          .contains("_admin CREATEROLE;", "GRANT CREATE ON DATABASE", "database.time_zone");
      assertThat(rig.query("SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'countersign%'"))
          .isEqualTo("0");

      empower(rig);
      Rig.Output installed = rig.cli("init", "--database", adminUrl(rig));
      String replicate =
          "ALTER ROLE " + rig.settings().installation().login(Login.AUDITOR) + " REPLICATION;";
      assertThat(installed.ok() + installed.err())
          .contains(replicate, "public.someone_elses is not watched");
      rig.execute(replicate);
      rig.cli("init", "--database", adminUrl(rig)).ok();
      assertThat(rig.query("SELECT pg_has_role(?, ?, 'USAGE')", rig.role() + "_admin", rig.role()))
          .isEqualTo("f");
      try (var files = Files.walk(rig.home().folder())) {
        assertThat(files.filter(Files::isRegularFile))
            .allSatisfy(file -> assertThat(file).content().doesNotContain("p@ss", "p%40ss"));
      }

      rig.serveAll();
      JsonNode done = Rig.commit(rig.agent("bot"), rig.reviewer("dba"), WRITE);
      assertThat(rig.query("SELECT name FROM item")).isEqualTo(rig.role());
      await()
          .atMost(Duration.ofSeconds(60))
          .untilAsserted(
              () ->
                  assertThat(
                          rig.cli("audit", "export")
                              .ok()
                              .lines()
                              .filter(line -> line.contains(done.get("id").asText())))
                      .hasSize(5));
    }
  }

  @Test
  void loginsThatWereMadeInAConsoleAreTakenAsTheyAre() {
    try (Rig rig = rig()) {
      Installation installation = rig.settings().installation();
      rig.execute(
          "ALTER DATABASE %s OWNER TO $role_admin; ALTER DATABASE %1$s SET TimeZone = 'UTC'; CREATE ROLE %s ROLE $role_admin; GRANT $role TO $role_admin"
              .formatted(rig.database().name(), installation.owner()));
      for (Login login : Login.values()) {
        rig.execute("CREATE ROLE %s LOGIN PASSWORD 'console'".formatted(installation.login(login)));
        if (login != Login.EXECUTOR) {
          rig.home().saveSecret(Home.passwordName(login), new Secret("console"));
        }
      }
      Rig.Output installed = rig.cli("init", "--database", adminUrl(rig));
      installed.ok();
      assertThat(installed.err())
          .containsOnlyOnce("may not set the password")
          .contains("executor.password");
      rig.cli("token", "create", "--agent", "bot").ok();
    }
  }

  /** Stand-ins for RDS and Neon: the roles that their documentation says they have. */
  @Test
  void aProvidersOwnRolesAreHeeded() {
    try (Rig rig = rig()) {
      empower(rig);
      rig.execute("CREATE ROLE neon_superuser; CREATE ROLE rds_replication ADMIN $role_admin");
      try {
        assertThat(rig.cli("init", "--database", adminUrl(rig), "--print-sql").ok())
            .doesNotContain("SCRAM-SHA-256", "TO CURRENT_USER", "FROM CURRENT_USER");
        Rig.Output installed = rig.cli("init", "--database", adminUrl(rig));
        assertThat(installed.ok() + installed.err()).doesNotContain("replicate", "password");
        assertThat(rig.cli("doctor").out()).doesNotContain("replicate", "(login)");
      } finally {
        rig.execute("DROP ROLE neon_superuser, rds_replication");
      }
    }
  }

  @Test
  void channelBindingIsHonoured() {
    try (Rig rig = rig()) {
      Rig.Output plain = rig.cli("init", "--database", adminUrl(rig) + "?channel_binding=require");
      assertThat(plain.status()).isNotZero();
      assertThat(plain.err()).containsIgnoringCase("channel binding is required");
    }
  }

  @Test
  void thePrintedScriptInstallsTheSame(@TempDir Path folder)
      throws IOException, InterruptedException {
    try (Rig rig = rig()) {
      empower(rig);
      Path script =
          Files.writeString(
              folder.resolve("install.sql"),
              rig.cli("init", "--database", adminUrl(rig), "--print-sql").ok());
      assertThat(rig.query("SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'countersign%'"))
          .isEqualTo("0");
      assertThat(script)
          .content()
          .doesNotContain(rig.home().requireSecret("verifier.password").reveal());

      Process psql =
          new ProcessBuilder(
                  server.bin().resolve("psql").toString(),
                  "-Xq",
                  "-v",
                  "ON_ERROR_STOP=1",
                  "-f",
                  script.toString(),
                  adminUrl(rig))
              .redirectErrorStream(true)
              .start();
      String printed = new String(psql.getInputStream().readAllBytes());
      assertThat(psql.waitFor()).as(printed).isZero();
      rig.cli("policy", "apply").ok();
      rig.serve(Set.of(Login.PROPOSER, Login.VERIFIER, Login.REVIEWER, Login.EXECUTOR));
      Rig.commit(rig.agent("bot"), rig.reviewer("dba"), WRITE);
    }
  }
}
