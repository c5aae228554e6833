package dev.countersign.system.audit;

import static dev.countersign.system.audit.Audited.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Link;
import dev.countersign.audit.chain.SigningKey;
import dev.countersign.audit.records.KeyRecords;
import dev.countersign.auditor.stream.Auditor;
import dev.countersign.auditor.stream.AuditorStatus;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.platform.kafka.Topics;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Topic;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test leaves behind what one fault would, and expects each record in the log once. */
class AuditorFaultsTest {
  private static Rig rig;
  private static Audited audit;
  private static Client bot;
  private static Auditor auditor;
  private static String slot;
  private int actionsBefore;

  @BeforeAll
  static void start() {
    rig =
        Rig.start(
            """
            CREATE TABLE counter (id int PRIMARY KEY, n int, note text);
            INSERT INTO counter SELECT generate_series(1, 3), 0;
            GRANT ALL ON counter TO $role
            """,
            "agents: {bot: {role: $role, profile: controlled_dml, rules: [{name: all, when: {tables: [public.counter]}, then: approve}]}}");
    audit = new Audited(rig);
    bot = rig.agent("bot");
    slot = rig.settings().installation().slot();
    commit();
    auditor = audit.startAuditor();
    audit.awaitEachRecordOnce();
  }

  @AfterAll
  static void stop() {
    auditor.close();
    rig.close();
  }

  @BeforeEach
  void noteActions() {
    actionsBefore = audit.auditorActions().size();
  }

  @AfterEach
  void theLogIsWhole() {
    commit();
    audit.awaitEachRecordOnce();
    assertThat(
            audit.json(0, "audit", "verify", "--against-database").at("/database/matched").asInt())
        .isEqualTo(audit.recordIds().size());
  }

  @Test
  void killedInTheMiddleOfAKafkaTransaction() throws Exception {
    stopAuditor();
    commit();
    List<Event> log = audit.events();
    Event unfinished = Event.after(log.get(log.size() - 1).link(), "proposal", null, "00", "{}");
    Producer<byte[], byte[]> killed = producer(Map.of("transactional.id", audit.topic().name()));
    killed.initTransactions();
    killed.beginTransaction();
    killed
        .send(new ProducerRecord<>(audit.topic().name(), Codec.encode(unfinished.toAvro())))
        .get();
    killed.close(Duration.ZERO);
    auditor = audit.startAuditor();
    assertThat(newActions()).isEmpty();
  }

  @Test
  void killedAfterKafkaCommittedAndBeforeThePositionWasSaved() {
    audit.awaitPosition();
    rig.execute("CREATE TABLE countersign_state.kept AS TABLE countersign_state.audit_position");
    commit();
    audit.awaitPosition();
    stopAuditor();
    rig.execute(
        "DELETE FROM countersign_state.audit_position; INSERT INTO countersign_state.audit_position TABLE countersign_state.kept;"
            + " DROP TABLE countersign_state.kept");
    auditor = audit.startAuditor();
    assertThat(newActions()).isEmpty();
  }

  @Test
  void aStoppedAuditorLeavesNoSlotAndAPermanentOneIsReplaced() {
    stopAuditor();
    assertThat(slots()).isEmpty();
    rig.query("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", slot);
    commit();
    auditor = audit.startAuditor();
    eventually(() -> assertThat(slots()).containsExactly("temporary"));
  }

  @Test
  void anOpenTransactionThatDelaysTheSlotDelaysNoRecord() throws Exception {
    stopAuditor();
    try (Connection application = rig.database().connect()) {
      application.setAutoCommit(false);
      application.createStatement().execute("INSERT INTO counter VALUES (50, 0)");
      auditor = audit.startAuditor();
      eventually(() -> assertThat(slots()).isNotEmpty());
      commit();
      audit.awaitEachRecordOnce();
      stopAuditor();
      assertThat(slots()).isEmpty();
    }
    auditor = audit.startAuditor();
  }

