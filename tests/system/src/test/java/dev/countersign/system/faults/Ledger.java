package dev.countersign.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import dev.countersign.platform.kafka.Inbox;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.UnreadableException;
import dev.countersign.schemas.avro.Notice;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/**
 * Writes that show if they run twice, and the check that follows every fault. Each write adds one
 * to a row of its own.
 */
final class Ledger {
  static final String SCHEMA =
      """
      CREATE TABLE counter (id int PRIMARY KEY, n int NOT NULL DEFAULT 0, note text DEFAULT 'private-cell');
      CREATE TABLE account (LIKE counter INCLUDING ALL);
      INSERT INTO counter SELECT generate_series(1, 5000);
      INSERT INTO account SELECT generate_series(1, 5000);
      GRANT SELECT, UPDATE ON counter, account TO $role;
      """;

  /** A rule approves changes to counter, and a person those to account. */
  static final String POLICY =
      """
      agents:
        bot:
          role: $role
          profile: controlled_dml
          rules: [{name: counting, when: {tables: [public.counter]}, then: approve}]
        patient:
          role: $role
          profile: controlled_dml
          limits: {lock_timeout: 20s, statement_timeout: 25s}
      """;

  private static final AtomicInteger ROWS = new AtomicInteger();

  /** One write, which can be asked for any number of times. */
  record Write(String table, int row) {
    static Write byRule() {
      return new Write("counter", ROWS.incrementAndGet());
    }

    static Write byPerson() {
      return new Write("account", ROWS.incrementAndGet());
    }

    String key() {
      return table + "-" + row;
    }

    String sql() {
      return "UPDATE " + table + " SET n = n + 1 WHERE id = " + row;
    }

    Map<String, String> body() {
      return Map.of("sql", sql(), "idempotency_key", key());
    }

    /** Sends it until it is accepted, as an agent should. */
    JsonNode propose(Client agent, String query) {
      return soon("acceptance of " + key())
          .ignoreException(UncheckedIOException.class)
          .until(
              () -> agent.post("/v1/proposals" + query, body()), answer -> answer.status() != 503)
          .ok();
    }

    JsonNode preview(Client agent) {
      return propose(agent, "?wait=60");
    }

    String id(Rig rig) {
      return rig.query("SELECT id FROM countersign.proposal WHERE idempotency_key = ?", key());
    }

    /** How many rows of a record table are about it. */
    int records(Rig rig, String recordTable) {
      return Integer.parseInt(
          rig.query(
              "SELECT count(*) FROM countersign.proposal p"
                  + (recordTable.equals("proposal")
                      ? ""
                      : " JOIN countersign." + recordTable + " r ON r.proposal_id = p.id")
                  + " WHERE p.idempotency_key = ?",
              key()));
    }

    String count(Rig rig) {
      return rig.query("SELECT n FROM " + table + " WHERE id = ?", row);
    }
  }

  private Ledger() {}

