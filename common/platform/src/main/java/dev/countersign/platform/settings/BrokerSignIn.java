package dev.countersign.platform.settings;

import dev.countersign.model.Secret;
import java.util.Map;
import java.util.Optional;

/**
 * How the owner of a home folder signs in to its embedded broker, with every right. Countersign's
 * own clients use SCRAM, so a program that takes the port while the broker is down does not learn
 * the password.
 */
public record BrokerSignIn(int port, Secret password) {
  public static final String SECRET = "broker.password";
  public static final String USER = "countersign";

  private static final String PROTOCOL = "SASL_PLAINTEXT";
  private static final String MECHANISM = "SCRAM-SHA-256";

  /** Empty until the home folder has both a port and a password for it. */
  public static Optional<BrokerSignIn> of(Home home) {
    return HomePort.BROKER_SIGN_IN
        .chosen(home)
        .flatMap(port -> home.secret(SECRET).map(password -> new BrokerSignIn(port, password)));
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  /** The properties of a Java client. */
  public Map<String, String> clientProperties() {
    return Map.of(
        "security.protocol",
        PROTOCOL,
        "sasl.mechanism",
        MECHANISM,
        "sasl.jaas.config",
        "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
            .formatted(USER, password.reveal().replaceAll("[\\\\\"]", "\\\\$0")));
  }

  /** The properties of kcat. They use PLAIN, as Kafka 4 refuses the SCRAM of older librdkafka. */
  public Map<String, String> librdkafkaProperties() {
    return Map.of(
        "bootstrap.servers",
        address(),
        "security.protocol",
        PROTOCOL,
        "sasl.mechanism",
        "PLAIN",
        "sasl.username",
        USER,
        "sasl.password",
        password.reveal());
  }
}