  @Test
  void anIdleAuditorSendsOtherSlotsNothingAndStillLetsWalGo() {
    audit.awaitPosition();
    rig.query("SELECT pg_create_logical_replication_slot(?, 'test_decoding')", slot + "_other");
    try {
      rig.execute("UPDATE counter SET note = 'by the application' WHERE id = 1");
      awaitSlotAtEndOfWal();
      assertThat(
              rig.database()
                  .rows(
                      "SELECT data FROM pg_logical_slot_get_changes(?, NULL, NULL, 'skip-empty-xacts', '1')",
                      slot + "_other"))
          .hasSize(3)
          .anyMatch(line -> line.contains("by the application"));
    } finally {
      rig.query("SELECT pg_drop_replication_slot(?)", slot + "_other");
    }
  }

  @Test
  void debeziumStreamsFromAnIpv6Address() {
    stopAuditor();
    DatabaseUrl url = rig.home().url(rig.settings(), Login.AUDITOR);
    // The test server's own address, in IPv6's notation.
    String host = "[::ffff:127.0.0.1]:" + rig.database().port();
    auditor =
        audit.newAuditor(
            new DatabaseUrl(host, url.database(), url.user(), url.password(), url.parameters()));
    auditor.start().join();
    eventually(() -> assertThat(slots()).containsExactly("temporary"));
    commit();
    awaitSlotAtEndOfWal();
  }

  @Test
  void thePositionIsLost() {
    stopAuditor();
    commit();
    rig.execute("DELETE FROM countersign_state.audit_position");
    auditor = audit.startAuditor();
    assertThat(newActions()).isEmpty();
  }

  @Test
  void theTopicIsLost() throws Exception {
    audit.awaitPosition();
    String checkpoint = audit.save("audit", "checkpoint");
    stopAuditor();
    try (Admin admin = KafkaClients.admin(rig.settings().kafka())) {
      admin.deleteTopics(List.of(audit.topic().name())).all().get();
      admin.createTopics(List.of(Topics.spec(Topic.AUDIT, rig.settings().kafka()))).all().get();
    }
    eventually(() -> assertThat(rig.cli("audit", "verify").status()).isZero());
    auditor = audit.startAuditor();
    assertThat(newActions()).containsExactly("audit_log_shortened");
    assertThat(
            audit
                .json(1, "audit", "verify", "--checkpoint", checkpoint)
                .at("/flaw/reason")
                .asText())
        .containsAnyOf("rewritten", "cut off");
  }

  @Test
  void aRecordIsKeptOutOfThePublication() {
    rig.execute(
        """
        BEGIN; ALTER PUBLICATION countersign DROP TABLE countersign.admin_event;
        INSERT INTO countersign.admin_event (action, actor, detail) VALUES ('unseen', 'test', '{}');
        ALTER PUBLICATION countersign ADD TABLE countersign.admin_event; COMMIT
        """);
    audit.awaitEachRecordOnce();
  }

  @Test
  void aSlowTransactionIsNotTakenForOneThatRolledBack() throws Exception {
    rig.query("SELECT nextval('countersign.record_id')");
    try (Connection slow = rig.database().connect()) {
      slow.setAutoCommit(false);
      slow.createStatement()
          .execute(
              "INSERT INTO countersign.admin_event (action, actor, detail) VALUES ('slow', 'test', '{}')");
      commit();
      audit.awaitPosition();
      slow.commit();
    }
    audit.awaitEachRecordOnce();
    // The id that was never used is forgotten, so the position does not grow with the log.
    eventually(
        () ->
            assertThat(rig.query("SELECT logged::text FROM countersign_state.audit_position"))
                .matches("\\{\\[1,\\d+\\)}"));
  }

