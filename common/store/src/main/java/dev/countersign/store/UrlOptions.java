package dev.countersign.store;

import dev.countersign.model.Failure;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.postgresql.PGProperty;
import org.postgresql.ssl.DefaultJavaSSLFactory;

/**
 * Turns a URL's options, written as for libpq or for JDBC, into the driver's properties. The driver
 * passes over a name that it does not know, so each option is either honoured or refused here.
 */
final class UrlOptions {
  private static final String SSL_MODE = "sslmode";
  private static final String ROOT_CERTIFICATE = "sslrootcert";
  private static final String VERIFY_FULL = "verify-full";

  /** libpq's options that the driver has under another name. */
  private static final Map<String, PGProperty> RENAMED =
      Map.of(
          "application_name", PGProperty.APPLICATION_NAME,
          "channel_binding", PGProperty.CHANNEL_BINDING,
          "connect_timeout", PGProperty.CONNECT_TIMEOUT,
          "gssencmode", PGProperty.GSS_ENC_MODE,
          "keepalives", PGProperty.TCP_KEEP_ALIVE,
          "krbsrvname", PGProperty.KERBEROS_SERVER_NAME,
          "require_auth", PGProperty.REQUIRE_AUTH,
          "sslnegotiation", PGProperty.SSL_NEGOTIATION,
          "target_session_attrs", PGProperty.TARGET_SERVER_TYPE);

  /** Values that the driver spells in its own way. */
  private static final Map<String, String> RESPELLED =
      Map.of(
          "keepalives=0", "false",
          "keepalives=1", "true",
          "target_session_attrs=read-write", "primary");

  /** The driver knows these, but they have no effect here, or Countersign sets them itself. */
  private static final Set<PGProperty> OVERRULED =
      Set.of(
          PGProperty.CURRENT_SCHEMA,
          PGProperty.PG_DBNAME,
          PGProperty.PG_HOST,
          PGProperty.PG_PORT,
          PGProperty.PREPARE_THRESHOLD,
          PGProperty.SERVICE);

  private UrlOptions() {}

  /** Throws a usage {@link Failure} that names the first option that cannot be honoured. */
  static Map<String, String> forDriver(Map<String, String> options) {
    Map<String, String> properties = new TreeMap<>();
    options.forEach(
        (name, given) -> {
          PGProperty property = RENAMED.getOrDefault(name, PGProperty.forName(name));
          if (property == null || OVERRULED.contains(property)) {
            throw refusal(name, "is not supported. Leave it out");
          }
          String value = RESPELLED.getOrDefault(name + "=" + given, given);
          List<String> choices = choices(property);
          if (!choices.isEmpty() && choices.stream().noneMatch(value::equalsIgnoreCase)) {
            throw refusal(name, "must be one of " + String.join(", ", choices));
          }
          properties.put(property.getName(), value);
        });
    verifyAsLibpqDoes(properties);
    return properties;
  }

  private static List<String> choices(PGProperty property) {
    if (Set.of("true", "false").contains(String.valueOf(property.getDefaultValue()))) {
      return List.of("true", "false");
    }
    // These two take lists, or values beyond those that the driver advertises.
    return property == PGProperty.REQUIRE_AUTH || property == PGProperty.TARGET_SERVER_TYPE
        ? List.of()
        : Arrays.asList(Objects.requireNonNullElse(property.getChoices(), new String[0]));
  }

  /** The driver reads a root certificate only under a mode that starts with "verify". */
  private static void verifyAsLibpqDoes(Map<String, String> properties) {
    if (properties.containsKey("ssl") && !properties.get("ssl").equalsIgnoreCase("false")) {
      // The driver does this by itself, but Debezium would put its own default in the mode's place.
      properties.putIfAbsent(SSL_MODE, VERIFY_FULL);
    }
    String root = properties.get(ROOT_CERTIFICATE);
    if (root == null) {
      return;
    }
    if (root.equals("system")) {
      if (!properties.computeIfAbsent(SSL_MODE, absent -> VERIFY_FULL).equals(VERIFY_FULL)) {
        throw refusal("sslrootcert=system", "needs sslmode=verify-full");
      }
      properties.remove(ROOT_CERTIFICATE);
      properties.put(PGProperty.SSL_FACTORY.getName(), DefaultJavaSSLFactory.class.getName());
    } else if (properties.getOrDefault(SSL_MODE, "require").equals("require")) {
      properties.put(SSL_MODE, "verify-ca");
    } else if (!properties.getOrDefault(SSL_MODE, "").startsWith("verify-")) {
      throw refusal(ROOT_CERTIFICATE, "needs sslmode=verify-full or verify-ca");
    }
  }

  private static Failure refusal(String option, String why) {
    return Failure.usage("The URL's option " + option + " " + why + ".");
  }
}
