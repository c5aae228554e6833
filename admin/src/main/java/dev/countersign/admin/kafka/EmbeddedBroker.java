package dev.countersign.admin.kafka;

import dev.countersign.embedded.LocalKafka;
import dev.countersign.embedded.Ports;
import dev.countersign.model.Secret;
import dev.countersign.platform.settings.BrokerSignIn;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.HomePort;
import dev.countersign.platform.settings.KafkaSettings;
import java.nio.file.Path;
import java.util.Objects;

/**
 * The broker of a home folder. On {@code kafka.embedded_port} anyone has an agent's rights. A
 * second port takes the home folder's own sign-in, which has every right.
 */
public final class EmbeddedBroker {
  private EmbeddedBroker() {}

  public static Path folder(Home home) {
    return home.folder().resolve("kafka");
  }

  public static boolean isRunning(KafkaSettings kafka) {
    return !Ports.isFree(kafka.embeddedPort());
  }

  /** Makes what the sign-in lacks. It keeps its port unless another program has taken that. */
  public static BrokerSignIn ensureSignIn(Home home, KafkaSettings kafka) {
    Secret password = home.ensureSecret(BrokerSignIn.SECRET);
    if (HomePort.BROKER_SIGN_IN
        .chosen(home)
        .filter(port -> isRunning(kafka) || Ports.isFree(port))
        .isEmpty()) {
      HomePort.BROKER_SIGN_IN.choose(home, Ports.free());
    }
    return new BrokerSignIn(HomePort.BROKER_SIGN_IN.in(home), password);
  }

  /** The settings must have been read after {@link #ensureSignIn}. */
  public static LocalKafka start(Home home, KafkaSettings kafka) {
    BrokerSignIn signIn = Objects.requireNonNull(kafka.signIn());
    return LocalKafka.in(folder(home))
        .port(signIn.port())
        .superUser(BrokerSignIn.USER, signIn.password().reveal())
        .anonymousPort(kafka.embeddedPort(), KafkaPlan.agentRights(kafka, LocalKafka.ANONYMOUS))
        .start();
  }
}
