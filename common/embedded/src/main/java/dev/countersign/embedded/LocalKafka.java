package dev.countersign.embedded;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.apache.kafka.server.metrics.KafkaYammerMetrics;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka broker and its controller inside this JVM, on the loopback address.
 *
 * <pre>{@code
 * try (LocalKafka kafka = LocalKafka.in(folder).port(8421).start()) { ... }
 * }</pre>
 */
public final class LocalKafka implements AutoCloseable {
  /** The principal of a client that has not signed in. */
  public static final String ANONYMOUS = "User:ANONYMOUS";

  /** With {@link Builder#user}, the super user as whom the broker talks to itself. */
  public static final String ADMIN = "admin";

  private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule";
  private static final String SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule";

  /** What to start. */
  public static final class Builder {
    private final Path folder;
    private final boolean throwaway;
    private final Map<String, String> settings = new HashMap<>();
    private final Map<String, String> passwords = new LinkedHashMap<>();
    private int port;
    private int anonymousPort;
    private List<AclBinding> acls = List.of();
    private Map<String, String> tls = Map.of();

    private Builder(Path folder, boolean throwaway) {
      this.folder = folder.toAbsolutePath();
      this.throwaway = throwaway;
    }

    /** Without this, a free port. */
    public Builder port(int value) {
      port = value;
      return this;
    }

    public Builder setting(String name, String value) {
      settings.put(name, value);
      return this;
    }

    /** Adds a user for PLAIN and SCRAM-SHA-256, and with that makes every client sign in. */
    public Builder user(String name, String password) {
      passwords.computeIfAbsent(ADMIN, admin -> Uuid.randomUuid().toString());
      passwords.put(name, password);
      return this;
    }

    /** Refuses users all that no ACL allows them. */
    public Builder authorizer() {
      setting("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
      settings.putIfAbsent("super.users", "User:" + ADMIN);
      return user(ADMIN, passwords.getOrDefault(ADMIN, Uuid.randomUuid().toString()));
    }

    /** Adds the one user, beside {@link #ADMIN}, whom ACLs do not bind. */
    public Builder superUser(String name, String password) {
      return setting("super.users", "User:" + ADMIN + ";User:" + name).user(name, password);
    }

    /** Opens a second port, where a client needs no sign-in and has only these rights. */
    public Builder anonymousPort(int value, List<AclBinding> rights) {
      anonymousPort = value;
      acls = rights;
      return authorizer();
    }

    /** Serves TLS, with these {@code ssl.} settings for the broker and for its clients. */
    public Builder tls(Map<String, String> stores) {
      tls = stores;
      return this;
    }

    /** Formats the folder if it is new, and returns once the broker takes clients. */
    public LocalKafka start() {
      LocalKafka broker = new LocalKafka(this);
      broker.start();
      return broker;
    }
  }

  private final Builder options;
  private final int port;
  private final Path data;
  private final StoppedMeters meters = new StoppedMeters();
  private @Nullable KafkaRaftServer server;

  private LocalKafka(Builder options) {
    this.options = options;
    port = options.port == 0 ? Ports.free() : options.port;
    data = options.folder.resolve("data");
  }

  /** A broker that syncs each write to the folder, since it has no replica to recover from. */
  public static Builder in(Path folder) {
    return new Builder(folder, false).setting("log.flush.interval.messages", "1");
  }

  /** A broker for a test: it does not sync each write, and {@link #close} deletes its data. */
  public static Builder throwaway() {
    return new Builder(Folders.temporary("countersign-kafka-"), true);
  }

  public int port() {
    return port;
  }

  public String bootstrapServers() {
    return Ports.LOOPBACK + ":" + port;
  }

  /** All that a client needs to connect, as the super user if there are users. */
  public Map<String, String> clientProperties() {
    return clientProperties(ADMIN);
  }

  /** All that a client needs to connect as one of the users. */
  public Map<String, String> clientProperties(String user) {
    Map<String, String> properties = new HashMap<>();
    properties.put("bootstrap.servers", bootstrapServers());
    properties.put("security.protocol", protocol());
    if (!options.passwords.isEmpty()) {
      properties.put("sasl.mechanism", "PLAIN");
      properties.put("sasl.jaas.config", login(user) + ";");
    }
    properties.putAll(options.tls);
    return properties;
  }

