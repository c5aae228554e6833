package dev.countersign.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Signatures;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.UnreadableException;
import dev.countersign.schemas.avro.Notice;
import dev.countersign.schemas.avro.ProposalRequest;
import dev.countersign.schemas.avro.ProposedStatement;
import dev.countersign.store.records.Credentials;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Publishing straight onto the proposals topic. */
class KafkaDoorTest {
  @Test
  void signedRecordsCommitOnceAndTheRestBlockNothing() throws UnreadableException {
    try (Rig rig = Rig.start(Library.sql(), Library.SETTINGS)) {
      KafkaSettings kafka = rig.settings().kafka();
      Credentials.Issued clerk = rig.agent("clerk").credential();
      byte[] json = json(1, "json");
      byte[] avro =
          Codec.encode(
              new ProposalRequest(
                  List.of(
                      new ProposedStatement(
                          "UPDATE tally SET n = n + $1 WHERE id = 2", null, "[7]", 1L)),
                  "why",
                  "avro"));
      byte[] keyless = "{\"sql\": \"UPDATE tally SET n = 1 WHERE id = 5\"}".getBytes(UTF_8);
      byte[] secret =
          "{\"sql\": \"SELECT $1\", \"params\": [\"hunter-two\"], \"secret_params\": [1], \"idempotency_key\": \"s\"}"
              .getBytes(UTF_8);
      try (Producer<byte[], byte[]> producer = KafkaClients.producer(kafka, Map.of())) {
        String proposals = Topic.PROPOSALS.named(kafka.topicPrefix());
        producer.send(new ProducerRecord<>(proposals, 0, null, null));
        producer.send(new ProducerRecord<>(proposals, 0, null, json(3, "unsigned")));
        producer.send(signed(proposals, json(4, "altered"), json, clerk));
        producer.send(signed(proposals, keyless, keyless, clerk));
        producer.send(signed(proposals, secret, secret, clerk));
        producer.send(signed(proposals, json, json, clerk));
        producer.send(signed(proposals, json, json, clerk));
        producer.send(signed(proposals, json(6, "json"), json(6, "json"), clerk));
        producer.send(signed(proposals, avro, avro, clerk));
        producer.send(
            new ProducerRecord<>(Topic.APPROVALS.named(kafka.topicPrefix()), new byte[] {1, 2}));
      }

      List<ConsumerRecord<byte[], byte[]>> letters = read(kafka, Topic.DEAD_LETTERS, 7);
      assertThat(letters)
          .extracting(
              letter ->
                  new String(letter.headers().lastHeader(Signatures.REASON_HEADER).value(), UTF_8))
          .containsExactlyInAnyOrder(
              "unauthenticated",
              "unauthenticated",
              "unauthenticated",
              "invalid_request",
              "idempotency_conflict",
              "secret_exposed",
              "invalid_request");
      assertThat(letters)
          .allSatisfy(
              letter ->
                  assertThat(letter.headers().lastHeader(Signatures.SIGNATURE_HEADER)).isNull());
      assertThat(letters)
          .noneMatch(
              letter ->
                  letter.value() != null && new String(letter.value(), UTF_8).contains("hunter"));
      List<String> outcomes = new ArrayList<>();
      for (ConsumerRecord<byte[], byte[]> record : read(kafka, Topic.OUTCOMES, 2)) {
        Notice notice = Codec.notice(record.value());
        outcomes.add(notice.getIdempotencyKey() + " " + notice.getState());
      }
      assertThat(outcomes).containsOnly("json committed", "avro committed");
      assertThat(
              rig.query(
                  "SELECT string_agg(id || '=' || n, ' ' ORDER BY id) FROM tally WHERE n > 0"))
          .isEqualTo("1=1 2=7");
    }
  }

  private static byte[] json(int id, String key) {
    return "{\"sql\": \"UPDATE tally SET n = n + 1 WHERE id = %d\", \"idempotency_key\": \"%s\"}"
        .formatted(id, key)
        .getBytes(UTF_8);
  }

  private static ProducerRecord<byte[], byte[]> signed(
      String topic, byte[] value, byte[] signedValue, Credentials.Issued key) {
    ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, 0, null, value);
    record
        .headers()
        .add(Signatures.KEY_HEADER, key.keyId().getBytes(UTF_8))
        .add(
            Signatures.SIGNATURE_HEADER,
            Signatures.sign(key.signingKey().reveal(), signedValue).getBytes(UTF_8));
    return record;
  }

  private static List<ConsumerRecord<byte[], byte[]>> read(
      KafkaSettings kafka, Topic topic, int least) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (Consumer<byte[], byte[]> consumer =
        KafkaClients.consumer(kafka, Map.of("auto.offset.reset", "earliest"))) {
      consumer.assign(
          consumer.partitionsFor(topic.named(kafka.topicPrefix())).stream()
              .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
              .toList());
      await()
          .pollInSameThread()
          .atMost(Duration.ofSeconds(60))
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(200)).forEach(records::add);
                return records.size() >= least;
              });
    }
    return records;
  }
}
