package dev.countersign.system.audit;

import static dev.countersign.system.audit.Audited.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.ExportLine;
import dev.countersign.cli.Main;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.store.Jdbc;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import dev.countersign.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One short log, replayed from damaged exports, into awkward targets and across a kill. */
class ReplayFaultsTest {
  private static final String SCHEMA =
      """
      CREATE TABLE item (id serial PRIMARY KEY, n int);
      INSERT INTO item VALUES (2147483647, 0), (2000000000, 0);
      CREATE SEQUENCE short MAXVALUE 9999; CREATE SEQUENCE wide; CREATE SEQUENCE down INCREMENT -1 MINVALUE -99;
      CREATE TABLE ticket (code int DEFAULT 20260000 + nextval('short'), id int DEFAULT nextval('wide'),
        rank int DEFAULT nextval('down'));
      CREATE TABLE seat (id int PRIMARY KEY DEFERRABLE, holder varchar UNIQUE DEFERRABLE INITIALLY DEFERRED,
        aisle int, "odd ? name" int, first int, last int, UNIQUE NULLS NOT DISTINCT (aisle, "odd ? name") DEFERRABLE,
        CONSTRAINT overlap EXCLUDE USING gist (int4range(first, last) WITH &&) WHERE (first > 0) DEFERRABLE);
      INSERT INTO seat VALUES (1, NULL, 1, 1, 0, 50);
      CREATE TABLE visit (id int, day int, UNIQUE (id, day) DEFERRABLE) PARTITION BY RANGE (day);
      CREATE TABLE visit_early PARTITION OF visit FOR VALUES FROM (0) TO (5);
      CREATE TABLE visit_late PARTITION OF visit DEFAULT;
      GRANT ALL ON ALL TABLES IN SCHEMA public TO $role; GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO $role
      """;

  private static final List<String> WRITES =
      List.of(
          "INSERT INTO item (n) VALUES (1), (2)",
          "UPDATE item SET n = n + 1 WHERE n = 0",
          "INSERT INTO ticket (id, rank) VALUES (DEFAULT, DEFAULT), (2147483647, -99)",
          "INSERT INTO seat VALUES (2, NULL, 2, NULL, 10, 20)",
          "UPDATE seat SET holder = 'ana' WHERE id = 1",
          "INSERT INTO visit VALUES (1, 1), (1, 7)");

  private static Rig rig;
  private static Audited audit;
  private static List<Event> log;
  private static String whole;

  /** The second commit's outcome and its two rows. */
  private static List<Event> second;

  private LocalDatabase copy;

