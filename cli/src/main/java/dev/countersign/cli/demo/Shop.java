package dev.countersign.cli.demo;

import dev.countersign.admin.install.Init;
import dev.countersign.embedded.LocalPostgres;
import dev.countersign.embedded.Ports;
import dev.countersign.model.Failure;
import dev.countersign.model.Hashes;
import dev.countersign.model.Secret;
import dev.countersign.model.identity.Caller;
import dev.countersign.platform.Resources;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.settings.SettingsFile;
import dev.countersign.platform.settings.TextFile;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.Credentials;
import dev.countersign.store.review.SignInLinks;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The demo's own PostgreSQL, with the sample shop and Countersign installed in it. */
final class Shop implements AutoCloseable {
  private static final String DATABASE = "shop";
  private static final String ACTOR = "demo";

  private final Home home;
  private final Settings settings;
  private final LocalPostgres server;

  private Shop(Home home, Settings settings, LocalPostgres server) {
    this.home = home;
    this.settings = settings;
    this.server = server;
  }

  /** Makes whatever is missing, so a first start that was cut short is simply continued. */
  static Shop open(Home home, @Nullable Integer httpPort) throws IOException, SQLException {
    Settings settings = prepareSettings(home, httpPort);
    LocalPostgres.Builder builder =
        LocalPostgres.in(home.folder().resolve("postgres"))
            .port(databasePort(settings))
            .password(home.ensureSecret("postgres.password").reveal());
    // On a thread of its own, so that Ctrl-C never leaves the server half started.
    Shop shop = new Shop(home, settings, CompletableFuture.supplyAsync(builder::start).join());
    try {
      shop.install();
      return shop;
    } catch (SQLException | IOException | RuntimeException e) {
      shop.close();
      throw e;
    }
  }

  /** The file is the user's to edit. Only a port that something else has taken is changed in it. */
  private static Settings prepareSettings(Home home, @Nullable Integer httpPort)
      throws IOException {
    if (Files.notExists(home.settingsFile())) {
      Files.writeString(home.settingsFile(), Resources.text(Shop.class, "countersign.yaml"));
    }
    Settings found = SettingsFile.load(home);
    int http = found.http().port();
    move(home, "\\bport: *", http, httpPort != null ? httpPort : usable(http));
    move(
        home,
        "embedded_port: *",
        found.kafka().embeddedPort(),
        usable(found.kafka().embeddedPort()));
    move(home, "127\\.0\\.0\\.1:", databasePort(found), usable(databasePort(found)));
    return SettingsFile.load(home);
  }

  private static int usable(int port) {
    return Ports.isFree(port) ? port : Ports.free();
  }

  private static void move(Home home, String before, int from, int to) throws IOException {
    if (from != to) {
      Files.writeString(
          home.settingsFile(),
          TextFile.read(home.settingsFile())
              .replaceFirst("(?<key>" + before + ")" + from + "\\b", "${key}" + to));
    }
  }

  private static int databasePort(Settings settings) {
    String hosts = settings.database().hosts();
    if (!hosts.matches("127\\.0\\.0\\.1:\\d+")
        || !settings.database().database().equals(DATABASE)) {
      throw Failure.usage(
          "The demo runs only on its own database. Put database.url back to postgresql://127.0.0.1:8422/shop,"
              + " and use `countersign init` with another --home for yours.");
    }
    return Integer.parseInt(hosts.substring(hosts.indexOf(':') + 1));
  }

  private void install() throws SQLException, IOException {
    try (Connection cluster = DatabaseUrl.parse(server.adminUrl("postgres")).connect()) {
      if (Jdbc.first(cluster, "SELECT 1 FROM pg_database WHERE datname = ?", row -> true, DATABASE)
          .isEmpty()) {
        Jdbc.script(cluster, "CREATE DATABASE " + DATABASE);
      }
    }
    try (Connection admin = connect()) {
      if (Jdbc.first(admin, "SELECT 1 FROM pg_roles WHERE rolname = 'support_bot'", row -> true)
          .isEmpty()) {
        Jdbc.script(admin, Resources.text(Shop.class, "shop.sql"));
      }
      new Init(home, settings, admin, Init.Mode.OWN, Set.of()).install(ACTOR);
    }
  }

  Settings settings() {
    return settings;
  }

  /** The caller's token from an earlier start, if it still works, and else a new one. */
  Secret token(Caller caller) throws SQLException {
    String name = caller.name() + ".token";
    try (Connection admin = connect()) {
      Optional<Secret> saved = home.secret(name);
      if (saved.isPresent() && keyId(admin, saved.get()).isPresent()) {
        return saved.get();
      }
      Secret token = Credentials.issue(admin, home.signingKeyCipher(), caller, ACTOR).token();
      home.saveSecret(name, token);
      return token;
    }
  }

  String signInLink(Secret reviewerToken) throws SQLException {
    try (Connection admin = connect()) {
      return SignInLinks.create(
          admin, keyId(admin, reviewerToken).orElseThrow(), settings.http().linkBase());
    }
  }

  private static Optional<String> keyId(Connection admin, Secret token) throws SQLException {
    return Jdbc.first(
        admin,
        "SELECT key_id FROM countersign_state.credential JOIN countersign_state.credential_secret USING (key_id)"
            + " WHERE token_hash = ? AND revoked_at IS NULL AND valid_until IS NULL",
        row -> row.getString(1),
        Hashes.sha256(token.reveal()));
  }

  /** The first value of a query, which tells the script what is left in the shop. */
  Optional<String> find(String query) throws SQLException {
    try (Connection admin = connect()) {
      return Jdbc.first(admin, query, row -> row.getString(1));
    }
  }

  private Connection connect() {
    return DatabaseUrl.parse(server.adminUrl(DATABASE)).connect();
  }

  @Override
  public void close() {
    CompletableFuture.runAsync(server::close).join();
  }
}
