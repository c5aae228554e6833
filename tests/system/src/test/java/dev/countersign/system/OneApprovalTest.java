package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Everyday statements commit at their first approval, and a reviewer can approve a part. */
class OneApprovalTest {
  private static final String SCHEMA =
      """
      CREATE EXTENSION pgcrypto;
      CREATE TABLE person (id serial PRIMARY KEY, note text, doc jsonb, other int);
      INSERT INTO person (note) SELECT '' FROM generate_series(1, 20);
      CREATE TABLE pet (id serial PRIMARY KEY, person_id int REFERENCES person, tag text);
      CREATE TABLE session (id int PRIMARY KEY, expires timestamptz);
      CREATE TABLE price (sku text, day timestamptz, cents int, PRIMARY KEY (sku, day));
      INSERT INTO price VALUES ('a', '2030-01-01Z', 1), ('b "\\, c', '2030-01-01Z', 1), ('', '2030-01-01Z', 1), ('d', '2030-01-01Z', 1);
      CREATE TABLE price_log (id serial PRIMARY KEY, sku text, query text);
      CREATE TABLE folder (id int PRIMARY KEY, parent int REFERENCES folder ON DELETE CASCADE);
      INSERT INTO folder VALUES (1, NULL), (2, 1), (3, NULL);
      CREATE TABLE file (id int PRIMARY KEY, state text, body text);
      INSERT INTO file VALUES (1, 'draft', repeat('0123456789', 500000));
      CREATE TABLE badge (id int PRIMARY KEY, "Secret Code" text);
      CREATE FUNCTION new_token(int) RETURNS text LANGUAGE sql AS $$ SELECT encode(gen_random_bytes($1), 'hex') $$;
      CREATE FUNCTION other_of(int) RETURNS int LANGUAGE sql AS 'SELECT other FROM person WHERE id = $1';
      CREATE FUNCTION log_price() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN INSERT INTO price_log (sku, query) VALUES (NEW.sku, left(current_query(), 200)); RETURN NULL; END';
      CREATE TRIGGER log AFTER UPDATE ON price FOR EACH ROW EXECUTE FUNCTION log_price();
      CREATE FUNCTION code() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW."Secret Code" = new_token(8); RETURN NEW; END';
      CREATE TRIGGER code BEFORE INSERT ON badge FOR EACH ROW EXECUTE FUNCTION code();
      GRANT ALL ON ALL TABLES IN SCHEMA public TO $role;
      GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO $role;
      """;
  private static final String SETTINGS =
      """
        time_zone: Asia/Tokyo
      agents:
        bot: {role: $role, profile: controlled_dml, allowed_functions: [public.new_token, public.other_of], limits: {max_rows: 20000}}
      """;

  private static Rig rig;
  private static Client bot;
  private static Client ana;

  @BeforeAll
  static void start() {
    rig = Rig.start(SCHEMA, SETTINGS);
    bot = rig.agent("bot");
    ana = rig.reviewer("ana");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  private static String revision(JsonNode proposal) {
    return Client.standing(proposal) + " " + proposal.get("revision");
  }

  private static List<String> cells(JsonNode proposal, String column) {
    return ana.changes(proposal).stream()
        .map(change -> change.get("key") + " " + change.at("/new/" + column))
        .sorted()
        .toList();
  }

  private static Client.Answer leaveOut(JsonNode proposal, String table, Map<String, Object> key) {
    return ana.post(
        Client.path(proposal) + "/leave-out?wait=60",
        Map.of(
            "digest",
            proposal.at("/effect/digest").asText(),
            "rows",
            List.of(Map.of("table", table, "key", key))));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "crypt('pw', gen_salt('bf', 4))",
        "'gone-' || gen_random_uuid() || new_token((random() * 9)::int + 1)",
        "id || to_char(clock_timestamp(), 'SS.US') || extract(epoch FROM now())"
      })
  void theDrawnValuesThatWereShownCommitInWhateverOrderTheRowsCome(String value) {
    JsonNode proposal = bot.propose("UPDATE person SET note = " + value + " WHERE id + 0 <= 3");
    List<String> shown = cells(proposal, "note");
    rig.execute("UPDATE person SET other = 1 WHERE id = 1");

    JsonNode done = ana.approve(proposal);

    assertThat(revision(done)).isEqualTo("committed 1");
    assertThat(cells(done, "note")).isEqualTo(shown);
    assertThat(rig.query("SELECT count(DISTINCT note) FROM person WHERE id <= 3")).isEqualTo("3");
    assertThat(proposal.at("/statements/0/provisional").asBoolean()).isTrue();
    assertThat(done.at("/statements/0/provisional").toString()).isEqualTo("false");
  }

  @Test
  void chancePicksNothingAfterTheApproval() {
    rig.execute("INSERT INTO pet (tag) VALUES ('lot'), ('lot')");
    JsonNode proposal =
        bot.propose(
            "DELETE FROM pet WHERE CASE WHEN tag = 'lot' THEN random() < 2 AND person_id IS NULL END");
    rig.execute("INSERT INTO pet (tag, person_id) VALUES ('lot', 1)");

    assertThat(revision(ana.approve(proposal))).isEqualTo("awaiting_review 2");
  }

  @Test
  void aFunctionThatOnlyReadsIsNotFrozen() {
    rig.execute("UPDATE person SET other = 5 WHERE id = 5");
    JsonNode proposal = bot.propose("UPDATE person SET note = other_of(5) WHERE id = 6");
    rig.execute("UPDATE person SET other = 6 WHERE id = 5");

    assertThat(revision(ana.approve(proposal))).isEqualTo("awaiting_review 2");
  }