  @BeforeAll
  static void write() {
    rig =
        Rig.install(
                SCHEMA,
                "agents: {bot: {role: $role, profile: controlled_dml, rules: [{name: all, when: {max_rows: 9}, then: approve}]}}")
            .serveAll();
    audit = new Audited(rig);
    Client bot = rig.agent("bot");
    List<String> ids = WRITES.stream().map(sql -> bot.propose(sql).get("id").asText()).toList();
    assertThat(rig.query("SELECT count(*) FROM countersign.outcome WHERE state = 'committed'"))
        .isEqualTo("6");
    audit.awaitEachRecordOnce();
    rig.stop();
    log = audit.events();
    whole = audit.save("audit", "export");
    second =
        log.stream()
            .filter(event -> ids.get(1).equals(event.proposalId()))
            .filter(event -> event.type().matches("outcome|row_change"))
            .toList();
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @BeforeEach
  void makeCopy() {
    copy = TestServers.newDatabase();
    copy.execute(SCHEMA.replace("$role", rig.role()));
  }

  @AfterEach
  void dropCopy() {
    copy.close();
  }

  @Test
  void rangesFollowOneAnotherWhereverTheyAreCut() {
    // Between two commits, and then between an outcome and its rows.
    String early = log.get((int) second.get(0).seq() - 2).time().plusNanos(1).toString();
    String within = second.get(0).time().plusNanos(1).toString();
    replay(audit.save("audit", "export", "--until", early)).ok();
    replay(audit.save("audit", "export", "--since", early, "--until", within)).ok();
    replay(audit.save("audit", "export", "--since", within)).ok();
    assertIdentical();
  }

  @Test
  void aGapIsRefusedUnlessTheBackupsMomentIsGiven() {
    String later = log.get((int) second.get(2).seq()).time().toString();
    String tail = audit.save("audit", "export", "--since", later);
    assertRefused(replay(tail), "has not taken in seq 1 to " + second.get(2).seq());
    replay(whole, "--until", Long.toString(second.get(0).seq() - 1)).ok();
    assertRefused(replay(tail), "--since");

    // A mistaken moment that applies nothing leaves the position alone.
    replay(whole, "--since", "2999-01-01").ok();
    assertThat(replay(tail, "--since", later, "--dry-run").ok()).contains("apply 4 proposals");
    replay(whole).ok();
    assertIdentical();
  }

  @Test
  void aWithheldRecordStopsItUnlessTheTargetIsPastThat() throws IOException {
    long before = second.get(0).seq() - 1;
    for (long seq = before; seq <= second.get(2).seq(); seq++) {
      long hidden = seq;
      assertRefused(
          replay(export(1, event -> event.seq() == hidden)),
          "seq " + hidden + ", whose record is withheld");
      assertThat(copy.query("SELECT count(*), sum(n) FROM item")).isEqualTo("4|3");
    }
    String holed = export(1, event -> event.equals(second.get(1)));
    replay(holed, "--until", Long.toString(before)).ok();
    replay(whole, "--until", Long.toString(second.get(0).seq())).ok();
    replay(holed).ok();
    assertIdentical();
  }

  @Test
  void aPartOfACommitIsRefused() throws IOException {
    assertRefused(
        replay(export(second.get(1).seq(), event -> false), "--since", "2000-01-01"),
        "rows of proposal " + second.get(0).proposalId() + " are missing");
    assertRefused(replay(export(1, event -> event.seq() == log.size())), "is withheld");
    assertThat(copy.query("SELECT count(*) FROM visit")).isEqualTo("0");
  }

  @Test
  void recordsThatItMayNotReadAreNotTakenForNone() {
    String login = rig.database().unique("replayer");
    rig.execute(
        "CREATE ROLE %1$s LOGIN IN ROLE $role; GRANT SET ON PARAMETER session_replication_role TO %1$s;"
                .formatted(login)
            + " GRANT CREATE ON DATABASE %s TO %s".formatted(rig.database().name(), login));
    String[] words = {
      "audit",
      "replay",
      "--dry-run",
      "--into",
      rig.database().url().replace("//", "//" + login + "@")
    };
    Rig.Output refused = rig.cli(words);
    assertRefused(refused, "GRANT SELECT ON countersign.outcome");
    rig.cli("audit", "replay", "--dry-run", "--into", words[4], "--since", "2999-01-01").ok();
    rig.execute(refused.err().substring(refused.err().indexOf("GRANT")));
    assertThat(rig.cli(words).ok()).contains("6 already there");

    replay(whole).ok();
    words[4] = copy.url().replace("//", "//" + login + "@");
    assertRefused(rig.cli(words), "GRANT SELECT, UPDATE ON countersign_replay.position");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      seat_pkey             | seat  | 2, NULL, 9, 9, 0, 0
      seat_holder_key       | seat  | 9, 'ana', 9, 9, 0, 0
      seat_aisle_odd        | seat  | 9, NULL, 2, NULL, 0, 0
      overlap               | seat  | 9, NULL, 9, 9, 15, 25
      visit_late_id_day_key | visit | 1, 7
      """)
  void aDeferrableConstraintStillHolds(String constraint, String table, String row) {
    String stray = "INSERT INTO %s VALUES (%s) RETURNING %1$s::text".formatted(table, row);
    String text = copy.query(stray);
    assertRefused(replay(whole), constraint);
    copy.query("DELETE FROM %1$s WHERE %1$s::text = ? RETURNING 1".formatted(table), text);
    replay(whole).ok();
    assertIdentical();
  }

  @Test
  void aForeignKeyStillHoldsAtBothEnds() {
    copy.execute(
        """
        CREATE TABLE day (d bigint PRIMARY KEY); INSERT INTO day VALUES (1);
        ALTER TABLE visit ADD CONSTRAINT known_day FOREIGN KEY (day) REFERENCES day;
        ALTER TABLE item ADD UNIQUE (id, n);
        CREATE TABLE part (item int, n bigint, CONSTRAINT part_of FOREIGN KEY (item, n) REFERENCES item (id, n));
        INSERT INTO part VALUES (2000000000, 0)
        """);
    assertRefused(replay(whole), "foreign key part_of");
    assertThat(copy.query("SELECT count(*) FROM item WHERE n = 0")).isEqualTo("2");
    copy.execute("UPDATE part SET n = NULL");
    assertRefused(replay(whole), "foreign key known_day");
    copy.execute("INSERT INTO day VALUES (7)");
    replay(whole).ok();
    copy.execute("DROP TABLE day, part CASCADE");
    assertIdentical();
  }

  @Test
  void noSequenceIsUsedUpByAValueThatItDidNotGive() {
    replay(whole).ok();
    assertThat(copy.query("SELECT nextval('short')")).isEqualTo("1");
    assertThat(copy.query("SELECT nextval('item_id_seq'), nextval('wide'), nextval('down')"))
        .isEqualTo(
            copy.query(
                "SELECT (SELECT max(id) + 1 FROM item WHERE id < 99), min(id) + 1, max(rank) - 1 FROM ticket"));
  }

  @Test
  void itResumesAfterAKillInsideACommit() throws Exception {
    try (Connection blocker = lockSecondCommit()) {
      Process process = new ProcessBuilder(command()).inheritIO().start();
      try {
        awaitBlockedFor("0s");
      } finally {
        process.destroyForcibly().waitFor();
      }
      blocker.rollback();
    }
    eventually(
        () ->
            assertThat(
                    copy.query(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
                            + " AND backend_type = 'client backend'"))
                .isEqualTo("1"));
    assertThat(copy.query("SELECT count(*), sum(n) FROM item")).isEqualTo("4|3");

    assertThat(replay(whole).ok()).contains("Applied 5 proposals", "1 already there");
    assertIdentical();
    assertThat(copy.query("SELECT nextval('item_id_seq') > max(id) FROM item WHERE id < 99"))
        .isEqualTo("t");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aTerminalShowsProgressAndIsClearedBeforeTheResult() throws Exception {
    String line = command().stream().map(word -> "'" + word + "'").collect(Collectors.joining(" "));
    try (Connection blocker = lockSecondCommit()) {
      Process process = new ProcessBuilder("script", "-qec", line, "/dev/null").start();
      try {
        awaitBlockedFor("600ms");
        blocker.rollback();
        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
            .containsPattern("\rReplaying: +\\d+%\r {15}\rApplied 6 proposals");
        assertThat(process.waitFor()).isZero();
      } finally {
        process.destroy();
      }
    }
  }

  /** Locks the row that the second commit writes last. */
  private Connection lockSecondCommit() throws SQLException {
    Connection blocker = copy.connect();
    blocker.setAutoCommit(false);
    Jdbc.script(
        blocker,
        "SELECT FROM item WHERE id = %s FOR UPDATE"
            .formatted(second.get(2).fields().at("/key/id").asText()));
    return blocker;
  }

  private void awaitBlockedFor(String interval) {
    eventually(
        () ->
            assertThat(
                    copy.query(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
                            + " AND wait_event_type = 'Lock' AND query_start < now() - ?::interval",
                        interval))
                .isEqualTo("1"));
  }

  /** The replay of the whole export, as a process of its own. */
  private List<String> command() {
    List<String> words =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "--home",
                rig.home().folder().toString()));
    words.addAll(arguments(whole));
    return words;
  }

  private List<String> arguments(String file) {
    return List.of("audit", "replay", "--into", copy.adminUrl(), "--file", file);
  }

  private Rig.Output replay(String file, String... options) {
    List<String> words = new ArrayList<>(arguments(file));
    words.addAll(List.of(options));
    return rig.cli(words.toArray(String[]::new));
  }

  /** An export that verifies, but that `audit export` would not write. */
  private static String export(long from, Predicate<Event> withheld) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Event event : log.subList((int) from - 1, log.size())) {
      boolean startsRange = lines.isEmpty() && from > 1;
      lines.add(
          new ExportLine(withheld.test(event) ? event.redacted() : event, startsRange).text());
    }
    return Files.write(Files.createTempFile(rig.home().folder(), "export", ""), lines).toString();
  }

  private static void assertRefused(Rig.Output output, String reason) {
    assertThat(output.status()).as(output.toString()).isOne();
    assertThat(output.out() + output.err()).contains(reason);
  }

  private void assertIdentical() {
    assertThat(Audited.contents(copy)).isEqualTo(Audited.contents(rig.database()));
  }
}