  /** The limit is only there to end a test that has failed. */
  static ConditionFactory soon(String what) {
    return Awaitility.await(what)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMinutes(2));
  }

  static Client.Answer approve(Client reviewer, JsonNode proposal) {
    return reviewer.post(
        Client.path(proposal) + "/approve",
        Map.of("digest", proposal.at("/effect/digest").asText()));
  }

  static void assertOnce(Rig rig, Write... writes) {
    assertOnce(rig, List.of(writes));
  }

  /** Each write has one outcome and one effect, and each of its five records is in the log once. */
  static void assertOnce(Rig rig, List<Write> writes) {
    Map<String, Long> expected = new HashMap<>();
    for (String id : awaitCommitted(rig, writes)) {
      for (String type : List.of("proposal", "verification", "decision", "outcome", "row_change")) {
        expected.put(id + " " + type, 1L);
      }
    }
    assertThat(
            soon("the audit topic")
                .until(() -> logged(rig), seen -> seen.keySet().containsAll(expected.keySet())))
        .containsAllEntriesOf(expected);
  }

  /** Returns the proposals' ids, once each has committed and made its write exactly once. */
  static List<String> awaitCommitted(Rig rig, List<Write> writes) {
    String[] keys = writes.stream().map(Write::key).toArray(String[]::new);
    String outcomes =
        " FROM countersign.proposal p JOIN countersign.outcome o ON o.proposal_id = p.id WHERE p.idempotency_key = ANY (?)";
    assertThat(
            soon("every outcome")
                .until(
                    () ->
                        rig.database()
                            .rows(
                                "SELECT concat_ws(' ', o.state, o.problem)" + outcomes,
                                (Object) keys),
                    ended -> ended.size() >= keys.length))
        .hasSameSizeAs(keys)
        .containsOnly("committed");
    assertThat(
            rig.database()
                .rows(
                    """
        SELECT n FROM (SELECT 'counter-' || id AS key, n FROM counter UNION ALL SELECT 'account-' || id, n FROM account) cells
        WHERE key = ANY (?)""",
                    (Object) keys))
        .hasSameSizeAs(keys)
        .containsOnly("1");
    return rig.database().rows("SELECT p.id" + outcomes, (Object) keys);
  }

  /** How often the audit topic has each proposal's id with each type. */
  static Map<String, Long> logged(Rig rig) {
    return rig.cli("audit", "export")
        .ok()
        .lines()
        .map(line -> Json.read(line, JsonNode.class))
        .map(event -> event.path("proposal_id").asText() + " " + event.get("type").asText())
        .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
  }

  /** A GET without a token, as a monitor makes. */
  static Client.Answer status(String url, String path) {
    return new Client(url, Map.of(), null).get(path);
  }

  /** One series from /metrics, or zero if it is not there. */
  static double metric(String url, String series) {
    return status(url, "/metrics")
        .text()
        .lines()
        .filter(line -> line.startsWith(series + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
        .sum();
  }

  /** The notices on a topic for one write, such as {@code committed}. */
  static List<String> notices(Rig rig, Topic topic, Write write) throws UnreadableException {
    String id = write.id(rig);
    List<String> states = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record : read(rig, topic)) {
      Notice notice = Codec.notice(record.value());
      if (notice.getProposalId().equals(id)) {
        states.add(notice.getState());
      }
    }
    return states;
  }

  /** All that a topic holds now. */
  static List<ConsumerRecord<byte[], byte[]>> read(Rig rig, Topic topic) {
    KafkaSettings kafka = rig.settings().kafka();
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (Consumer<byte[], byte[]> reader =
        KafkaClients.consumer(
            kafka, Map.of("auto.offset.reset", "earliest", "fetch.max.wait.ms", 10))) {
      reader.assign(
          reader.partitionsFor(topic.named(kafka.topicPrefix())).stream()
              .map(each -> new TopicPartition(each.topic(), each.partition()))
              .toList());
      Map<TopicPartition, Long> ends = reader.endOffsets(reader.assignment());
      while (ends.entrySet().stream()
          .anyMatch(end -> reader.position(end.getKey()) < end.getValue())) {
        reader.poll(Duration.ofMillis(50)).forEach(records::add);
      }
    }
    return records;
  }

  /** Waits until a service's group has committed its offsets up to the end of a topic. */
  static void awaitConsumed(Rig rig, Login service, Topic topic) {
    KafkaSettings kafka = rig.settings().kafka();
    try (Consumer<byte[], byte[]> reader =
        KafkaClients.consumer(kafka, Map.of("group.id", Inbox.group(kafka, service)))) {
      Map<TopicPartition, Long> ends =
          reader.endOffsets(
              reader.partitionsFor(topic.named(kafka.topicPrefix())).stream()
                  .map(each -> new TopicPartition(each.topic(), each.partition()))
                  .toList());
      soon("the offsets of " + service.code())
          .until(
              () ->
                  reader.committed(ends.keySet()).entrySet().stream()
                      .allMatch(
                          offset ->
                              (offset.getValue() == null ? 0 : offset.getValue().offset())
                                  >= ends.get(offset.getKey())));
    }
  }

  /** Ends every lease and pause now, as their time would after a few seconds. */
  static void skipWaits(Rig rig) {
    rig.execute(
        """
        UPDATE countersign_state.progress SET next_attempt_at = now(), touched_at = now() - interval '2 s';
        UPDATE countersign_state.notice SET next_attempt_at = now() - interval '2 s'
        """);
  }

  static void awaitLockWait(Rig rig, Login service) {
    soon(service.code() + " waiting for a lock")
        .until(
            () ->
                !rig.query(
                        "SELECT pid FROM pg_stat_activity WHERE usename = ? AND wait_event_type = 'Lock'",
                        rig.settings().installation().login(service))
                    .isEmpty());
  }

  /** An open transaction of the database's own user, which has locked the write's row. */
  static Connection lockRow(Rig rig, Write write) throws SQLException {
    Connection user = rig.database().connect();
    user.setAutoCommit(false);
    Jdbc.update(user, "UPDATE " + write.table() + " SET note = 'theirs' WHERE id = ?", write.row());
    return user;
  }
}
