package dev.countersign.system.audit;

import static dev.countersign.system.audit.Audited.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.Event;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.schemas.Topic;
import dev.countersign.store.RecordType;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import dev.countersign.system.review.Visitor;
import dev.countersign.testing.TestServers;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** One log's life: written inline, made erasable, erased, migrated, restored and pruned. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ErasureTest {
  private static final String SCHEMA =
      """
      CREATE TABLE customer (id int PRIMARY KEY, name text, email text, visits int DEFAULT 0);
      CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customer ON DELETE CASCADE, note text);
      INSERT INTO customer SELECT i, 'Person ' || i, 'c' || i || '@example.com' FROM generate_series(1, 4) i;
      INSERT INTO orders SELECT i, i, 'parcel-' || i FROM generate_series(1, 4) i;
      GRANT ALL ON customer, orders TO $role
      """;
  private static final String AGENTS =
      "agents: {bot: {role: $role, profile: controlled_dml, jobs: {max_rows: 99}}}\n";

  private static Rig rig;
  private static Audited audit;
  private static Client bot;
  private static Client ana;
  private static String checkpoint;

  @BeforeAll
  static void start() {
    rig = Rig.install(SCHEMA, AGENTS + "privacy: {erase_within: 10s}").serveAll();
    audit = new Audited(rig);
    bot = rig.agent("bot");
    ana = rig.reviewer("ana");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @Test
  @Order(1)
  void whatWasWrittenBeforeTheLogWasErasableGoesWithAMigration() {
    Rig.commit(
        bot,
        ana,
        "DELETE FROM customer WHERE id = 1",
        "UPDATE customer SET visits = 1 WHERE id = 4");
    assertThat(rig.cli("audit", "migrate").err()).contains("not erasable");
    rig.cli("annotate", "public.customer.email", "{\"pii\": true}").ok();
    Rig.commit(bot, ana, "UPDATE customer SET visits = 2 WHERE id = 4");
    Rig.Output erased = rig.cli("erase", "customer", "id=001", "--reason", "Request 1");
    assertThat(erased.status()).as(erased.toString()).isOne();
    assertThat(erased.out()).contains("Cannot reach 2 records", "audit migrate");
    audit.awaitPosition();
    assertThat(traces("c1@example.com")).containsExactly("audit");

    checkpoint = audit.save("audit", "checkpoint");
    List<Event> before = audit.events();
    rig.cli("audit", "migrate").ok();
    assertThat(traces("c1@example.com")).isEmpty();
    assertThat(traces("c4@example.com")).containsExactly("audit-records", "database", "export");
    assertThat(audit.events()).startsWith(before.toArray(Event[]::new));
    assertWhole();
  }

  @Test
  @Order(2)
  void aPersonLeavesEveryPlaceAndOthersStay() throws Exception {
    JsonNode both =
        Rig.commit(bot, ana, "UPDATE customer SET visits = 3 WHERE id IN (2, 3) RETURNING name");
    Map<String, Object> keyed =
        Map.of(
            "sql",
            "UPDATE orders SET note = 'x' WHERE id = 4",
            "intent",
            "For C2@Example.com",
            "idempotency_key",
            "c2@example.com-1");
    JsonNode unrelated = bot.post("/v1/proposals?wait=60", keyed).ok();
    JsonNode open = bot.propose("UPDATE orders SET note = note || '!' WHERE id IN (2, 3)");
    Map<String, Object> bounds = Map.of("max_rows", 9, "every_row", "old.note != 'c2@example.com'");
    JsonNode job =
        bot.post(
                "/v1/jobs?wait=60",
                Map.of("sql", "UPDATE orders SET note = 'y' WHERE id = 4", "bounds", bounds))
            .ok();
    JsonNode gone = Rig.commit(bot, ana, "DELETE FROM customer WHERE email = 'c2@example.com'");
    publish(Topic.PROPOSALS, null, "unsigned, about c2@example.com");
    eventually(() -> assertThat(traces("c2@example.com")).contains("dead-letters"));

    assertThat(
            rig.cli("erase", "customer", "id=2", "--reason", "Mail from c2@example.com").status())
        .isEqualTo(2);
    assertThat(rig.cli("erase", "customer", "nope=2", "--reason", "Request 2").err())
        .contains("no column nope");
    assertThat(rig.cli("erase", "customer", "id=2", "--reason", "Request 2", "--dry-run").ok())
        .contains("2 committed changes of public.customer", open.get("id").asText());
    assertThat(traces("Person 2")).contains("database", "export");
    Client masked = rig.client(new Reviewer("ben", null, null, true, Set.of(), false));
    assertThat(masked.changes(both).toString()).contains("Person 2");
    List<String> application = Audited.contents(rig.database());
    rig.cli("erase", "customer", "id=2", "--reason", "Request 2").ok();
    assertThat(Audited.contents(rig.database())).isEqualTo(application);
    assertThat(masked.changes(both).toString()).contains("Person 3").doesNotContain("Person 2");
    rig.serveAll();

    eventually(() -> assertThat(traces("c2@example.com", "Person 2", "parcel-2")).isEmpty());
    assertThat(ana.changes(both).toString()).contains("c3@example.com", "[erased]");
    assertThat(ana.reread(both, "").toString()).contains("Person 3");
    assertThat(Client.standing(ana.reread(open, ""))).isEqualTo("withdrawn erased");
    assertThat(ana.get("/v1/jobs/" + job.get("id").asText()).ok().get("state").asText())
        .isEqualTo("cancelled");
    assertThat(ana.changes(open).toString()).contains("parcel-3");
    Visitor visitor =
        Visitor.signedIn(rig, rig.client(new Reviewer("cy", null, null, true, Set.of(), false)));
    for (JsonNode each : List.of(both, open, gone)) {
      assertThat(visitor.read("/proposals/" + each.get("id").asText())).contains("[erased]");
    }
    visitor.read("/history");
    rig.cli("policy", "test").ok();
    assertThat(Client.standing(ana.approve(unrelated))).isEqualTo("committed");
    assertThat(bot.post("/v1/proposals", keyed).refusal()).contains("idempotency_conflict");
    JsonNode undo = ana.post(Client.path(gone) + "/undo?wait=60", Map.of()).ok();
    assertThat(undo.at("/problem/message").asText())
        .contains("erased", "delete of 1 row in public.orders");
    assertThat(rig.cli("audit", "history", gone.get("id").asText()).ok())
        .contains("committed", "(erased)");
    assertThat(rig.cli("audit", "tail", "--no-follow", "-n", "99").ok()).contains("erase by");
    assertWhole();

    try (LocalDatabase copy = TestServers.newDatabase()) {
      copy.execute(SCHEMA.replace("$role", rig.role()));
      assertThat(
              rig.cli(
                      "audit",
                      "replay",
                      "--into",
                      copy.adminUrl(),
                      "--file",
                      audit.save("audit", "export"))
                  .ok())
          .contains("Left out 5 changes", "erased delete of public.orders");
      assertThat(copy.query("SELECT string_agg(visits::text, '' ORDER BY id) FROM customer"))
          .isEqualTo("0032");
    }
  }

  @Test
  @Order(3)
  void anErasureIsAppliedAgainAfterARestore() {
    audit.awaitPosition();
    rig.stop();
    LocalDatabase backup = rig.database().copy();
    rig.cli("erase", "customer", "email=C3@example.com", "--reason", "Request 3").ok();
    rig.serveAll();
    audit.awaitPosition();
    rig.stop();
    RestoreTest.restore(rig, backup);
    assertThat(traces("c3@example.com")).contains("database");
    rig.serveAll();
    assertThat(traces("c3@example.com", "Person 3")).doesNotContain("database", "export");
    rig.cli("audit", "reconcile").ok();
    assertWhole();
  }

  @Test
  @Order(4)
  void expiredRecordsGoAndTheirKeysNeverRunAgain() {
    Map<String, Object> once =
        Map.of(
            "sql",
            "UPDATE customer SET visits = visits + 40 WHERE id = 4",
            "idempotency_key",
            "once");
    ana.approve(bot.post("/v1/proposals?wait=60", once).ok());
    JsonNode open = bot.propose("UPDATE orders SET note = 'still open' WHERE id = 4");
    assertThat(rig.cli("audit", "prune").ok()).contains("Nothing expires");
    rig.writeSettings(AGENTS + "privacy: {erase_within: 10s, retention: 1s}");
    rig.serveAll();
    eventually(
        () -> assertThat(rig.query("SELECT count(*) FROM countersign.proposal")).isEqualTo("1"));
    assertThat(rig.query("SELECT count(*) FROM countersign.row_change")).isEqualTo("0");
    assertThat(bot.post("/v1/proposals", once).refusal()).contains("idempotency_conflict");
    assertThat(Client.standing(ana.reread(open, ""))).isEqualTo("awaiting_review");
    rig.cli("audit", "prune").ok();
    assertWhole();
    assertThat(traces("visits + 40")).doesNotContain("database", "export");
  }

  @Test
  @Order(5)
  void aStrayRecordCanBeAcknowledgedButAGapWithNoNoticeCannot() throws Exception {
    publish(Topic.AUDIT, null, "hello");
    eventually(() -> assertThat(rig.cli("audit", "verify").status()).isOne());
    rig.cli("audit", "acknowledge", "--reason", "A test producer").ok();
    assertThat(rig.cli("audit", "verify").ok())
        .contains("Stray records at offset", "A test producer");

    Event held =
        audit.events().stream()
            .filter(each -> each.is(RecordType.PROPOSAL) && each.record() != null)
            .findFirst()
            .orElseThrow();
    publish(Topic.AUDIT_RECORDS, Long.toString(held.seq()), null);
    eventually(
        () ->
            assertThat(audit.json(1, "audit", "verify").get("flaw").toString())
                .contains("\"seq\":" + held.seq(), "no signed notice"));
    assertThat(rig.cli("audit", "acknowledge", "--reason", "No").ok()).contains("no stray record");
  }

  private static void assertWhole() {
    eventually(
        () ->
            assertThat(
                    audit
                        .json(
                            0, "audit", "verify", "--against-database", "--checkpoint", checkpoint)
                        .at("/database/waiting")
                        .asInt())
                .isZero());
  }

  /** The places in which any of the texts can still be read. */
  private static SortedSet<String> traces(String... texts) {
    Map<String, String> places = new HashMap<>();
    places.put(
        "database",
        rig.query(
            "SELECT string_agg(query_to_xml('TABLE ' || oid::regclass, true, true, '')::text, '') FROM pg_class"
                + " WHERE relkind = 'r' AND relnamespace::regnamespace::text LIKE 'countersign%'"));
    places.put("export", rig.cli("audit", "export").ok());
    try (Consumer<byte[], byte[]> consumer =
        KafkaClients.consumer(rig.settings().kafka(), Map.of("fetch.max.wait.ms", 10))) {
      List<TopicPartition> all =
          Arrays.stream(Topic.values())
              .flatMap(topic -> consumer.partitionsFor(name(topic)).stream())
              .map(each -> new TopicPartition(each.topic(), each.partition()))
              .toList();
      consumer.assign(all);
      consumer.seekToBeginning(all);
      Map<TopicPartition, Long> ends = consumer.endOffsets(all);
      while (all.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        for (var record : consumer.poll(Duration.ofMillis(50))) {
          String topic = record.topic().substring(record.topic().lastIndexOf('.') + 1);
          places.merge(
              topic,
              record.value() == null ? "" : new String(record.value(), UTF_8),
              String::concat);
        }
      }
    }
    places
        .values()
        .removeIf(
            text ->
                Stream.of(texts)
                    .noneMatch(
                        each ->
                            text.toLowerCase(Locale.ROOT).contains(each.toLowerCase(Locale.ROOT))));
    return new TreeSet<>(places.keySet());
  }

  private static void publish(Topic topic, String key, String value) throws Exception {
    try (Producer<byte[], byte[]> producer =
        KafkaClients.producer(rig.settings().kafka(), Map.of())) {
      producer
          .send(
              new ProducerRecord<>(
                  name(topic),
                  key == null ? null : key.getBytes(UTF_8),
                  value == null ? null : value.getBytes(UTF_8)))
          .get();
    }
  }

  private static String name(Topic topic) {
    return topic.named(rig.settings().kafka().topicPrefix());
  }
}