  /** Starts the broker again after {@link #stop}, on the same data and port. */
  public synchronized void start() {
    if (server != null) {
      return;
    }
    for (int needed : List.of(options.anonymousPort, port)) {
      if (needed != 0 && !Ports.isFree(needed)) {
        throw new LocalServerException(
            "Cannot start the embedded Kafka broker: port %d is in use. Stop what listens there (another countersign serve?), or change kafka.embedded_port."
                .formatted(needed));
      }
    }
    try {
      // The files hold every record, whoever may read the folders above them.
      Files.setPosixFilePermissions(
          Files.createDirectories(options.folder), PosixFilePermissions.fromString("rwx------"));
      format();
      KafkaRaftServer starting =
          new KafkaRaftServer(new KafkaConfig(settings(), false), Time.SYSTEM);
      try {
        starting.startup();
        grantRights();
      } catch (RuntimeException | ExecutionException | InterruptedException e) {
        starting.shutdown();
        throw e;
      }
      server = starting;
      KafkaYammerMetrics.defaultRegistry().addListener(meters);
    } catch (Exception e) {
      Throwable cause = e;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      throw new LocalServerException(
          "Cannot start the embedded Kafka broker in " + data + ": " + cause.getMessage(), e);
    }
  }

  public synchronized void stop() {
    if (server != null) {
      server.shutdown();
      server.awaitShutdown();
      KafkaYammerMetrics.defaultRegistry().removeListener(meters);
      server = null;
    }
  }

  @Override
  public void close() {
    stop();
    if (options.throwaway) {
      Folders.delete(options.folder);
    }
  }

  private void grantRights() throws ExecutionException, InterruptedException {
    if (!options.acls.isEmpty()) {
      try (Admin admin = Admin.create(new HashMap<>(clientProperties()))) {
        admin.createAcls(options.acls).all().get();
      }
    }
  }

  private void format() throws Exception {
    if (Files.exists(data.resolve("meta.properties"))) {
      return;
    }
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
        .setNodeId(1)
        .setClusterId(Uuid.randomUuid().toString())
        .setReleaseVersion(MetadataVersion.latestProduction())
        .setControllerListenerName("CONTROLLER")
        .addDirectory(Files.createDirectories(data).toString())
        .setMetadataLogDirectory(data.toString())
        .run();
  }

  private Map<String, String> settings() throws IOException {
    Map<String, String> settings = new HashMap<>();
    Properties fixed = new Properties();
    try (var in = LocalKafka.class.getResourceAsStream("broker.properties")) {
      fixed.load(in);
    }
    fixed.forEach((name, value) -> settings.put(name.toString(), value.toString()));
    String controller = Ports.LOOPBACK + ":" + Ports.free();
    String clients = "CLIENT://" + bootstrapServers();
    if (options.anonymousPort != 0) {
      clients += ",ANONYMOUS://" + Ports.LOOPBACK + ":" + options.anonymousPort;
    }
    settings.put("log.dirs", data.toString());
    settings.put("listeners", clients + ",CONTROLLER://" + controller);
    settings.put("advertised.listeners", clients);
    settings.put("controller.quorum.voters", "1@" + controller);
    settings.put(
        "listener.security.protocol.map",
        "ANONYMOUS:PLAINTEXT,CONTROLLER:%sPLAINTEXT,CLIENT:%s".formatted(sasl(), protocol()));
    if (!options.passwords.isEmpty()) {
      StringBuilder users = new StringBuilder();
      options.passwords.forEach(
          (name, password) -> users.append(" " + quote("user_" + name) + "=" + quote(password)));
      settings.put("sasl.enabled.mechanisms", "PLAIN");
      settings.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
      settings.put("sasl.mechanism.controller.protocol", "PLAIN");
      settings.put("listener.name.controller.plain.sasl.jaas.config", login(ADMIN) + users + ";");
      String client = "listener.name.client.";
      settings.put(client + "sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256");
      settings.put(client + "plain.sasl.jaas.config", login(ADMIN) + users + ";");
      settings.put(client + "scram-sha-256.sasl.jaas.config", SCRAM + " required" + users + ";");
      settings.put(
          client + "scram-sha-256.sasl.server.callback.handler.class",
          ScramPasswords.class.getName());
    }
    settings.putAll(options.tls);
    settings.putAll(options.settings);
    return settings;
  }

  private String protocol() {
    return sasl() + (options.tls.isEmpty() ? "PLAINTEXT" : "SSL");
  }

  private String sasl() {
    return options.passwords.isEmpty() ? "" : "SASL_";
  }

  private static String quote(String jaasValue) {
    return '"' + jaasValue.replaceAll("[\\\\\"]", "\\\\$0") + '"';
  }

  private String login(String user) {
    String password = options.passwords.get(user);
    if (password == null) {
      throw new IllegalArgumentException("the broker has no user " + user);
    }
    return "%s required username=%s password=%s".formatted(PLAIN, quote(user), quote(password));
  }
}
