package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.countersign.admin.install.PortChoice;
import dev.countersign.admin.kafka.EmbeddedBroker;
import dev.countersign.embedded.LocalKafka;
import dev.countersign.embedded.Ports;
import dev.countersign.model.Secret;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.platform.kafka.Topics;
import dev.countersign.platform.settings.BrokerSignIn;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.HomePort;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.platform.settings.SettingsFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedBrokerTest {
  @TempDir Path folder;

  private Home home(String yaml) throws IOException {
    Home home = new Home(folder, Map.of());
    Files.writeString(home.settingsFile(), "database: {url: 'postgresql://db/shop'}\n" + yaml);
    return home;
  }

  @Test
  void aClientWithNoSignInHasOnlyAnAgentsRights() throws Exception {
    int port = Ports.free();
    Home home = home("kafka: {embedded_port: " + port + "}");
    BrokerSignIn signIn = EmbeddedBroker.ensureSignIn(home, SettingsFile.load(home).kafka());
    KafkaSettings kafka = SettingsFile.load(home).kafka();
    Map<String, Object> anonymous = Map.of("bootstrap.servers", "127.0.0.1:" + port);
    Map<String, Object> compressing = new HashMap<>(anonymous);
    compressing.putAll(Map.of("compression.type", "zstd", "max.request.size", 32 << 20));
    Map<String, Object> guessing =
        new HashMap<>(new BrokerSignIn(signIn.port(), Secret.random()).clientProperties());
    guessing.put("bootstrap.servers", signIn.address());
    try (LocalKafka broker = EmbeddedBroker.start(home, kafka);
        Admin owner = KafkaClients.admin(kafka);
        Admin stranger = Admin.create(anonymous);
        Admin guesser = Admin.create(guessing);
        var agent = new KafkaProducer<>(anonymous, new StringSerializer(), new StringSerializer());
        var squeezing =
            new KafkaProducer<>(compressing, new StringSerializer(), new StringSerializer())) {
      Topics.ensure(owner, kafka);
      await()
          .untilAsserted(
              () ->
                  assertThat(stranger.listTopics().names().get())
                      .containsExactlyInAnyOrder(
                          "countersign.proposals", "countersign.verdicts", "countersign.outcomes"));
      assertThat(agent.send(new ProducerRecord<>("countersign.proposals", "x")).get().offset())
          .isZero();
      assertThat(
              squeezing
                  .send(new ProducerRecord<>("countersign.proposals", "x".repeat(1 << 20)))
                  .get()
                  .hasOffset())
          .isTrue();
      ProducerRecord<String, String> smallOnlyWhileCompressed =
          new ProducerRecord<>("countersign.proposals", "x".repeat(kafka.maxRecordBytes() + 1));
      await()
          .untilAsserted(
              () ->
                  assertThatThrownBy(squeezing.send(smallOnlyWhileCompressed)::get)
                      .hasCauseInstanceOf(InvalidRecordException.class));
      for (String topic : List.of("countersign.audit", "countersign.verdicts")) {
        assertThatThrownBy(() -> agent.send(new ProducerRecord<>(topic, "x")).get())
            .hasCauseInstanceOf(AuthorizationException.class);
        assertThatThrownBy(() -> stranger.deleteTopics(List.of(topic)).all().get())
            .hasCauseInstanceOf(AuthorizationException.class);
      }
      assertThatThrownBy(() -> guesser.listTopics().names().get())
          .hasCauseInstanceOf(AuthenticationException.class);
      assertThat(EmbeddedBroker.ensureSignIn(home, kafka).port()).isEqualTo(broker.port());
      assertThat(Files.getPosixFilePermissions(EmbeddedBroker.folder(home)))
          .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }
  }

  @Test
  void theSignInLeavesAPortThatAnotherProgramHasTaken() throws IOException {
    Home home = home("kafka: {embedded_port: " + Ports.free() + "}");
    KafkaSettings kafka = SettingsFile.load(home).kafka();
    BrokerSignIn first = EmbeddedBroker.ensureSignIn(home, kafka);
    assertThat(EmbeddedBroker.ensureSignIn(home, kafka)).isEqualTo(first);
    try (ServerSocket other = new ServerSocket(first.port(), 1, InetAddress.getLoopbackAddress())) {
      assertThat(EmbeddedBroker.ensureSignIn(home, kafka).port())
          .isNotEqualTo(other.getLocalPort());
    }
  }

  @Test
  void aPortWithNoSettingIsChosenOnceAndASettingWins() throws IOException {
    Home home = home("");
    PortChoice choice = PortChoice.make(home, SettingsFile.load(home));
    assertThat(choice.chosen()).containsExactly(HomePort.HTTP, HomePort.BROKER);
    HomePort.HTTP.choose(home, 18420);
    assertThat(PortChoice.make(home, SettingsFile.load(home)).chosen()).isEmpty();
    assertThat(SettingsFile.load(home).http().port()).isEqualTo(18420);
    assertThat(SettingsFile.load(home("http: {port: 8420}")).http().port()).isEqualTo(8420);
    choice.takeBack();
    assertThat(SettingsFile.load(home("")).http().port()).isEqualTo(8420);
  }
}
