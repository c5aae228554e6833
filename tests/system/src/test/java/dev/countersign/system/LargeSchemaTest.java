package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.guard.analysis.Purpose;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.store.Database;
import dev.countersign.store.Login;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In a large schema a statement notices the changes that bear on it, and no others. */
class LargeSchemaTest {
  private static final String SCHEMA =
      """
      DO $$ BEGIN FOR i IN 1 .. 400 LOOP EXECUTE format('CREATE VIEW filler%s AS SELECT 1 AS one', i); END LOOP; END $$;
      CREATE TABLE shelf (id int PRIMARY KEY, label text);
      CREATE TABLE book (shelf int REFERENCES shelf ON DELETE CASCADE);
      CREATE TABLE history (note text);
      CREATE TABLE secret (id int);
      CREATE FUNCTION remember() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN INSERT INTO history VALUES ('gone'); INSERT INTO later VALUES (1); RETURN NULL; END $$;
      CREATE TRIGGER remember AFTER DELETE ON book FOR EACH ROW EXECUTE FUNCTION remember();
      CREATE VIEW shelves AS SELECT id FROM shelf;
      CREATE TABLE jotter (id int);
      CREATE FUNCTION improvise() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN EXECUTE TG_ARGV[0]; RETURN NULL; END $$;
      CREATE TRIGGER improvise AFTER DELETE ON jotter FOR EACH ROW EXECUTE FUNCTION improvise('SELECT 1');
      CREATE SCHEMA annex;
      GRANT ALL ON shelf, shelves, book, history, jotter TO $role;
      """;

  private static final String DELETE = "DELETE FROM shelves WHERE id = 1";

  private static Rig rig;
  private static Database database;
  private static Catalogs catalogs;
  private static Policy policy;
  private static AgentPolicy agent;

  @BeforeAll
  static void start() {
    rig =
        Rig.install(
            SCHEMA,
            "agents: {bot: {role: $role, profile: controlled_dml, denied_relations: [public.secret]}}");
    database = Database.forRecords(rig.home().url(rig.settings(), Login.VERIFIER), "catalog", 1);
    catalogs = new Catalogs(database.source());
    policy = rig.settings().policy();
    agent = policy.agent("bot").orElseThrow();
  }

  @AfterAll
  static void stop() {
    database.close();
    rig.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE unrelated (id serial PRIMARY KEY)",
        "GRANT SELECT ON filler1 TO $role",
        "DROP VIEW filler2"
      })
  void anUnrelatedChangeCausesNoReload(String change) throws Exception {
    assertThat(reloads(DELETE, change)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "REVOKE INSERT ON shelves FROM $role",
        "REVOKE SELECT ON history FROM $role; GRANT SELECT (note) ON history TO $role",
        "ALTER TABLE shelf RENAME label TO caption",
        "CREATE TABLE bookend (shelf int REFERENCES shelf ON DELETE CASCADE)",
        "CREATE TABLE old_book () INHERITS (book)",
        "CREATE POLICY mine ON book USING (true)",
        "CREATE TABLE later (id int)",
        "CREATE TABLE annex.shelves (id int)",
        "ALTER FUNCTION remember SECURITY DEFINER",
        "GRANT USAGE ON SCHEMA annex TO $role",
        "GRANT pg_read_all_data TO $role",
        "ALTER ROLE $role SET DateStyle = 'German'",
        "ALTER TABLE secret ADD COLUMN more int"
      })
  void aChangeThatCouldBearOnTheStatementIsNoticed(String change) throws Exception {
    assertThat(reloads(DELETE, change)).isTrue();
  }

  @Test
  void aTriggerThatBuildsItsSqlCouldReachAnything() throws Exception {
    assertThat(reloads("DELETE FROM jotter WHERE id = 1", "CREATE TABLE anything ()")).isTrue();
  }

  private static boolean reloads(String sql, String change) throws Exception {
    catalogs.refresh();
    Catalog before = catalogs.current(policy);
    rig.execute(change);
    // A snapshot that is younger than 300 ms is not checked at all.
    Thread.sleep(310);
    catalogs.check(sql, Purpose.WRITE, agent, policy);
    return !catalogs.viewAfterCheck(agent, policy).catalog().version().equals(before.version());
  }
}
