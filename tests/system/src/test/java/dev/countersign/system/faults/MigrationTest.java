package dev.countersign.system.faults;

import static dev.countersign.system.Client.standing;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.embedded.LocalPostgres;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import dev.countersign.system.faults.Ledger.Write;
import dev.countersign.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * The database's own users go on migrating, dumping and restoring as if Countersign were not there.
 */
class MigrationTest {
  @Test
  void noSchemaChangeBreaksTheApplicationsWrites() throws SQLException {
    String schema =
        """
        CREATE ROLE $role_app LOGIN;
        CREATE SCHEMA shop AUTHORIZATION $role_app;
        SET ROLE $role_app;
        CREATE TABLE shop.item (id serial PRIMARY KEY, name text, price int);
        CREATE TABLE shop.keyless (n int);
        CREATE TABLE shop.event (day int) PARTITION BY RANGE (day);
        CREATE TABLE shop.event_1 PARTITION OF shop.event FOR VALUES FROM (0) TO (10);
        CREATE TABLE shop.event_2 (day int);
        GRANT USAGE ON SCHEMA shop TO $role;
        GRANT ALL ON shop.item TO $role;
        RESET ROLE;
        ALTER ROLE $role_app PASSWORD 'app';
        """;
    List<String> migrations =
        List.of(
            "ALTER TABLE item ADD COLUMN colour text DEFAULT 'red'",
            "ALTER TABLE item RENAME COLUMN name TO title",
            "ALTER TABLE item ALTER COLUMN price TYPE numeric",
            "ALTER TABLE item DROP COLUMN colour",
            "ALTER TABLE item RENAME TO product",
            "ALTER TABLE product RENAME TO item",
            "CREATE TABLE later (LIKE item INCLUDING ALL); INSERT INTO later DEFAULT VALUES; DROP TABLE later",
            "ALTER TABLE event ATTACH PARTITION event_2 FOR VALUES FROM (10) TO (20); INSERT INTO event VALUES (15)",
            "CREATE TABLE event_3 PARTITION OF event FOR VALUES FROM (20) TO (30); UPDATE event SET day = 25",
            "ALTER TABLE event DETACH PARTITION event_1; INSERT INTO event_1 VALUES (1)",
            "TRUNCATE item, event; DROP TABLE event");
    try (Rig rig =
            Rig.start(
                schema,
                "agents: {bot: {role: $role, profile: controlled_dml, allowed_schemas: [shop]}}");
        Connection application = rig.database().connect(rig.role() + "_app", "app")) {
      Jdbc.script(application, "SET search_path = shop");
      for (String migration : migrations) {
        Jdbc.script(application, migration);
        for (String table :
            List.of(migration.endsWith("product") ? "product" : "item", "keyless")) {
          assertThat(Jdbc.update(application, "INSERT INTO " + table + " DEFAULT VALUES"))
              .as(migration)
              .isOne();
          assertThat(
                  Jdbc.update(
                      application,
                      "UPDATE "
                          + table
                          + (table.equals("keyless") ? " SET n = 1" : " SET price = 1")))
              .as(migration)
              .isOne();
          assertThat(Jdbc.update(application, "DELETE FROM " + table)).as(migration).isOne();
        }
      }
      assertThat(rig.query("SELECT count(*) FROM countersign_state.captured")).isEqualTo("0");

      Client ana = rig.reviewer("ana");
      JsonNode done =
          Rig.commit(rig.agent("bot"), ana, "INSERT INTO shop.item VALUES (900, 'lamp', 1.5)");
      assertThat(ana.changes(done).get(0).get("new").toString())
          .isEqualTo("{\"id\":\"900\",\"title\":\"lamp\",\"price\":\"1.5\"}");
    }
  }

  @Test
  void aDumpRestoresWithItsRecordsTokensAndOpenReviews() throws Exception {
    try (LocalPostgres postgres = LocalPostgres.throwaway().start();
        Rig rig =
            new Rig(postgres.newDatabase(), TestServers.kafka(), Ledger.SCHEMA, Ledger.POLICY)) {
      LocalDatabase database = rig.database();
      Set<Login> services = Set.of(Login.PROPOSER, Login.VERIFIER, Login.REVIEWER, Login.EXECUTOR);
      rig.cli("init", "--database", database.adminUrl()).ok();
      Client bot = rig.serve(services).agent("bot");
      Client ana = rig.reviewer("ana");
      Write done = Write.byRule();
      Write open = Write.byPerson();
      done.propose(bot, "?wait=60&until=final");
      JsonNode preview = open.preview(bot);
      String whole = rig.home().folder().resolve("whole.dump").toString();
      String part = rig.home().folder().resolve("public.dump").toString();
      assertThat(run(postgres, "pg_dump", "-Fc", "-f", whole, database.adminUrl())).isEmpty();
      assertThat(run(postgres, "pg_dump", "-Fc", "-n", "public", "-f", part, database.adminUrl()))
          .isEmpty();
      rig.stop();
      database.close();

      assertThat(
              run(
                  postgres,
                  "pg_restore",
                  "--create",
                  "--exit-on-error",
                  "-d",
                  postgres.adminUrl("postgres"),
                  whole))
          .isEmpty();
      rig.serve(services);

      assertThat(standing(done.preview(bot))).isEqualTo("committed");
      assertThat(standing(ana.approve(preview))).isEqualTo("committed");
      Ledger.awaitCommitted(rig, List.of(done, open));
      rig.cli("doctor", "--database", database.adminUrl()).ok();

      LocalDatabase elsewhere = postgres.newDatabase();
      elsewhere.execute("DROP SCHEMA public");
      assertThat(run(postgres, "pg_restore", "-d", elsewhere.adminUrl(), part))
          .contains("schema \"countersign\" does not exist");
      assertThat(
              elsewhere.query("UPDATE counter SET n = n + 1 WHERE id = ? RETURNING n", done.row()))
          .isEqualTo("2");

      Path list = rig.home().folder().resolve("list");
      Files.write(
          list,
          run(postgres, "pg_restore", "-l", part)
              .lines()
              .filter(line -> !line.matches(".* TRIGGER .* countersign_.*"))
              .toList());
      LocalDatabase clean = postgres.newDatabase();
      clean.execute("DROP SCHEMA public");
      assertThat(run(postgres, "pg_restore", "-L", list.toString(), "-d", clean.adminUrl(), part))
          .isEmpty();
    }
  }

  /** Returns all that one of PostgreSQL's programs printed. */
  private static String run(LocalPostgres postgres, String program, String... arguments)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(postgres.bin().resolve(program).toString()));
    command.addAll(List.of(arguments));
    return new String(
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .start()
            .getInputStream()
            .readAllBytes(),
        UTF_8);
  }
}
