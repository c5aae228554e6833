package dev.countersign.platform.settings;

import dev.countersign.model.Failure;
import dev.countersign.model.Reason;
import dev.countersign.model.Secret;
import dev.countersign.model.proposal.State;
import dev.countersign.store.DatabaseUrl;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads countersign.yaml. Every fault is a usage {@link Failure} that gives its line. */
public final class SettingsFile {
  private static final int LARGEST_FILE = 2 << 20;
  private static final int LAST_PORT = 0xFFFF;
  private static final int HTTP_PORT = 8420;
  private static final int KAFKA_PORT = 8421;
  private static final int PARTITIONS = 4;
  private static final int MOST_PARTITIONS = 1000;
  private static final int LARGEST_POOL = 1000;
  private static final Duration LONGEST_WAIT = Duration.ofDays(1);

  /** The sections that can hold a secret which only some processes have. */
  public enum Part {
    /** {@code kafka.properties}. */
    KAFKA,
    /** {@code auth.gateway}. */
    GATEWAY,
    /** {@code auth.oidc} and {@code webhooks}. */
    REVIEWER
  }

  private final Entry root;
  private final Path folder;
  private final Set<Part> needed;

  private SettingsFile(Entry root, Path folder, Set<Part> needed) {
    this.root = root;
    this.folder = folder;
    this.needed = needed;
  }

  public static Settings load(Home home) {
    return load(home, EnumSet.allOf(Part.class));
  }

  /** A part that is not {@code needed} is left out if one of its variables is unset. */
  public static Settings load(Home home, Set<Part> needed) {
    if (Files.notExists(home.settingsFile())) {
      throw Failure.usage(
          "There is no "
              + home.settingsFile()
              + ". Run `countersign init --database ADMIN_URL` to make one, or name another folder with --home.");
    }
    return load(home.settingsFile(), home.environment(), needed);
  }

  /** Reads any file as settings, such as a draft of the policy. */
  public static Settings load(Path file, Map<String, String> environment, Set<Part> needed) {
    String name = file.toString();
    Entry root =
        new Entry(
            name,
            new Variables(environment),
            "",
            1,
            YamlSource.parse(name, TextFile.read(file, LARGEST_FILE)).orElse(null));
    if (!root.present()) {
      throw Failure.usage(
          name
              + " is empty. It needs at least database.url; delete it and `countersign init` writes a new one.");
    }
    return new SettingsFile(root, file.toAbsolutePath().resolveSibling(""), needed).settings();
  }

  private Settings settings() {
    root.keys("database", "kafka", "http", "admission", "webhooks", "auth", "tenancy", "agents");
    Entry database = root.get("database").keys("url", "time_zone", "unbound_columns");
    KafkaSettings kafka = kafka(root.get("kafka"));
    HttpSettings http = http(root.get("http"));
    if (kafka.embedded() && kafka.embeddedPort() == http.port()) {
      throw root.get("http")
          .get("port")
          .fault("this is the embedded broker's port too. Change it or kafka.embedded_port");
    }
    return new Settings(
        database.get("url").required(SettingsFile::databaseUrl),
        kafka,
        http,
        admission(root.get("admission")),
        part(
                Part.REVIEWER,
                () -> root.get("webhooks").items().stream().map(SettingsFile::webhook).toList())
            .orElse(List.of()),
        auth(root.get("auth")),
        PolicyReader.read(root));
  }

