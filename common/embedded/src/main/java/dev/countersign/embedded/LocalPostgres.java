package dev.countersign.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL server on the loopback address, ready for logical replication.
 *
 * <pre>{@code
 * try (LocalPostgres postgres = LocalPostgres.in(folder).password(secret).start()) { ... }
 * }</pre>
 *
 * <p>The server stops when this JVM ends, even by {@code kill -9}.
 */
public final class LocalPostgres implements AutoCloseable {
  public static final String SUPERUSER = "postgres";

  /** Waits for this JVM's end of a pipe to close without a word, then stops the server. */
  private static final String WATCHDOG = "trap '' INT TERM HUP; read -r _ || kill -INT \"$0\"";

  /** What to start. */
  public static final class Builder {
    private final Path folder;
    private final boolean throwaway;
    private final Map<String, String> settings = new LinkedHashMap<>();
    private int port;
    private @Nullable String password;

    private Builder(Path folder, boolean throwaway) {
      this.folder = folder.toAbsolutePath();
      this.throwaway = throwaway;
      settings.put("listen_addresses", Ports.LOOPBACK);
      settings.put("unix_socket_directories", "");
      settings.put("wal_level", "logical");
      settings.put("max_slot_wal_keep_size", "4GB");
      settings.put("max_connections", "200");
      settings.put("timezone", "UTC");
    }

    /** Without this, a free port. */
    public Builder port(int value) {
      port = value;
      return this;
    }

    /** Sets the superuser's password in new data, and makes every login need one. */
    public Builder password(String value) {
      password = value;
      return this;
    }

    public Builder setting(String name, String value) {
      settings.put(name, value);
      return this;
    }

    /** Creates the data if the folder has none, and returns once the server takes connections. */
    public LocalPostgres start() {
      try {
        LocalPostgres server = new LocalPostgres(this);
        server.start();
        return server;
      } catch (IOException e) {
        throw new LocalServerException("Cannot keep PostgreSQL's data in " + folder + ": " + e, e);
      }
    }
  }

  private final Builder options;
  private final int port;
  private final Path data;
  private final ServerAccount account;
  private final PostgresPrograms programs;
  private @Nullable Process watchdog;

  private LocalPostgres(Builder options) throws IOException {
    this.options = options;
    port = options.port == 0 ? Ports.free() : options.port;
    data = Files.createDirectories(options.folder).resolve("data");
    account = new ServerAccount(options.folder);
    Path version = data.resolve("PG_VERSION");
    boolean exists = Files.exists(version);
    programs =
        PostgresPrograms.find(exists ? Integer.valueOf(Files.readString(version).strip()) : null);
    if (!exists) {
      createData();
    }
  }

  /** A server whose data and log stay in the folder, which must be its alone. */
  public static Builder in(Path folder) {
    return new Builder(folder, false);
  }

  /** A server for a test: it never syncs to disk, and {@link #close} deletes its data. */
  public static Builder throwaway() {
    return new Builder(Folders.temporary("countersign-pg-"), true).setting("fsync", "off");
  }

  public int port() {
    return port;
  }

  public int majorVersion() {
    return programs.major();
  }

  /** The folder of the server's programs. */
  public Path bin() {
    return programs.bin();
  }

  /** A URL without a user, as {@code database.url} takes it. */
  public String url(String database) {
    return "postgresql://" + Ports.LOOPBACK + ":" + port + "/" + database;
  }

  /** The superuser's URL, as {@code init --database} takes it. */
  public String adminUrl(String database) {
    String secret =
        options.password == null
            ? ""
            : ":" + URLEncoder.encode(options.password, UTF_8).replace("+", "%20");
    return "postgresql://"
        + SUPERUSER
        + secret
        + "@"
        + Ports.LOOPBACK
        + ":"
        + port
        + "/"
        + database;
  }

  /** Connects as the superuser. */
  public Connection connect(String database) throws SQLException {
    return DriverManager.getConnection("jdbc:" + url(database), SUPERUSER, options.password);
  }

  /** Creates an empty database with a name of its own. */
  public LocalDatabase newDatabase() {
    return LocalDatabase.create(Ports.LOOPBACK, port, options.password);
  }

