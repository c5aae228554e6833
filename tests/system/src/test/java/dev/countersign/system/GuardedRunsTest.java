package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.store.Login;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The parts of the guard that need the sandbox: outside calls, errors' origins and masks. */
class GuardedRunsTest {
  private static Rig rig;
  private static Client agent;
  private static Client reviewer;

  @BeforeAll
  static void start() {
    rig =
        Rig.install(
            """
            CREATE EXTENSION dblink;
            CREATE SCHEMA warehouse;
            CREATE TABLE parcel (id int PRIMARY KEY, note text);
            CREATE TABLE letter (id int PRIMARY KEY);
            CREATE TABLE broken (id int PRIMARY KEY, doc jsonb);
            CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN
              IF NEW.id = 1 THEN RAISE 'Item % is locked', NEW.id; END IF;
              PERFORM nothing FROM warehouse.shipped;
            END $$;
            CREATE TRIGGER fail BEFORE INSERT ON broken FOR EACH ROW WHEN (NEW.id < 3) EXECUTE FUNCTION fail();
            CREATE CONSTRAINT TRIGGER fail_late AFTER INSERT ON broken INITIALLY DEFERRED
              FOR EACH ROW WHEN (NEW.id = 3) EXECUTE FUNCTION fail();
            CREATE TABLE customer (id int PRIMARY KEY, email text, phone text);
            INSERT INTO customer VALUES (1, 'ada@example.com', NULL);
            CREATE VIEW contact AS SELECT id, upper(email) AS address FROM customer;
            GRANT ALL ON ALL TABLES IN SCHEMA public TO $role;
            GRANT USAGE ON SCHEMA warehouse TO $role
            """,
            """
              outside_triggers: [public.parcel.ship]
            agents:
              bot: {role: $role, profile: controlled_dml}
              trusted: {role: $role, profile: controlled_dml, personal_data: visible}
            """);
    rig.execute(
        """
        CREATE TABLE warehouse.shipped (id int);
        CREATE FUNCTION ship() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
        BEGIN
          IF NOT countersign.dry_run() THEN
            PERFORM dblink_exec('%s', 'INSERT INTO warehouse.shipped VALUES (' || NEW.id || ')');
          END IF;
          RETURN NEW;
        END $$;
        CREATE TRIGGER ship AFTER INSERT ON parcel FOR EACH ROW EXECUTE FUNCTION ship();
        CREATE TRIGGER ship AFTER INSERT ON letter FOR EACH ROW EXECUTE FUNCTION ship()
        """
            .formatted(rig.database().adminUrl()));
    rig.serve(Set.of(Login.PROPOSER, Login.VERIFIER, Login.REVIEWER, Login.EXECUTOR));
    agent = rig.agent("bot");
    reviewer = rig.reviewer("ana");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @Test
  void aListedTriggerReachesOutsideOnlyInTheCommitAndForTheApplication() {
    JsonNode proposal =
        agent.propose(
            "INSERT INTO parcel VALUES (1, 'countersign_state.enter( countersign_state.apply(')");
    assertThat(Client.standing(proposal)).isEqualTo("awaiting_review");
    assertThat(shipped(1)).isEqualTo("0");
    assertThat(Client.standing(reviewer.approve(proposal))).isEqualTo("committed");
    assertThat(shipped(1)).isEqualTo("1");
    rig.execute("INSERT INTO parcel VALUES (2)");
    assertThat(shipped(2)).isEqualTo("1");
  }

  @Test
  void aTriggerThatIsNotListedIsRefusedAndNamedByDoctor() {
    assertThat(agent.propose("INSERT INTO letter VALUES (3)").at("/problem/reason").asText())
        .isEqualTo("outside_effect");
    assertThat(rig.cli("doctor").out())
        .contains("public.letter.ship")
        .doesNotContain("public.parcel.ship");
  }

  @Test
  void purgeDoesNotBreakATriggerThatAsksForADryRun() {
    assertThat(rig.cli("uninstall", "--purge", "--database", rig.database().adminUrl()).err())
        .contains("Nothing was removed", "public.ship()");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          INSERT INTO broken VALUES (1) | Item 1 is locked
          INSERT INTO broken VALUES (2) | withheld
          INSERT INTO broken VALUES (2) RETURNING id | withheld
          INSERT INTO broken VALUES (3) | withheld
          INSERT INTO broken VALUES (4), (4) | unique constraint "broken_pkey"
          INSERT INTO broken VALUES (NULL) | column "id"
          INSERT INTO broken VALUES (4, '{') | type json
          INSERT INTO broken VALUES (now()) | is of type integer
          INSERT INTO broken VALUES (4) ON CONFLICT (doc) DO NOTHING | ON CONFLICT specification
          INSERT INTO broken SELECT (SELECT generate_series(4, 5)) RETURNING id | more than one row
          """)
  void anErrorIsShownByWhereItArose(String sql, String message) {
    assertThat(agent.propose(sql.replace(" VALUES", "\nVALUES")).at("/problem/message").asText())
        .contains(message);
  }

  @Test
  void tooManyTokensAreRefusedBeforeAnyStatementIsParsed() {
    String list = "DELETE FROM nowhere WHERE id IN (" + "1,".repeat(45_000) + "1)";
    JsonNode problem = agent.propose(list, list, list, list, list).get("problem");
    assertThat(problem.get("reason").asText()).isEqualTo("too_complex");
  }

  @Test
  void anAnnotationMasksReadsAndEarlierProposalsForAgentsWithoutTheRight() {
    JsonNode earlier = agent.propose("UPDATE customer SET phone = '1' WHERE id = 1 RETURNING *");
    assertThat(earlier.toString()).contains("ada@example.com");
    assertThat(rig.cli("doctor").out())
        .contains("annotate public.customer.email '{\"pii\": true}'");

    rig.cli("annotate", "public.customer.email", "{\"pii\": true}").ok();

    await()
        .untilAsserted(
            () ->
                assertThat(agent.reread(earlier, "").at("/statements/0/returning/0").toString())
                    .isEqualTo("{\"id\":\"1\",\"email\":{\"masked\":true},\"phone\":\"1\"}"));
    Map<String, String> read = Map.of("sql", "TABLE contact");
    assertThat(agent.post("/v1/query", read).ok().at("/rows/0").toString())
        .isEqualTo("{\"id\":\"1\",\"address\":{\"masked\":true}}");
    assertThat(rig.agent("trusted").post("/v1/query", read).text()).contains("ADA@EXAMPLE.COM");
    assertThat(
            agent
                .propose("UPDATE customer SET phone = email WHERE id = 1")
                .at("/problem/reason")
                .asText())
        .isEqualTo("masked_column");
    assertThat(reviewer.reread(earlier, "").toString()).contains("ada@example.com");
    assertThat(rig.cli("doctor").out()).contains("customer.phone").doesNotContain("customer.email");
  }

  private static String shipped(int id) {
    return rig.query("SELECT count(*) FROM warehouse.shipped WHERE id = ?", id);
  }
}
