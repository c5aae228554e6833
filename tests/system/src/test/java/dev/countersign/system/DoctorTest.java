package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.embedded.LocalPostgres;
import dev.countersign.embedded.Ports;
import dev.countersign.model.Json;
import dev.countersign.model.Limits;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.schemas.Topic;
import dev.countersign.store.Jdbc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Breaks the set-up, and checks that doctor's own statement mends it. */
class DoctorTest {
  private static final String SCHEMA =
      "CREATE TABLE item (id int PRIMARY KEY, price int); GRANT ALL ON item TO $role;";
  private static final String POLICY =
      """
      agents:
        bot:
          role: $role
          profile: controlled_dml
          rules: [{name: prices, when: {tables: [public.item], columns: [price]}, then: deny}]
      """;

  private static Rig rig;

  @BeforeAll
  static void install() {
    rig = Rig.install(SCHEMA, POLICY);
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @Test
  void aSoundInstallationHasNoFault() {
    assertThat(rig.cli("doctor").ok()).contains("Found 0 faults", "No auditor is running");
    JsonNode report =
        Json.read(
            rig.cli("doctor", "--json", "--database", rig.database().adminUrl()).ok(),
            JsonNode.class);
    assertThat(List.of(report.get("ok").asBoolean(), report.get("installed").asBoolean()))
        .containsOnly(true);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      unwatched_table | 1 | CREATE TABLE "New; table" (id int)
      unwatched_table | 1 | ALTER TABLE item DISABLE TRIGGER ALL
      rights          | 1 | ALTER ROLE countersign_svc_$db_auditor NOREPLICATION
      rights          | 1 | REVOKE ALL ON countersign.row_change FROM countersign_svc_$db_executor
      rights          | 1 | ALTER ROLE countersign_svc_$db_verifier NOLOGIN
      rights          | 1 | REVOKE EXECUTE ON FUNCTION pg_sleep FROM PUBLIC
      agent_role      | 1 | ALTER ROLE $role BYPASSRLS
      sandbox         | 1 | DROP FUNCTION countersign_sandbox.$role
      publication     | 1 | ALTER PUBLICATION countersign DROP TABLE countersign.outcome
      publication     | 1 | DROP PUBLICATION countersign
      connections     | 1 | ALTER DATABASE $db CONNECTION LIMIT 12
      connections     | 0 | ALTER DATABASE $db CONNECTION LIMIT 45
      rights          | 0 | GRANT pg_write_all_data TO countersign_svc_$db_verifier
      frozen          | 0 | UPDATE countersign_state.control SET frozen = true
      """)
  void theStatementThatItGivesMendsWhatItFinds(String check, int status, String damage) {
    rig.execute(damage.replace("$db", rig.database().name()));
    Rig.Output broken = rig.cli("doctor", "--json");
    assertThat(broken.status()).as(broken.toString()).isEqualTo(status);
    assertThat(statements(broken, check)).as(broken.out()).hasSize(1);

    String statement = statements(broken, check).get(0);
    if (statement.startsWith("countersign ")) {
      rig.cli(
              statement
                  .substring("countersign ".length())
                  .replace("ADMIN_URL", rig.database().adminUrl())
                  .split(" "))
          .ok();
    } else {
      rig.execute(statement);
    }

    assertThat(statements(rig.cli("doctor", "--json"), check)).isEmpty();
  }

  /** Runs where Debian's pgbouncer package is installed. */
  @ParameterizedTest
  @CsvSource({
    "transaction, 'extra_float_digits,options', gives one session to several clients",
    "session, 'extra_float_digits,options', drops the settings",
    "session, extra_float_digits, refuses the settings"
  })
  void aPoolerInTheWayIsAFault(String mode, String ignored, String finding, @TempDir Path folder)
      throws Exception {
    Path program = Path.of("/usr/sbin/pgbouncer");
    assumeTrue(Files.isExecutable(program), "PgBouncer is not installed");
    LocalDatabase database = rig.database();
    int port = Ports.free();
    Path settings =
        Files.writeString(
            folder.resolve("pgbouncer.ini"),
            """
            [databases]
            * = host=%s port=%d user=postgres
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_type = any
            pool_mode = %s
            ignore_startup_parameters = %s
            %s
            """
                .formatted(
                    database.host(),
                    database.port(),
                    port,
                    mode,
                    ignored,
                    System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
    Process pooler = new ProcessBuilder(program.toString(), "-q", settings.toString()).start();
    try {
      String url = "postgresql://postgres@127.0.0.1:" + port + "/" + database.name();
      Rig.Output report =
          Awaitility.await()
              .until(
                  () -> rig.cli("doctor", "--home", folder.toString(), "--database", url),
                  output -> output.status() != 3);
      assertThat(report.status()).as(report.toString()).isOne();
      assertThat(report.out()).contains("fault (pooler)", finding, "direct address");
    } finally {
      pooler.destroyForcibly().waitFor();
    }
  }

  @Test
  void aRenamedColumnIsStaleUntilThePolicyIsAppliedAgain() {
    try (Rig own = Rig.install(SCHEMA, POLICY)) {
      own.execute("ALTER TABLE item RENAME price TO cost");
      assertThat(own.cli("doctor").out())
          .contains("fault (policy_stale): The rule prices of bot names the column price");
      own.writeSettings(POLICY.replace("[price]", "[cost]"));
      assertThat(own.cli("doctor").out())
          .contains("fault (policy_stale)", "differs from the recorded policy");
      own.cli("init", "--database", own.database().adminUrl()).ok();
      assertThat(own.cli("doctor").ok()).doesNotContain("policy");
    }
  }

  @Test
  void aTenantTableWithoutItsWallsIsAFault() {
    try (Rig own =
        Rig.install(
            SCHEMA + "ALTER TABLE item ADD tenant text;",
            POLICY + "tenancy: {namespace: app, tables: {public.item: {tenant_column: tenant}}}")) {
      own.cli("tenancy", "apply", "--database", own.database().adminUrl()).ok();
      own.cli("doctor").ok();
      own.execute("ALTER TABLE item DISABLE ROW LEVEL SECURITY");
      assertThat(own.cli("doctor").out()).contains("fault (tenancy)", "public.item");
    }
  }

  @Test
  void beforeInitItListsAllThatTheServerAndTheAdministratorLack(@TempDir Path emptyHome)
      throws SQLException {
    try (LocalPostgres postgres =
        LocalPostgres.throwaway()
            .setting("wal_level", "replica")
            .setting("max_slot_wal_keep_size", "-1")
            .setting("max_connections", "20")
            .setting("max_replication_slots", "0")
            .setting("max_wal_senders", "0")
            .start()) {
      LocalDatabase database = postgres.newDatabase();
      database.execute("CREATE ROLE \"Weak admin\" LOGIN; CREATE TABLE item (id int)");
      String[] doctor = {
        "doctor",
        "--json",
        "--home",
        emptyHome.toString(),
        "--database",
        database.url().replace("//", "//Weak%20admin@")
      };
      Rig.Output before = rig.cli(doctor);
      assertThat(before.status()).as(before.toString()).isOne();
      for (String check : List.of("wal_level", "connections", "replication", "rights")) {
        assertThat(statements(before, check)).as(check).isNotEmpty();
        try (Connection superuser = database.connect()) {
          for (String statement : statements(before, check)) {
            // The rest are for after init.
            if (!statement.contains("countersign")) {
              for (String one : statement.split("; ")) {
                Jdbc.script(superuser, one);
              }
            }
          }
        }
      }
      postgres.restart();

      assertThat(Json.read(rig.cli(doctor).ok(), JsonNode.class).findValuesAsText("check"))
          .containsOnly("rights");
      assertThat(emptyHome).isEmptyDirectory();
      assertThat(
              database.query("SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'countersign%'"))
          .isEqualTo("0");
      postgres.stop();
      assertThat(rig.cli(doctor).status()).isEqualTo(3);
    }
  }

  @Test
  void topicsThatWouldLoseOrRefuseRecordsAreFaults() throws Exception {
    try (Rig own = Rig.install(SCHEMA, POLICY);
        Admin admin = KafkaClients.admin(own.settings().kafka())) {
      String audit = Topic.AUDIT.named(own.settings().kafka().topicPrefix());
      admin
          .createTopics(
              List.of(
                  new NewTopic(audit, 2, (short) 1)
                      .configs(
                          Map.of("cleanup.policy", "compact", "max.message.bytes", "1000000"))))
          .all()
          .get();
      Path file = own.home().settingsFile();
      Files.writeString(
          file, Files.readString(file).replace("kafka: {", "kafka: {create_topics: false, "));

      Awaitility.await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () -> {
                Rig.Output report = own.cli("doctor");
                assertThat(report.status()).isOne();
                assertThat(report.out())
                    .contains(
                        "has 2 partitions",
                        "--topic " + audit + " --add-config retention.ms=-1",
                        "--add-config cleanup.policy=delete",
                        "--add-config max.message.bytes=" + Limits.KAFKA_RECORD_BYTES,
                        ".proposals --partitions 2");
              });
    }
  }

  @Test
  void itSaysWhatTheBrokerRefuses() throws IOException {
    Path file = rig.home().settingsFile();
    String settings = Files.readString(file);
    try {
      Files.writeString(file, settings.replace("kafka: {", "kafka: {replication_factor: 3, "));
      Rig.Output report = rig.cli("doctor");
      assertThat(report.status()).isOne();
      assertThat(report.out()).contains("The broker refuses to create", "replication factor of 3");
      assertThat(rig.cli("kafka", "plan").ok()).contains("--replication-factor 3");
    } finally {
      Files.writeString(file, settings);
    }
  }

  private static List<String> statements(Rig.Output report, String check) {
    List<String> found = new ArrayList<>();
    for (JsonNode finding : Json.read(report.out(), JsonNode.class).get("findings")) {
      if (finding.get("check").asText().equals(check)) {
        found.add(finding.path("statement").asText());
      }
    }
    return found;
  }
}
