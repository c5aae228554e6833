package dev.countersign.cli.bench;

import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.audit.chain.Checkpoint;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.embedded.Folders;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.embedded.LocalPostgres;
import dev.countersign.embedded.Ports;
import dev.countersign.model.Failure;
import dev.countersign.model.Secret;
import dev.countersign.model.identity.Caller;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.SettingsFile;
import dev.countersign.store.RecordType;
import dev.countersign.store.records.Credentials;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A throwaway PostgreSQL, and Countersign beside it as a process of its own with a 512 MB heap. */
final class Bench implements AutoCloseable {
  static final int ACCOUNTS = 100_000;

  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);
  private static final String SETTINGS =
      """
      database: {url: "%s"}
      kafka: {embedded_port: %d}
      http: {port: %d}
      admission: {workspace_concurrency: 4}
      agents:
        teller:
          role: teller
          profile: controlled_dml
          rules: [{name: one-row, when: {tables: [public.account], max_rows: 1}, then: approve}]
        backfill:
          role: teller
          profile: controlled_dml
          jobs: {max_rows: 1000000000}
        bulk:
          role: teller
          profile: controlled_dml
          limits: {max_rows: %d, max_plan_rows: 1000000000, max_plan_total_cost: 1000000000, statement_timeout: 10m}
      """;

  final int port = Ports.free();
  final LocalDatabase database;
  private final Secret password = Secret.random();
  private final LocalPostgres postgres;
  private final Home home;
  private final List<Process> processes = new ArrayList<>();
  private @Nullable Process server;

  Bench(int largeRows) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("countersign-bench");
    home =
        new Home(
            folder,
            Map.of(
                "COUNTERSIGN_HOME",
                folder.toString(),
                "COUNTERSIGN_URL",
                "http://127.0.0.1:" + port));
    postgres = LocalPostgres.throwaway().password(password.reveal()).setting("fsync", "on").start();
    try {
      database = postgres.newDatabase();
      database.execute("CREATE ROLE teller");
      createAccounts("account", ACCOUNTS);
      createAccounts("watched", ACCOUNTS);
      createAccounts("ledger", largeRows);
      createAccounts("backfill", 0);
      Files.writeString(
          home.settingsFile(), SETTINGS.formatted(database.url(), Ports.free(), port, largeRows));
      // A command line is there for every user of the machine to read, so it has no password.
      Process init =
          launch("init", "--database", database.url() + "?user=" + LocalPostgres.SUPERUSER);
      if (init.waitFor() != 0) {
        throw failure("init");
      }
      createAccounts("unwatched", ACCOUNTS);
      createAccounts("plain_ledger", largeRows);
    } catch (IOException | InterruptedException | RuntimeException e) {
      close();
      throw e;
    }
  }

  void createAccounts(String table, int rows) {
    database.execute(
        ("CREATE TABLE %s (id int PRIMARY KEY, balance bigint NOT NULL DEFAULT 0);"
                + " INSERT INTO %1$s SELECT generate_series(1, %d); GRANT SELECT, UPDATE ON %1$s TO teller")
            .formatted(table, rows));
    database.execute("VACUUM ANALYZE " + table);
  }

  String machine() {
    return "%d cores, %s %s, Java %s, PostgreSQL %d"
        .formatted(
            Runtime.getRuntime().availableProcessors(),
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            System.getProperty("java.version"),
            postgres.majorVersion());
  }

  Map<String, String> environment() {
    return home.environment();
  }

  String token(Caller caller) throws SQLException {
    try (Connection connection = database.connect()) {
      return Credentials.issue(connection, home.signingKeyCipher(), caller, "bench")
          .token()
          .reveal();
    }
  }

  /** Starts all five services, unless they are running. */
  void serve() throws IOException, InterruptedException {
    if (server == null) {
      server = serve(port);
    }
  }

  Process serve(int httpPort, String... services) throws IOException, InterruptedException {
    Process process =
        launch(
            Stream.concat(
                    Stream.of("serve", "--port", Integer.toString(httpPort)), Stream.of(services))
                .toArray(String[]::new));
    long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
    while (!Files.readString(log()).contains("ready at http://127.0.0.1:" + httpPort)) {
      if (process.waitFor(200, TimeUnit.MILLISECONDS) || System.nanoTime() > deadline) {
        throw failure("serve");
      }
    }
    return process;
  }

  /** Runs a command in a JVM with this one's options, which are those of {@code serve}. */
  private Process launch(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(java(), "-Xmx512m"));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), "dev.countersign.cli.Main"));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()));
    builder.environment().keySet().removeIf(name -> name.startsWith("COUNTERSIGN_"));
    builder.environment().putAll(environment());
    builder.environment().put("PGPASSWORD", password.reveal());
    Process process = builder.start();
    processes.add(process);
    return process;
  }

  static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  private Path log() {
    return home.folder().resolve("log");
  }

  private Failure failure(String command) throws IOException {
    return Failure.refused(
        "The benchmark's `countersign " + command + "` failed:\n" + Files.readString(log()));
  }

  /**
   * Waits until the audit topic has every record that the tables have now, and returns the seconds
   * that took.
   */
  double awaitAudit() throws InterruptedException {
    long began = System.nanoTime();
    long records =
        Long.parseLong(
            database.query(
                "SELECT "
                    + Arrays.stream(RecordType.values())
                        .map(
                            type ->
                                "(SELECT count(*) FROM " + type.table() + " WHERE record_id > 0)")
                        .collect(Collectors.joining(" + "))
                    + " + (SELECT coalesce(sum(cardinality(record_ids)), 0) FROM countersign.row_pack)"));
    AuditTopic topic = new AuditTopic(SettingsFile.load(home).kafka());
    while (topic.checkpoint(AuditKeys.trusted(home)).map(Checkpoint::seq).orElse(0L) < records) {
      if (System.nanoTime() - began > LONGEST_WAIT.toNanos()) {
        throw Failure.refused("The audit topic has not caught up after ten minutes.");
      }
      Thread.sleep(200);
    }
    return (System.nanoTime() - began) / 1e9;
  }

  /** The processor time so far of Countersign, with its broker, in milliseconds. */
  double serverMillis() {
    return server == null ? 0 : millis(server.toHandle());
  }

  /** The processor time so far of each of PostgreSQL's processes, by its id. */
  Map<Long, Double> postgresMillis() {
    return database.rows("SELECT pid FROM pg_stat_activity").stream()
        .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
        .collect(Collectors.toMap(ProcessHandle::pid, Bench::millis));
  }

  private static double millis(ProcessHandle process) {
    return process.info().totalCpuDuration().map(Duration::toMillis).orElse(0L);
  }

  @Override
  public void close() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
    postgres.close();
    Folders.delete(home.folder());
  }
}
