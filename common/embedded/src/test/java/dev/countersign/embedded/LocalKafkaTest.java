package dev.countersign.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalKafkaTest {
  @TempDir Path folder;

  @Test
  void keepsLargeRecordsThroughARestartAndRefusesStrangers() throws Exception {
    try (LocalKafka kafka =
        LocalKafka.in(folder).user("some-agent", "secret").authorizer().start()) {
      try (Admin admin = Admin.create(new HashMap<>(kafka.clientProperties()))) {
        admin.createTopics(List.of(new NewTopic("t", 1, (short) 1))).all().get();
      }
      assertThat(send(kafka.clientProperties(), 16 << 20)).isZero();
      assertThatThrownBy(() -> send(kafka.clientProperties("some-agent"), 1))
          .hasRootCauseInstanceOf(AuthorizationException.class);
      assertThatThrownBy(() -> LocalKafka.in(folder).port(kafka.port()).start())
          .hasMessageContaining("port " + kafka.port() + " is in use");

      kafka.stop();
      kafka.start();
      assertThat(send(kafka.clientProperties(), 1)).isOne();
    }
  }

  private static long send(Map<String, String> client, int bytes) throws Exception {
    Map<String, Object> properties = new HashMap<>(client);
    properties.put("max.request.size", 17 << 20);
    try (KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer())) {
      return producer.send(new ProducerRecord<>("t", new byte[bytes])).get().offset();
    }
  }
}