  @Test
  void aStandbyTakesOverWithARotatedKey() throws Exception {
    Auditor first = auditor;
    auditor = audit.startAuditor();
    try (first) {
      assertThat(auditor.status().role()).isEqualTo(AuditorStatus.Role.STANDBY);
      SigningKey old = AuditKeys.ensure(rig.home());
      String newKey;
      try (Connection admin = rig.database().connect()) {
        newKey = Jdbc.transaction(admin, each -> new KeyRecords(each, rig.home()).rotate("test"));
      }
      eventually(
          () ->
              assertThat(audit.json(0, "audit", "checkpoint").get("signature").asText())
                  .startsWith(newKey));
      assertThat(auditor.status().events()).isZero();
      List<Event> log = audit.events();
      Link after = log.get(log.size() - 1).link();
      assertThat(AuditKeys.trusted(rig.home()).flaw(after, old.sign(after))).contains("rotated");
      commit();
    }
    eventually(() -> assertThat(auditor.status().role()).isEqualTo(AuditorStatus.Role.ACTIVE));
  }

  @Test
  void itsConnectionsAreCut() {
    rig.query(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename LIKE '%auditor' AND datname = current_database()");
    commit();
    awaitSlotAtEndOfWal();
    assertThat(newActions()).isEmpty();
  }

  @Test
  void refusesATopicThatForgets() throws Exception {
    stopAuditor();
    setRetention("86400000");
    try (Auditor refused = audit.newAuditor()) {
      assertThatThrownBy(() -> refused.start().join())
          .hasMessageContaining("--add-config retention.ms=-1");
    } finally {
      setRetention("-1");
      auditor = audit.startAuditor();
    }
  }

  @Test
  void theLargestRowDoesNotStopTheLog() {
    rig.execute("INSERT INTO counter VALUES (9, 0, repeat(chr(1), 4000000))");
    JsonNode update = bot.propose("UPDATE counter SET n = 1 WHERE id = 9");
    assertThat(Client.standing(update)).isIn("committed", "rejected row_too_large");
    rig.execute("UPDATE counter SET note = repeat('x', 4000000) WHERE id = 9");
    assertThat(Client.standing(bot.propose("UPDATE counter SET n = 2 WHERE id = 9")))
        .isEqualTo("committed");
  }

  private static List<String> slots() {
    return rig.database()
        .rows(
            "SELECT CASE WHEN temporary THEN 'temporary' ELSE 'permanent' END FROM pg_replication_slots WHERE slot_name = ?",
            slot);
  }

  private static void awaitSlotAtEndOfWal() {
    String end = rig.query("SELECT pg_current_wal_lsn()");
    String query =
        "SELECT count(*) FROM pg_replication_slots WHERE slot_name = ? AND confirmed_flush_lsn >= ?::pg_lsn";
    eventually(() -> assertThat(rig.query(query, slot, end)).isEqualTo("1"));
  }

  private static void commit() {
    assertThat(Client.standing(bot.propose("UPDATE counter SET n = n + 1 WHERE id <= 3")))
        .isEqualTo("committed");
  }

  private static void stopAuditor() {
    auditor.close();
    eventually(
        () ->
            assertThat(
                    rig.query(
                        "SELECT count(*) FROM pg_stat_activity WHERE usename LIKE '%auditor' AND datname = current_database()"))
                .isEqualTo("0"));
  }

  private List<String> newActions() {
    List<String> actions = audit.auditorActions();
    return actions.subList(actionsBefore, actions.size());
  }

  private static Producer<byte[], byte[]> producer(Map<String, Object> properties) {
    return KafkaClients.producer(rig.settings().kafka(), properties);
  }

  private static void setRetention(String millis) throws Exception {
    ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, audit.topic().name());
    AlterConfigOp set =
        new AlterConfigOp(new ConfigEntry("retention.ms", millis), AlterConfigOp.OpType.SET);
    try (Admin admin = KafkaClients.admin(rig.settings().kafka())) {
      admin.incrementalAlterConfigs(Map.of(topic, List.of(set))).all().get();
      eventually(
          () ->
              assertThat(
                      admin
                          .describeConfigs(List.of(topic))
                          .all()
                          .get()
                          .get(topic)
                          .get("retention.ms")
                          .value())
                  .isEqualTo(millis));
    }
  }
}
