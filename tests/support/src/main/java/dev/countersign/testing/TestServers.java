package dev.countersign.testing;

import dev.countersign.embedded.LocalDatabase;
import dev.countersign.embedded.LocalKafka;
import dev.countersign.embedded.LocalPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One PostgreSQL and one Kafka for all the tests of a JVM, each started on first use. They are
 * containers where Docker answers, unless PG_BIN is set or COUNTERSIGN_TEST_SERVERS is {@code
 * local}. A test that stops or reconfigures a server starts its own, with {@link
 * LocalPostgres#throwaway} or {@link LocalKafka#throwaway}.
 */
public final class TestServers {
  static final Map<String, String> POSTGRES_SETTINGS =
      Map.of(
          "fsync", "off",
          "full_page_writes", "off",
          "wal_level", "logical",
          "max_slot_wal_keep_size", "4GB",
          "max_connections", "300",
          "max_replication_slots", "100",
          "max_wal_senders", "40");

  private static @Nullable Supplier<LocalDatabase> databases;
  private static @Nullable String bootstrapServers;

  private TestServers() {}

  /** An empty database on a server that lets every login in without a password. */
  public static LocalDatabase newDatabase() {
    return postgres().get();
  }

  /** The bootstrap servers of a broker that creates no topic by itself. */
  public static synchronized String kafka() {
    if (bootstrapServers == null) {
      bootstrapServers = useDocker() ? Containers.kafka() : localKafka();
    }
    return bootstrapServers;
  }

  /** A topic prefix that no other test uses. */
  public static String newTopicPrefix() {
    return "test-" + UUID.randomUUID().toString().substring(0, 8);
  }

  private static synchronized Supplier<LocalDatabase> postgres() {
    if (databases == null) {
      databases = useDocker() ? Containers.postgres() : localPostgres();
    }
    return databases;
  }

  private static Supplier<LocalDatabase> localPostgres() {
    LocalPostgres.Builder builder = LocalPostgres.throwaway();
    POSTGRES_SETTINGS.forEach(builder::setting);
    LocalPostgres server = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    return server::newDatabase;
  }

  private static String localKafka() {
    LocalKafka broker = LocalKafka.throwaway().start();
    Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
    return broker.bootstrapServers();
  }

  /** Testcontainers takes seconds to find that there is no engine, so look for its socket first. */
  private static boolean useDocker() {
    if (System.getenv("PG_BIN") != null
        || "local".equals(System.getenv("COUNTERSIGN_TEST_SERVERS"))) {
      return false;
    }
    String home = System.getProperty("user.home");
    boolean likely =
        System.getenv("DOCKER_HOST") != null
            || Stream.of(
                    "/var/run/docker.sock",
                    home + "/.docker/run/docker.sock",
                    System.getenv("XDG_RUNTIME_DIR") + "/docker.sock")
                .anyMatch(socket -> Files.exists(Path.of(socket)));
    return likely && Containers.dockerAnswers();
  }
}
