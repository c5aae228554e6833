package dev.countersign.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A pool of one login's connections. It opens even while PostgreSQL is down. */
public final class Database implements AutoCloseable {
  /** What was accepted or announced must outlive a crash. The URL's options may ask for more. */
  private static final String DURABLE = "-c synchronous_commit=on";

  /** Holds whatever the database's own defaults are. */
  private static final String EVERY_SESSION =
      "-c standard_conforming_strings=on -c bytea_output=hex"
          + " -c extra_float_digits=1 -c jit=off -c row_security=on"
          + " -c default_transaction_isolation=read\\ committed -c idle_in_transaction_session_timeout=30s";

  /**
   * The open proposals' table is tiny whenever it is analysed and full of dead rows soon after, so
   * a cached plan that scans it would grow slower by the second.
   */
  private static final String RECORD_SESSION =
      " -c IntervalStyle=postgres -c enable_seqscan=off -c plan_cache_mode=force_generic_plan";

  private static final Duration RECORD_WAIT = Duration.ofSeconds(3);
  private static final Duration SHORTEST_WAIT = Duration.ofMillis(250);

  /** Work on one connection. */
  @FunctionalInterface
  public interface Work<T extends @Nullable Object> {
    T run(Connection connection) throws SQLException;
  }

  private final HikariDataSource pool;
  private final Set<Connection> busy = ConcurrentHashMap.newKeySet();

  private final @Nullable LockWatch lockWatch;

  private Database(
      DatabaseUrl url,
      String name,
      int size,
      Duration wait,
      String options,
      @Nullable LockWatch lockWatch) {
    this.lockWatch = lockWatch;
    Properties properties = url.properties();
    properties.setProperty(
        "options",
        String.join(" ", DURABLE, properties.getProperty("options", ""), EVERY_SESSION + options));
    properties.setProperty("prepareThreshold", "1");
    properties.putIfAbsent("socketTimeout", "120");
    HikariConfig config = new HikariConfig();
    config.setPoolName(name);
    config.setJdbcUrl(url.jdbc());
    config.setDriverClassName(org.postgresql.Driver.class.getName());
    config.setDataSourceProperties(properties);
    // Unlike a startup option, this leaves the server's own path for the catalog to read.
    config.setConnectionInitSql("SET search_path = pg_catalog");
    config.setMaximumPoolSize(size);
    config.setMinimumIdle(0);
    config.setConnectionTimeout(Math.max(wait.toMillis(), SHORTEST_WAIT.toMillis()));
    config.setValidationTimeout(
        Math.max(Math.min(wait.toMillis(), 2000), SHORTEST_WAIT.toMillis()));
    config.setInitializationFailTimeout(-1);
    pool = new HikariDataSource(config);
  }

  /** A pool for Countersign's own tables. */
  public static Database forRecords(DatabaseUrl url, String name, int size) {
    return new Database(url, name, size, RECORD_WAIT, RECORD_SESSION, null);
  }

  /**
   * A pool for agents' statements, which are planned as the database's own users' are. Work that
   * keeps one of those users waiting is stopped, and throws {@code lock_timeout}.
   */
  public static Database forAgents(DatabaseUrl url, String name, int size, Duration wait) {
    String watcher = name + "-watch";
    String options = RECORD_SESSION + " -c statement_timeout=0";
    LockWatch watch =
        new LockWatch(
            watcher, new Database(url, watcher, LockWatch.CONNECTIONS, RECORD_WAIT, options, null));
    return new Database(url, name, size, wait, " -c search_path=pg_catalog", watch);
  }

  public DataSource source() {
    return pool;
  }

  /** Runs work in which each statement commits by itself. */
  public <T extends @Nullable Object> T call(Work<T> work) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      busy.add(connection);
      try {
        return lockWatch == null ? work.run(connection) : lockWatch.over(connection, work);
      } finally {
        busy.remove(connection);
      }
    }
  }

  /** Commits if the work returns, and rolls back if it throws. */
  public <T extends @Nullable Object> T transaction(Work<T> work) throws SQLException {
    return call(connection -> Jdbc.transaction(connection, work));
  }

  public <T> List<T> query(String sql, Jdbc.Reader<T> reader, @Nullable Object... parameters)
      throws SQLException {
    return call(connection -> Jdbc.query(connection, sql, reader, parameters));
  }

  public int update(String sql, @Nullable Object... parameters) throws SQLException {
    return call(connection -> Jdbc.update(connection, sql, parameters));
  }

  /** Closes a connection whose state is unknown, rather than hand it to the next user. */
  public void discard(Connection connection) {
    pool.evictConnection(connection);
  }

  /**
   * Fails the work in hand and drops the idle connections. A server that vanishes without a word
   * would otherwise hold each thread until its socket timed out.
   */
  public void abandon() {
    if (lockWatch != null) {
      lockWatch.abandon();
    }
    pool.getHikariPoolMXBean().softEvictConnections();
    busy.forEach(Database::abort);
  }

  static void abort(Connection connection) {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException alreadyClosed) {
      // Its work has ended already.
    }
  }

  public static boolean isDiskFull(@Nullable String sqlState) {
    return "53100".equals(sqlState);
  }

  /** Whether the server could not be reached or went away, so that trying again later may work. */
  public static boolean isOutage(SQLException failure) {
    String state = Objects.requireNonNullElse(failure.getSQLState(), "08");
    return state.startsWith("08")
        || state.startsWith("57P")
        || state.startsWith("53")
        || state.startsWith("28")
        || state.equals("25P03")
        || state.equals("25006");
  }

  @Override
  public void close() {
    pool.close();
    if (lockWatch != null) {
      lockWatch.close();
    }
  }
}