  /** Starts the server again after {@link #stop} or {@link #crash}, on the same data and port. */
  public synchronized void start() {
    if (watchdog != null) {
      return;
    }
    if (control("status").ok()) {
      // An earlier run was killed together with its watchdog.
      control("stop", "-m", "fast");
    }
    if (!Ports.isFree(port)) {
      throw new LocalServerException(
          "Cannot start PostgreSQL: port %d is in use. Stop what listens there, or choose another port."
              .formatted(port));
    }
    try {
      writeSettings();
      Programs.Result started = control("start", "-t", "300", "-l", account.path("postgres.log"));
      if (!started.ok()) {
        throw new LocalServerException("PostgreSQL did not start: " + lastWords(started));
      }
      List<String> command = new ArrayList<>();
      Programs.onPath("setsid").ifPresent(setsid -> command.add(setsid.toString()));
      String pid = Files.readAllLines(data.resolve("postmaster.pid")).get(0);
      command.addAll(List.of("sh", "-c", WATCHDOG, pid));
      watchdog =
          new ProcessBuilder(command)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
    } catch (IOException e) {
      control("stop", "-m", "fast");
      throw new LocalServerException("Cannot start PostgreSQL in " + data + ": " + e, e);
    }
  }

  /** Ends all sessions and shuts down cleanly. */
  public void stop() {
    halt("fast");
  }

  /** Stops with no checkpoint, so that the next start recovers from the WAL. */
  public void crash() {
    halt("immediate");
  }

  public void restart() {
    stop();
    start();
  }

  @Override
  public void close() {
    if (options.throwaway) {
      crash();
      Folders.delete(options.folder);
    } else {
      stop();
    }
  }

  private synchronized void halt(String mode) {
    if (watchdog == null) {
      return;
    }
    // A clean shutdown waits for replication clients, and one may never answer.
    if (!control("stop", "-t", "15", "-m", mode).ok()) {
      control("stop", "-m", "immediate");
    }
    watchdog.destroyForcibly();
    watchdog = null;
  }

  /** Builds the data beside its place, so that an interrupted run leaves nothing half made. */
  private void createData() throws IOException {
    Path draft = options.folder.resolve("draft");
    Path secret = options.folder.resolve("password");
    Folders.delete(draft);
    Files.deleteIfExists(secret);
    List<String> command = new ArrayList<>();
    command.add(bin().resolve("initdb").toString());
    command.addAll(
        List.of("-D", account.path("draft"), "-U", SUPERUSER, "-E", "UTF8", "--no-locale"));
    if (options.throwaway) {
      command.add("--no-sync");
    }
    if (options.password == null) {
      command.add("--auth=trust");
    } else {
      Files.createFile(
          secret,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      account.own(Files.writeString(secret, options.password));
      command.addAll(List.of("--auth=scram-sha-256", "--pwfile=" + account.path("password")));
    }
    Programs.Result created = account.run(command);
    Files.deleteIfExists(secret);
    if (!created.ok()) {
      throw new LocalServerException("PostgreSQL's initdb failed: " + created.output());
    }
    Path settings = draft.resolve("postgresql.conf");
    Files.writeString(settings, Files.readString(settings) + "\ninclude 'countersign.conf'\n");
    Files.move(draft, data);
  }

  private void writeSettings() throws IOException {
    StringBuilder text = new StringBuilder("port = " + port + "\n");
    options.settings.forEach(
        (name, value) ->
            text.append(name)
                .append(" = '")
                .append(value.replace("\\", "\\\\").replace("'", "''"))
                .append("'\n"));
    Path file = data.resolve("countersign.conf");
    Files.deleteIfExists(file);
    account.own(Files.writeString(Files.createFile(file), text));
  }

  private Programs.Result control(String... arguments) {
    List<String> command =
        new ArrayList<>(List.of(bin().resolve("pg_ctl").toString(), "-D", account.path("data")));
    command.addAll(List.of(arguments));
    return account.run(command);
  }

  private String lastWords(Programs.Result started) throws IOException {
    Path log = options.folder.resolve("postgres.log");
    if (!Files.exists(log)) {
      return started.output();
    }
    List<String> lines = new String(Files.readAllBytes(log), UTF_8).lines().toList();
    return String.join("\n", lines.subList(Math.max(0, lines.size() - 5), lines.size()))
        + "\nThe whole log is "
        + log;
  }
}
