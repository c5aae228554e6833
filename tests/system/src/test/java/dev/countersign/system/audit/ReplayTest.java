package dev.countersign.system.audit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import dev.countersign.testing.TestServers;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class ReplayTest {
  private static final String SCHEMA =
      """
      CREATE TABLE account (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, balance numeric NOT NULL DEFAULT 0,
        doubled numeric GENERATED ALWAYS AS (balance * 2) STORED, touched timestamptz, open boolean DEFAULT true);
      CREATE TABLE entry (id bigserial PRIMARY KEY, account int REFERENCES account ON DELETE CASCADE ON UPDATE CASCADE,
        "odd ? name" json, data bytea, tags text[], ratio float8, code char(4), span interval);
      CREATE TABLE trail (account int, note text);
      CREATE TABLE seat (id int PRIMARY KEY DEFERRABLE, holder int UNIQUE);
      CREATE TABLE visit (id int, day int, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
      CREATE TABLE visit_early PARTITION OF visit FOR VALUES FROM (0) TO (5);
      CREATE TABLE visit_late PARTITION OF visit DEFAULT;
      CREATE SCHEMA ext; CREATE EXTENSION ltree SCHEMA ext;
      CREATE TABLE node (path ext.ltree PRIMARY KEY, n int); INSERT INTO node VALUES ('a.b', 0);
      CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.touched = now(); RETURN NEW; END $$;
      CREATE TRIGGER stamp BEFORE UPDATE ON account FOR EACH ROW EXECUTE FUNCTION stamp();
      CREATE FUNCTION follow() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO trail VALUES (OLD.id, TG_OP); RETURN NULL; END $$;
      CREATE TRIGGER follow AFTER UPDATE OR DELETE ON account FOR EACH ROW EXECUTE FUNCTION follow();
      ALTER TABLE account ENABLE ALWAYS TRIGGER follow;
      INSERT INTO account (balance) SELECT generate_series(1, 6);
      INSERT INTO seat SELECT n, n FROM generate_series(1, 4) n;
      INSERT INTO visit SELECT n, n FROM generate_series(1, 6) n;
      GRANT ALL ON ALL TABLES IN SCHEMA public TO $role; GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO $role;
      GRANT CREATE ON SCHEMA public TO $role; ALTER TABLE seat OWNER TO $role
      """;

  private static final String AGENT =
      "agents: {bot: {role: $role, profile: admin, rules: [{name: all, when: {max_rows: 1000}, then: approve}]}}";

  private static final List<List<String>> WRITES =
      List.of(
          List.of("UPDATE account SET balance = balance * 2 + 0.10 WHERE id % 3 = $n % 3"),
          List.of(
              "UPDATE account SET open = NOT open WHERE id = $n",
              "UPDATE node SET n = n + 1 WHERE true"),
          List.of("INSERT INTO account (balance) VALUES ($n)"),
          List.of("DELETE FROM account WHERE id = (SELECT min(id) FROM account WHERE id > $n + 2)"),
          List.of("UPDATE account SET id = DEFAULT WHERE id = (SELECT max(id) FROM account)"),
          List.of(
              "INSERT INTO entry SELECT $n * 1000 + (SELECT count(*) FROM trail) * 10000 + id, id, '{\"b\": 1.0,  \"a\": null}', '\\x00ff',"
                  + " ARRAY['a,\"b', NULL, E'it''s \\\\ {x} ?; é'], 1 / 3.0, 'x', '1 mon -2 s' FROM account WHERE id > $n"),
          List.of("INSERT INTO entry (\"odd ? name\") VALUES ('null'), (NULL)"),
          List.of("UPDATE entry SET \"odd ? name\" = '[$n]', code = '$n' WHERE id % 2 = $n % 2"),
          List.of("DELETE FROM entry WHERE id % 4 = $n % 4"),
          List.of("UPDATE trail SET account = account + 1 WHERE account < $n"),
          List.of(
              "DELETE FROM trail WHERE ctid = (SELECT min(ctid) FROM trail WHERE account > $n)"),
          List.of("UPDATE seat SET id = id + 1 WHERE id > 0"),
          List.of(
              "UPDATE seat SET holder = -holder WHERE id > 0",
              "UPDATE seat SET holder = 1 + -holder % 4 WHERE id > 0"),
          List.of("UPDATE visit SET day = (day + $n) % 10 WHERE id <= $n"));

  @Test
  void seededHistoriesOfConcurrentWritersReplayToAnIdenticalDatabase() {
    try (Rig rig = Rig.install(SCHEMA, AGENT).serveAll();
        LocalDatabase copy = copy(rig)) {
      Audited audit = new Audited(rig);
      Client bot = rig.agent("bot");
      long applied = 0;
      for (int seed = 1; seed <= 3; seed++) {
        // The middle history is filled in from the tables, in place of being streamed.
        if (seed == 2) {
          rig.serve(EnumSet.range(Login.PROPOSER, Login.EXECUTOR));
        }
        writeConcurrently(bot, seed);
        if (seed == 2) {
          rig.execute("DELETE FROM countersign_state.audit_position");
          rig.serveAll();
        }
        audit.awaitEachRecordOnce();
        applied +=
            audit.json(0, "audit", "replay", "--into", copy.adminUrl()).get("applied").asLong();
        assertThat(Audited.contents(copy))
            .as("seed " + seed)
            .isEqualTo(Audited.contents(rig.database()));
      }
      assertThat(applied)
          .isGreaterThan(60)
          .hasToString(
              rig.query("SELECT count(*) FROM countersign.outcome WHERE state = 'committed'"));
      assertThat(audit.json(0, "audit", "replay", "--into", copy.adminUrl()).get("applied").asInt())
          .isZero();
      assertThat(copy.query("SELECT nextval('account_id_seq') > (SELECT max(id) FROM account)"))
          .isEqualTo("t");
      assertThat(copy.query("SELECT nextval('entry_id_seq') > (SELECT max(id) FROM entry)"))
          .isEqualTo("t");
      assertThat(copy.query("SELECT tgenabled FROM pg_trigger WHERE tgname = 'follow'"))
          .isEqualTo("A");
    }
  }

  @Test
  void stopsSkipsResumesAndRepeatsSchemaChanges() {
    try (Rig rig = Rig.install(SCHEMA, AGENT).serveAll();
        LocalDatabase copy = copy(rig);
        LocalDatabase later = copy(rig)) {
      Audited audit = new Audited(rig);
      Client bot = rig.agent("bot");
      JsonNode first = bot.propose("UPDATE seat SET holder = 11 WHERE id = 1");
      String between = rig.query("SELECT clock_timestamp()");
      String second =
          bot.propose("UPDATE seat SET holder = holder + 10 WHERE id IN (2, 3)").get("id").asText();
      Rig.commit(bot, rig.reviewer("ana"), "ALTER TABLE seat ADD COLUMN label text");
      Audited.eventually(
          () ->
              assertThat(
                      Client.standing(bot.propose("UPDATE seat SET label = 'aisle' WHERE id = 4")))
                  .isEqualTo("committed"));
      audit.awaitEachRecordOnce();
      String file = audit.save("audit", "export");
      String into = copy.adminUrl();
      List<String> untouched = Audited.contents(copy);

      assertThat(
              audit.json(0, "audit", "replay", "--into", into, "--dry-run").get("applied").asInt())
          .isEqualTo(4);
      assertThat(rig.cli("audit", "replay", "--into", into, "--skip", "ffffffff").status())
          .isEqualTo(2);
      assertThat(
              rig.cli(
                      "audit",
                      "replay",
                      "--into",
                      into,
                      "--file",
                      audit.save("audit", "export", "--redact"))
                  .err())
          .contains("without --redact");
      assertThat(
              rig.cli(
                      "audit",
                      "replay",
                      "--into",
                      copy.url().replace("//", "//" + unprivileged(copy) + "@"))
                  .err())
          .contains("GRANT SET ON PARAMETER");
      assertThat(Audited.contents(copy)).isEqualTo(untouched);
      assertThat(copy.query("SELECT to_regnamespace('countersign_replay')")).isEmpty();

      assertThat(Client.standing(first)).isEqualTo("committed");
      audit.json(0, "audit", "replay", "--into", into, "--file", file, "--until", between);
      assertThat(seats(copy)).isEqualTo("(1,11) (2,2) (3,3) (4,4)");
      copy.execute("UPDATE seat SET holder = 99 WHERE id = 3");
      Rig.Output stopped = rig.cli("audit", "replay", "--into", into);
      assertThat(stopped.status()).isOne();
      assertThat(stopped.out())
          .contains(
              second, "public.seat {\"id\":\"3\"}", "holder is '99' in the target, but was '3'");
      assertThat(seats(copy)).isEqualTo("(1,11) (2,2) (3,99) (4,4)");
      audit.json(0, "audit", "replay", "--into", into, "--skip", second.substring(0, 8));
      assertThat(seats(copy)).isEqualTo("(1,11,) (2,2,) (3,99,) (4,4,aisle)");

      String seq = audit.json(0, "audit", "history", second).at("/events/5/seq").asText();
      audit.json(
          0, "audit", "replay", "--into", later.adminUrl(), "--since", between, "--until", seq);
      assertThat(seats(later)).isEqualTo("(1,1) (2,12) (3,13) (4,4)");
    }
  }

  private static void writeConcurrently(Client bot, int seed) {
    ExecutorService threads = Executors.newFixedThreadPool(4);
    Random random = new Random(seed);
    List<CompletableFuture<JsonNode>> answers = new ArrayList<>();
    for (int i = 0; i < 3 * WRITES.size(); i++) {
      String n = Integer.toString(1 + random.nextInt(6));
      List<Map<String, String>> statements =
          WRITES.get(random.nextInt(WRITES.size())).stream()
              .map(sql -> Map.of("sql", sql.replace("$n", n)))
              .toList();
      answers.add(CompletableFuture.supplyAsync(() -> bot.propose(statements.toArray()), threads));
    }
    threads.shutdown();
    assertThat(answers)
        .extracting(answer -> Client.standing(answer.join()))
        .allMatch(
            end ->
                end.matches(
                    "committed|(rejected|failed) (no_effect|.*violation|lock_timeout|deadlock.*|too_many_attempts|serialization.*)"));
  }

  private static LocalDatabase copy(Rig rig) {
    LocalDatabase copy = TestServers.newDatabase();
    copy.execute(SCHEMA.replace("$role", rig.role()));
    return copy;
  }

  private static String unprivileged(LocalDatabase database) {
    database.execute("CREATE ROLE " + database.unique("plain") + " LOGIN");
    return database.unique("plain");
  }

  private static String seats(LocalDatabase database) {
    return database.query("SELECT string_agg(seat::text, ' ' ORDER BY id) FROM seat");
  }
}
