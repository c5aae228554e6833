package dev.countersign.store;

import dev.countersign.model.Failure;
import dev.countersign.model.Secret;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/**
 * A database's address, written as for libpq or for JDBC. Its text form leaves out the password.
 *
 * @param hosts one or more {@code host:port}, joined by commas
 * @param parameters the options as they were written, such as {@code sslmode}
 */
public record DatabaseUrl(
    String hosts,
    String database,
    @Nullable String user,
    @Nullable Secret password,
    Map<String, String> parameters) {

  private static final String HOST = "(?:[\\w.-]+|\\[[0-9a-fA-F:.]+])(?::\\d{1,5})?";
  private static final Pattern FORM =
      Pattern.compile(
          "(?:jdbc:)?postgres(?:ql)?://(?:([^:/?]*?)(?::([^/]*))?@)?("
              + HOST
              + "(?:,"
              + HOST
              + ")*)/([^/?]+)(?:\\?(.*))?");

  /** No host, a folder in the host's place, or a folder as the option {@code host}. */
  private static final Pattern UNIX_SOCKET =
      Pattern.compile("(?i)://(?:[^/]*@)?(?::\\d+)?(?:/|%2F)|[?&]host=(?:/|%2F)");

  /** Throws a usage {@link Failure}, which never repeats the text, since it may hold a password. */
  public static DatabaseUrl parse(String text) {
    if (UNIX_SOCKET.matcher(text).find()) {
      throw Failure.usage(
          "That URL is for a Unix socket, and Countersign connects only over TCP. Name a host, as in"
              + " postgresql://USER@127.0.0.1:5432/DATABASE.");
    }
    Matcher url = FORM.matcher(text.strip());
    if (!url.matches()) {
      throw malformed();
    }
    Map<String, String> parameters = new LinkedHashMap<>();
    for (String pair : Objects.requireNonNullElse(url.group(5), "").split("&")) {
      String[] option = pair.split("=", 2);
      if (!pair.isEmpty()) {
        // In a JDBC URL, a name alone switches its option on.
        parameters.put(option[0], option.length == 1 ? "true" : decode(option[1]));
      }
    }
    String user = parameters.remove("user");
    String password = parameters.remove("password");
    user = url.group(1) == null || url.group(1).isEmpty() ? user : decode(url.group(1));
    password = url.group(2) == null ? password : decode(url.group(2));
    UrlOptions.forDriver(parameters);
    DatabaseUrl parsed =
        new DatabaseUrl(
            url.group(3),
            decode(url.group(4)),
            user,
            password == null ? null : new Secret(password),
            Map.copyOf(parameters));
    for (String host : parsed.hosts.split(",")) {
      if (host.matches(".*:\\d+")
          && Integer.parseInt(host.substring(host.lastIndexOf(':') + 1)) > 0xFFFF) {
        throw malformed();
      }
    }
    return parsed;
  }

  private static String decode(String part) {
    try {
      return URLDecoder.decode(part.replace("+", "%2B"), StandardCharsets.UTF_8);
    } catch (IllegalArgumentException e) {
      throw malformed();
    }
  }

  private static Failure malformed() {
    return Failure.usage(
        "That is not a PostgreSQL URL. Write it as postgresql://USER@HOST:PORT/DATABASE, with any"
            + " special character percent-encoded.");
  }

  public DatabaseUrl as(@Nullable String otherUser, @Nullable Secret otherPassword) {
    return new DatabaseUrl(hosts, database, otherUser, otherPassword, parameters);
  }

  public String jdbc() {
    return "jdbc:postgresql://" + hosts + "/" + encode(database);
  }

  /** The driver's properties. Without a password here, PGPASSWORD and then ~/.pgpass are tried. */
  public Properties properties() {
    Properties properties = new Properties();
    properties.setProperty("ApplicationName", "countersign");
    properties.setProperty("assumeMinServerVersion", "15");
    properties.setProperty("connectTimeout", "5");
    properties.setProperty("tcpKeepAlive", "true");
    // The server's DETAIL can quote row values, which must stay out of logs.
    properties.setProperty("logServerErrorDetail", "false");
    if (hosts.contains(",")) {
      properties.setProperty("targetServerType", "primary");
    }
    properties.putAll(UrlOptions.forDriver(parameters));
    if (!parameters.containsKey("connect_timeout")) {
      properties.putIfAbsent("loginTimeout", "10");
    } else {
      // libpq's timeout covers the sign-in too.
      properties.putIfAbsent("loginTimeout", properties.getProperty("connectTimeout"));
    }
    if (user != null) {
      properties.setProperty("user", user);
    }
    String secret = password != null ? password.reveal() : System.getenv("PGPASSWORD");
    if (secret != null) {
      properties.setProperty("password", secret);
    }
    return properties;
  }

  /** One connection, for a command. A failure says what to check. */
  public Connection connect() {
    try {
      return open();
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  public Connection open() throws SQLException {
    return Objects.requireNonNull(new Driver().connect(jdbc(), properties()));
  }

  /** Words a failure to connect for the operator. */
  public Failure explain(SQLException cause) {
    String state = Objects.requireNonNullElse(cause.getSQLState(), "");
    if (state.startsWith("28") || state.equals("08004")) {
      return Failure.usage(
          "PostgreSQL at "
              + this
              + " refused the login: "
              + cause.getMessage()
              + ". "
              + (user != null && user.startsWith(Installation.LOGIN_PREFIX)
                  ? "Run `countersign init --database ADMIN_URL` with this home folder, and check pg_hba.conf."
                  : "Check the user and the password, which may be in the URL, PGPASSWORD or ~/.pgpass."));
    }
    if (state.equals("3D000")) {
      return Failure.usage(
          "There is no database at " + this + ". Check the name at the end of the URL.");
    }
    return Failure.unreachable(
        "Cannot reach PostgreSQL at "
            + this
            + ": "
            + cause.getMessage()
            + " Check that it is running and that the URL is right.",
        cause);
  }

  private static String encode(String part) {
    return URLEncoder.encode(part, StandardCharsets.UTF_8).replace("+", "%20");
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder("postgresql://");
    text.append(user == null ? "" : encode(user) + "@")
        .append(hosts)
        .append('/')
        .append(encode(database));
    char separator = '?';
    for (Map.Entry<String, String> parameter : new TreeMap<>(parameters).entrySet()) {
      if (!parameter.getKey().contains("password")) {
        text.append(separator)
            .append(parameter.getKey())
            .append('=')
            .append(encode(parameter.getValue()));
        separator = '&';
      }
    }
    return text.toString();
  }
}
