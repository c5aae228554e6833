package dev.countersign.testing;

import dev.countersign.embedded.LocalDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.kafka.KafkaContainer;

/** The test servers as containers, which Testcontainers removes when the JVM ends. */
final class Containers {
  private static final int POSTGRES_PORT = 5432;

  private Containers() {}

  static boolean dockerAnswers() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  static Supplier<LocalDatabase> postgres() {
    List<String> command = new ArrayList<>(List.of("postgres"));
    TestServers.POSTGRES_SETTINGS.forEach(
        (name, value) -> command.addAll(List.of("-c", name + "=" + value)));
    GenericContainer<?> server =
        new GenericContainer<>("postgres:18")
            .withEnv("POSTGRES_HOST_AUTH_METHOD", "trust")
            .withEnv("POSTGRES_INITDB_ARGS", "--no-locale -E UTF8")
            .withCommand(command.toArray(String[]::new))
            .withExposedPorts(POSTGRES_PORT)
            // The image starts the server once to set it up, and then for good.
            .waitingFor(Wait.forLogMessage(".*ready to accept connections.*\\s", 2))
            .withStartupTimeout(Duration.ofMinutes(2));
    server.start();
    return () -> LocalDatabase.create(server.getHost(), server.getMappedPort(POSTGRES_PORT), null);
  }

  static String kafka() {
    KafkaContainer broker =
        new KafkaContainer("apache/kafka:4.3.2")
            .withEnv("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false")
            .withEnv("KAFKA_LOG_RETENTION_CHECK_INTERVAL_MS", "1000")
            .withEnv("KAFKA_LOG_CLEANER_BACKOFF_MS", "1000")
            .withEnv("KAFKA_MESSAGE_MAX_BYTES", "17825792");
    broker.start();
    return broker.getBootstrapServers();
  }
}
