package dev.countersign.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A scratch database, for the benchmark or a test. Its helpers run as the superuser, and throw
 * {@link IllegalStateException} with PostgreSQL's message. Roles belong to the whole server: give
 * them names from {@link #unique}.
 */
public record LocalDatabase(String host, int port, String name, @Nullable String adminPassword)
    implements AutoCloseable {
  private static final AtomicInteger COUNT = new AtomicInteger();

  /** Creates an empty database on that server. */
  public static LocalDatabase create(String host, int port, @Nullable String password) {
    return new LocalDatabase(host, port, "template0", password).copy();
  }

  /** A new database with this one's contents. Nothing may be connected to this one. */
  public LocalDatabase copy() {
    LocalDatabase copy = named("test" + COUNT.incrementAndGet());
    named("postgres").execute("CREATE DATABASE " + copy.name + " TEMPLATE " + name);
    return copy;
  }

  /** A name that no other test on the server uses, such as bot_test7. */
  public String unique(String stem) {
    return stem + "_" + name;
  }

  /** A URL without a user, as {@code database.url} takes it. */
  public String url() {
    return "postgresql://" + host + ":" + port + "/" + name;
  }

  /** The superuser's URL, as {@code init --database} takes it. */
  public String adminUrl() {
    String secret =
        adminPassword == null
            ? ""
            : ":" + URLEncoder.encode(adminPassword, UTF_8).replace("+", "%20");
    return url().replace("//", "//" + LocalPostgres.SUPERUSER + secret + "@");
  }

  public String jdbcUrl() {
    return "jdbc:" + url();
  }

  /** Connects as the superuser, in UTC. */
  public Connection connect() throws SQLException {
    return connect(LocalPostgres.SUPERUSER, adminPassword);
  }

  public Connection connect(String user, @Nullable String password) throws SQLException {
    Connection connection = DriverManager.getConnection(jdbcUrl(), user, password);
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET TimeZone = 'UTC'");
    }
    return connection;
  }

  /** Runs a script of one or more statements. */
  public void execute(String script) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(script);
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** A query's rows as {@code psql -At} prints them: cells joined by a bar, NULL as nothing. */
  public List<String> rows(String query, Object... parameters) {
    try (Connection connection = connect();
        PreparedStatement statement = connection.prepareStatement(query)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      List<String> rows = new ArrayList<>();
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          StringJoiner row = new StringJoiner("|");
          for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            String cell = result.getString(column);
            row.add(cell == null ? "" : cell);
          }
          rows.add(row.toString());
        }
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** All of {@link #rows}, one a line. */
  public String query(String query, Object... parameters) {
    return String.join("\n", rows(query, parameters));
  }

  /** Drops the database and its replication slots, of which a server has only so many. */
  @Override
  public void close() {
    LocalDatabase server = named("postgres");
    server.rows(
        "SELECT pg_terminate_backend(active_pid, 5000) FROM pg_replication_slots WHERE database = ?",
        name);
    server.execute("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)");
  }

  private LocalDatabase named(String database) {
    return new LocalDatabase(host, port, database, adminPassword);
  }
}
