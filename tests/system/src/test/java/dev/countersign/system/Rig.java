package dev.countersign.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.cli.Main;
import dev.countersign.cli.host.LocalStack;
import dev.countersign.cli.host.ServiceHost;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.embedded.Ports;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.settings.SettingsFile;
import dev.countersign.store.Database;
import dev.countersign.store.Login;
import dev.countersign.store.records.Credentials;
import dev.countersign.testing.TestServers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A database, a home folder and the services, in the test's own JVM and on the shared servers. In
 * the SQL and YAML given to it, {@code $role} stands for a role of the test's own, which exists.
 */
public final class Rig implements AutoCloseable {
  /** What a command printed. */
  public record Output(int status, String out, String err) {
    /** The standard output of a success. */
    public String ok() {
      assertThat(status).as(err + out).isZero();
      return out;
    }
  }

  private final LocalDatabase database;
  private final String kafka;
  private final String topicPrefix = TestServers.newTopicPrefix();
  private final int port = Ports.free();
  private final Path folder;
  private ServiceHost node;

  /**
   * Loads the schema and writes the settings, without installing. {@code yaml} has every section
   * but database, kafka and http.
   */
  public Rig(LocalDatabase database, String kafka, String sql, String yaml) {
    this.database = database;
    this.kafka = kafka;
    try {
      folder =
          Files.createTempDirectory(Files.createDirectories(Path.of("target", "homes")), "home")
              .toAbsolutePath();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    execute("CREATE ROLE $role;" + sql);
    writeSettings(yaml);
  }

  /** Installed, but not serving yet. */
  public static Rig install(String sql, String yaml) {
    Rig rig = new Rig(TestServers.newDatabase(), TestServers.kafka(), sql, yaml);
    rig.cli("init", "--database", rig.database.adminUrl()).ok();
    return rig;
  }

  /** Installed, and serving all but the auditor, which takes seconds to start. */
  public static Rig start(String sql, String yaml) {
    return install(sql, yaml)
        .serve(Set.of(Login.PROPOSER, Login.VERIFIER, Login.REVIEWER, Login.EXECUTOR));
  }

  public Rig serveAll() {
    return serve(LocalStack.ALL);
  }

  /** Runs these services, in place of any that were running. */
  public Rig serve(Set<Login> services) {
    stop();
    node = ServiceHost.start(settings(), home(), services);
    return this;
  }

  public void stop() {
    if (node != null) {
      node.close();
      node = null;
    }
  }

  /** Lines of {@code yaml} that come first and are indented belong to the database section. */
  public void writeSettings(String yaml) {
    String text =
        "kafka: {bootstrap_servers: '%s', topic_prefix: %s, partitions: 2}\nhttp: {port: %d}\ndatabase:\n  url: %s\n%s"
            .formatted(kafka, topicPrefix, port, database.url(), yaml.replace("$role", role()));
    try {
      Files.writeString(home().settingsFile(), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public LocalDatabase database() {
    return database;
  }

  public String role() {
    return database.unique("agent");
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  public Home home() {
    return new Home(
        folder, Map.of("COUNTERSIGN_HOME", folder.toString(), "COUNTERSIGN_URL", url()));
  }

  public Settings settings() {
    return SettingsFile.load(home());
  }

  /** Runs a script as the superuser, whose writes are not an agent's. */
  public void execute(String sql) {
    database.execute(sql.replace("$role", role()));
  }

  public String query(String sql, Object... parameters) {
    return database.query(sql, parameters);
  }

  /** How many sessions are in this wait, less those that watch for others' waits. */
  public int sessionsIn(String waitEvent) {
    return Integer.parseInt(
        query(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = ? AND query !~ '^CALL'",
            waitEvent));
  }

  /** Works on a connection of one of Countersign's own logins. */
  public <T> T as(Login login, Database.Work<T> work) throws SQLException {
    try (Connection connection = home().url(settings(), login).connect()) {
      return work.run(connection);
    }
  }

  public Client agent(String name) {
    return client(Agent.named(name));
  }

  /** A reviewer who sees every tenant and personal data. */
  public Client reviewer(String name, String... groups) {
    return client(new Reviewer(name, null, null, true, Set.of(groups), true));
  }

  /** A client with a new token for this identity. */
  public Client client(Caller caller) {
    try {
      return Client.of(
          url(),
          as(
              Login.OPERATOR,
              connection ->
                  Credentials.issue(connection, home().signingKeyCipher(), caller, "test")));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Proposes, approves, and returns the committed proposal as the reviewer sees it. */
  public static JsonNode commit(Client agent, Client reviewer, Object... statements) {
    JsonNode done = reviewer.approve(agent.propose(statements));
    assertThat(Client.standing(done)).as(done.toString()).isEqualTo("committed");
    return done;
  }

  public Output cli(String... arguments) {
    return run(home().environment(), arguments);
  }

  /** Runs a client command with this caller's token. */
  public Output cli(Client caller, String... arguments) {
    Map<String, String> environment = new HashMap<>(home().environment());
    environment.put("COUNTERSIGN_TOKEN", caller.token());
    return run(environment, arguments);
  }

  /** Runs a command in this JVM, with only these variables set. */
  public static Output run(Map<String, String> environment, String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        Main.run(
            List.of(arguments),
            environment,
            InputStream.nullInputStream(),
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8));
    return new Output(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  @Override
  public void close() {
    stop();
    database.close();
  }
}