  private <T> Optional<T> part(Part part, Supplier<@Nullable T> reader) {
    try {
      return Optional.ofNullable(reader.get());
    } catch (Failure e) {
      if (e.getCause() instanceof Variables.Unset && !needed.contains(part)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static DatabaseUrl databaseUrl(String text) {
    DatabaseUrl url = DatabaseUrl.parse(text);
    if (url.password() != null) {
      throw new IllegalArgumentException(
          "leave the password out. The services have their own logins, which `countersign init` makes");
    }
    return url;
  }

  private KafkaSettings kafka(Entry kafka) {
    kafka.keys(
        "bootstrap_servers",
        "embedded_port",
        "topic_prefix",
        "create_topics",
        "partitions",
        "properties");
    Set<String> servers =
        kafka
            .get("bootstrap_servers")
            .set(
                text ->
                    matching(
                        text,
                        "[^\\s,]+:\\d{1,5}(\\s*,\\s*[^\\s,]+:\\d{1,5})*",
                        "HOST:PORT, or several with commas"));
    return new KafkaSettings(
        servers.isEmpty() ? null : String.join(",", servers),
        kafka.get("embedded_port").integer(1, LAST_PORT).orElse(KAFKA_PORT),
        kafka
            .get("topic_prefix")
            .value(
                text ->
                    matching(
                        text, "[\\w.-]{1,200}", "letters, digits, dots, dashes and underscores"))
            .orElse("countersign"),
        kafka.get("create_topics").flag(true),
        kafka.get("partitions").integer(1, MOST_PARTITIONS).orElse(PARTITIONS),
        part(Part.KAFKA, () -> texts(kafka.get("properties"))).orElse(Map.of()));
  }

  static String matching(String text, String pattern, String form) {
    if (!text.matches(pattern)) {
      throw new IllegalArgumentException("'" + text + "' must be " + form);
    }
    return text;
  }

  private static Map<String, String> texts(Entry section) {
    Map<String, String> values = new LinkedHashMap<>();
    section.children().forEach((key, value) -> values.put(key, value.text().orElse("")));
    return Collections.unmodifiableMap(values);
  }

  private static HttpSettings http(Entry http) {
    http.keys("host", "port", "public_url");
    return new HttpSettings(
        http.get("host")
            .value(
                text ->
                    matching(
                        text,
                        "[\\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*",
                        "a host name or an address, without a port"))
            .orElse("127.0.0.1"),
        http.get("port").integer(1, LAST_PORT).orElse(HTTP_PORT),
        http.get("public_url").value(Entry::webUrl).orElse(null));
  }

  private static AdmissionSettings admission(Entry admission) {
    admission.keys(
        "pool_size", "pool_timeout", "workspace_concurrency", "workspace_wait", "refusals");
    AdmissionSettings defaults = AdmissionSettings.DEFAULTS;
    int poolSize = admission.get("pool_size").integer(1, LARGEST_POOL).orElse(defaults.poolSize());
    Entry concurrency = admission.get("workspace_concurrency");
    int slots = concurrency.integer(1, LARGEST_POOL).orElse(defaults.workspaceConcurrency());
    if (slots >= poolSize) {
      throw concurrency.fault(
          "%d would let one workspace hold every connection of a pool_size of %d. Keep it below pool_size"
              .formatted(slots, poolSize));
    }
    Entry refusals =
        admission.get("refusals").keys(Reason.WORKSPACE_BUSY.code(), Reason.POOL_EXHAUSTED.code());
    Map<Reason, AdmissionSettings.Wording> wordings = new EnumMap<>(Reason.class);
    refusals
        .children()
        .forEach(
            (code, wording) -> {
              wording.keys("message", "hint");
              wordings.put(
                  Entry.oneOf(Reason.class).apply(code),
                  new AdmissionSettings.Wording(
                      wording.get("message").text().orElse(null),
                      wording.get("hint").text().orElse(null)));
            });
    return new AdmissionSettings(
        poolSize,
        admission.get("pool_timeout").duration(LONGEST_WAIT).orElse(defaults.poolTimeout()),
        slots,
        admission.get("workspace_wait").duration(LONGEST_WAIT).orElse(defaults.workspaceWait()),
        Map.copyOf(wordings));
  }

  private static WebhookSettings webhook(Entry hook) {
    hook.keys("url", "format", "secret", "states");
    Entry states = hook.get("states");
    return new WebhookSettings(
        hook.get("url").required(Entry::webUrl),
        hook.get("format")
            .value(Entry.oneOf(WebhookSettings.Format.class))
            .orElse(WebhookSettings.Format.PLAIN),
        hook.get("secret").value(Secret::new).orElse(null),
        states.present() ? states.set(Entry.oneOf(State.class)) : Set.of(State.AWAITING_REVIEW));
  }

  private AuthSettings auth(Entry auth) {
    auth.keys("jwt", "oidc", "gateway", "all_tenants_groups", "pii_groups");
    return new AuthSettings(
        jwt(auth.get("jwt")),
        part(Part.REVIEWER, () -> oidc(auth.get("oidc"))).orElse(null),
        part(Part.GATEWAY, () -> gateway(auth.get("gateway"))).orElse(null),
        auth.get("all_tenants_groups").set(text -> text),
        auth.get("pii_groups").set(text -> text));
  }

  private AuthSettings.@Nullable Jwt jwt(Entry jwt) {
    if (!jwt.present()) {
      return null;
    }
    jwt.keys("issuer", "audience", "jwks_file", "jwks_url", "claims");
    Path file = jwt.get("jwks_file").value(folder::resolve).orElse(null);
    URI url = jwt.get("jwks_url").value(Entry::webUrl).orElse(null);
    if ((file == null) == (url == null)) {
      throw jwt.fault("give exactly one of jwks_file and jwks_url");
    }
    Map<String, String> claims = new LinkedHashMap<>();
    jwt.get("claims")
        .keys(
            "agent",
            "tenant_id",
            "workspace_id",
            "read_workspaces",
            "on_behalf_of",
            "scope",
            "reviewer",
            "groups")
        .children()
        .forEach((claim, name) -> claims.put(claim, name.requiredText()));
    return new AuthSettings.Jwt(
        jwt.get("issuer").requiredText(),
        jwt.get("audience").requiredText(),
        file,
        url,
        Map.copyOf(claims));
  }

  private static AuthSettings.@Nullable Oidc oidc(Entry oidc) {
    if (!oidc.present()) {
      return null;
    }
    oidc.keys("issuer", "client_id", "client_secret", "reviewer_groups");
    Set<String> groups = oidc.get("reviewer_groups").set(text -> text);
    if (groups.isEmpty()) {
      throw oidc.get("reviewer_groups").fault("name at least one group whose members may review");
    }
    return new AuthSettings.Oidc(
        oidc.get("issuer").required(Entry::webUrl),
        oidc.get("client_id").requiredText(),
        oidc.get("client_secret").required(Secret::new),
        groups);
  }

  private static AuthSettings.@Nullable Gateway gateway(Entry gateway) {
    if (!gateway.present()) {
      return null;
    }
    return new AuthSettings.Gateway(gateway.keys("secret").get("secret").required(Secret::new));
  }
}