  @Test
  void currvalFollowsADrawnNextvalAndADefault() {
    String pet = "INSERT INTO pet (person_id, tag) VALUES (currval('person_id_seq'), 'kept')";
    Rig.commit(
        bot,
        ana,
        "INSERT INTO person (id, note) VALUES (nextval('person_id_seq'::regclass), 'named')",
        pet);
    Rig.commit(bot, ana, "INSERT INTO person (note) VALUES ('default')", pet);

    assertThat(
            rig.query(
                "SELECT string_agg(note, ' ' ORDER BY note) FROM pet JOIN person p ON p.id = person_id WHERE tag = 'kept'"))
        .isEqualTo("default named");
  }

  @Test
  void aSmallChangeToALargeRowIsRecordedWithoutItsBulkAndUndone() {
    JsonNode done = Rig.commit(bot, ana, "UPDATE file SET state = 'sent' WHERE id = 1");
    assertThat(ana.changes(done).get(0).get("new").toString())
        .isEqualTo("{\"id\":\"1\",\"state\":\"sent\"}");

    assertThat(
            Client.standing(
                ana.approve(bot.post(Client.path(done) + "/undo?wait=60", Map.of()).ok())))
        .isEqualTo("committed");
    assertThat(rig.query("SELECT state, length(body) FROM file")).isEqualTo("draft|5000000");
    assertThat(Client.standing(bot.propose("DELETE FROM file WHERE id = 1")))
        .isEqualTo("rejected row_too_large");
  }

  @Test
  void aTriggersValueThatCannotBeBoundGetsTheSettingToPaste() {
    JsonNode proposal = bot.propose("INSERT INTO badge VALUES (1)");

    assertThat(Client.standing(proposal)).isEqualTo("rejected nondeterministic_effect");
    assertThat(proposal.at("/problem/hint").asText())
        .endsWith("unbound_columns: [\"public.badge.\\\"Secret Code\\\"\"]");
  }

  @Test
  void theseRowsOfASetThatGrowsBetweenAnyTwoRunsCommitAndNoOthers() {
    rig.execute(
        "INSERT INTO session SELECT g, now() + (g - 5) * interval '2 ms' FROM generate_series(1, 20000) g");
    JsonNode proposal = bot.propose("DELETE FROM session WHERE expires < now()");
    assertThat(ana.reread(proposal, "").at("/review/why").asText()).contains("more rows");

    assertThat(revision(ana.approve(proposal, "these_rows"))).isEqualTo("committed 1");
    assertThat(rig.query("SELECT min(id) - 1 FROM session"))
        .isEqualTo(proposal.at("/effect/rows").asText());
  }

  @Test
  void anApprovedRowThatNoLongerMatchesSendsItBack() {
    rig.execute("UPDATE person SET other = 7 WHERE id = 10");
    JsonNode proposal = bot.propose("UPDATE person SET note = 'seven' WHERE other = 7");
    rig.execute("UPDATE person SET other = CASE id WHEN 11 THEN 7 END WHERE id IN (10, 11)");

    assertThat(revision(ana.approve(proposal, "these_rows"))).isEqualTo("awaiting_review 2");
  }

  @Test
  void rowsAreLeftOutWithTheirSideEffects() {
    JsonNode first =
        bot.propose(
            Map.of(
                "sql",
                "UPDATE price SET cents = $1 WHERE true",
                "params",
                List.of(2),
                "expect_rows",
                4));
    JsonNode logged =
        ana.changes(first).stream()
            .filter(change -> change.get("side_effect").asBoolean())
            .findFirst()
            .orElseThrow();
    Client.Answer refused =
        leaveOut(first, "public.price_log", Map.of("id", logged.at("/key/id").asInt()));
    assertThat(refused.refusal() + refused.text()).contains("400 invalid_request", "trigger");
    assertThat(leaveOut(first, "public.price", Map.of("sku", "a")).refusal())
        .isEqualTo("400 invalid_request");

    String day = "2030-01-01 00:00:00+00";
    JsonNode second = leaveOut(first, "public.price", Map.of("sku", "b \"\\, c", "day", day)).ok();
    assertThat(leaveOut(first, "public.price", Map.of("sku", "a", "day", day)).refusal())
        .isEqualTo("409 stale_digest");
    rig.cli(
            ana,
            "leave-out",
            first.get("id").asText(),
            "--digest",
            second.at("/effect/digest").asText(),
            "public.price",
            "sku=",
            "day=" + day)
        .ok();
    ana.approve(ana.reread(first, ""));

    JsonNode done = bot.reread(first, "");
    assertThat(revision(done) + " " + done.get("left_out")).isEqualTo("committed 3 2");
    assertThat(rig.query("SELECT string_agg(sku, ',' ORDER BY sku) FROM price WHERE cents = 2"))
        .isEqualTo("a,d");
    assertThat(rig.query("SELECT string_agg(sku, ',' ORDER BY sku) FROM price_log"))
        .isEqualTo("a,d");
  }

  @Test
  void aRowThatACascadeStillReachesIsNotLeftOutAndNothingIsLost() {
    JsonNode again =
        leaveOut(bot.propose("DELETE FROM folder WHERE true"), "public.folder", Map.of("id", "2"))
            .ok();

    assertThat(revision(again) + " " + again.get("left_out") + " " + again.at("/effect/rows"))
        .isEqualTo("awaiting_review 2 0 3");
    assertThat(again.at("/review/why").asText()).contains("could not be left out", "cascade");
  }
}
