package dev.countersign.system.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.embedded.Ports;
import dev.countersign.model.Json;
import dev.countersign.platform.settings.Home;
import dev.countersign.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Puts what a release stored back on the test servers, with none of today's code. */
final class ReleasedInstallation implements AutoCloseable {
  private static final Path FILES = Path.of("src/test/resources/released/format-1");

  final LocalDatabase database;
  final Home home;
  final String url;
  private final String topicPrefix = TestServers.newTopicPrefix();

  ReleasedInstallation(Path folder) throws IOException, ExecutionException, InterruptedException {
    try (LocalDatabase other = TestServers.newDatabase()) {
      // The logins' names carry the database's.
      other.execute("CREATE DATABASE format1");
      database = new LocalDatabase(other.host(), other.port(), "format1", other.adminPassword());
    }
    database.execute(Files.readString(file("database.sql")));
    restoreTopics();
    try (Stream<Path> files = Files.walk(file("home")).skip(1)) {
      for (Path each : files.toList()) {
        Files.copy(each, folder.resolve(file("home").relativize(each)));
      }
    }
    int port = Ports.free();
    url = "http://127.0.0.1:" + port;
    home =
        new Home(
            folder,
            Map.of(
                "COUNTERSIGN_HOME", folder.toString(),
                "DATABASE_URL", database.url(),
                "KAFKA", TestServers.kafka(),
                "TOPIC_PREFIX", topicPrefix,
                "PORT", Integer.toString(port)));
  }

  static Path file(String name) {
    return FILES.resolve(name);
  }

  static JsonNode json(String name) throws IOException {
    return Json.read(Files.readString(file(name)), JsonNode.class);
  }

  void publish(String topic, String value, Map<String, String> headers) {
    try (Producer<byte[], byte[]> producer = producer()) {
      ProducerRecord<byte[], byte[]> record =
          new ProducerRecord<>(topicPrefix + "." + topic, value.getBytes(UTF_8));
      headers.forEach((name, text) -> record.headers().add(name, text.getBytes(UTF_8)));
      producer.beginTransaction();
      producer.send(record);
      producer.commitTransaction();
    }
  }

  private void restoreTopics() throws IOException, ExecutionException, InterruptedException {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", TestServers.kafka()))) {
      admin
          .createTopics(
              Stream.of("audit", "proposals", "verdicts", "approvals", "outcomes", "dead-letters")
                  .map(
                      topic ->
                          new NewTopic(topicPrefix + "." + topic, 1, (short) 1)
                              .configs(
                                  Map.of("retention.ms", "-1", "max.message.bytes", "16777216")))
                  .toList())
          .all()
          .get();
    }
    List<String> lines = Files.readAllLines(file("topics.txt"));
    try (Producer<byte[], byte[]> producer = producer()) {
      producer.beginTransaction();
      long next = 0;
      for (String line : lines) {
        String[] fields = line.split(" ");
        // A gap in the audit topic's offsets is where a transaction ended.
        if (fields[0].equals("audit") && Long.parseLong(fields[1]) != next++) {
          producer.commitTransaction();
          producer.beginTransaction();
          next++;
        }
        byte[] key = fields[2].equals("-") ? null : Base64.getDecoder().decode(fields[2]);
        producer.send(
            new ProducerRecord<>(
                topicPrefix + "." + fields[0], key, Base64.getDecoder().decode(fields[3])));
      }
      producer.commitTransaction();
    }
  }

  private Producer<byte[], byte[]> producer() {
    Producer<byte[], byte[]> producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers",
                TestServers.kafka(),
                "transactional.id",
                topicPrefix + "-restore"),
            new ByteArraySerializer(),
            new ByteArraySerializer());
    producer.initTransactions();
    return producer;
  }

  @Override
  public void close() {
    database.close();
  }
}
