package dev.countersign.cli.host;

import dev.countersign.admin.install.PortChoice;
import dev.countersign.admin.kafka.EmbeddedBroker;
import dev.countersign.embedded.LocalKafka;
import dev.countersign.guard.syntax.Parser;
import dev.countersign.model.Failure;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.HttpSettings;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.Login;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Services in this process, with the embedded broker if the settings name no other. */
public final class LocalStack implements AutoCloseable {
  public static final Set<Login> ALL =
      Collections.unmodifiableSet(EnumSet.complementOf(EnumSet.of(Login.OPERATOR)));

  private static final int LAST_PORT = 0xFFFF;

  private final Settings settings;
  private @Nullable LocalKafka broker;
  private @Nullable ServiceHost host;

  private LocalStack(Settings settings) {
    this.settings = settings;
  }

  /**
   * Returns once the services work. An interrupt stops what has started so far.
   *
   * @param file reads the settings, which change as the home folder is given its ports
   */
  public static LocalStack start(Supplier<Settings> file, Home home, Set<Login> services)
      throws InterruptedException {
    Settings first = file.get();
    services.forEach(service -> home.url(first, service));
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    PortChoice ports = PortChoice.make(home, first);
    if (first.kafka().embedded()) {
      EmbeddedBroker.ensureSignIn(home, file.get().kafka());
    }
    LocalStack stack = new LocalStack(file.get());
    try {
      requireFree(stack.settings.http());
      stack.assemble(home, services);
      return stack;
    } catch (RuntimeException e) {
      boolean stopped = Thread.interrupted();
      stack.close();
      ports.takeBack();
      if (stopped) {
        throw new InterruptedException();
      }
      throw e;
    }
  }

  private void assemble(Home home, Set<Login> services) {
    boolean readsSql =
        !Collections.disjoint(services, Set.of(Login.PROPOSER, Login.VERIFIER, Login.EXECUTOR));
    CompletableFuture<Void> parser =
        readsSql
            ? CompletableFuture.runAsync(() -> new Parser().warmUp())
            : CompletableFuture.allOf();
    KafkaSettings kafka = settings.kafka();
    // Some of the services may join the broker that another process of this home already runs.
    if (kafka.embedded() && (services.equals(ALL) || !EmbeddedBroker.isRunning(kafka))) {
      // On a thread of its own, since an interrupt closes the files that the broker is writing.
      broker = CompletableFuture.supplyAsync(() -> EmbeddedBroker.start(home, kafka)).join();
    }
    host = ServiceHost.start(settings, home, services);
    parser.join();
  }

  /** Refuses a --port that no server could listen on. */
  public static void checkPort(@Nullable Integer port) {
    if (port != null && (port < 1 || port > LAST_PORT)) {
      throw Failure.usage("--port must be from 1 to " + LAST_PORT + ".");
    }
  }

  /** Finds a busy port before the seconds that the broker takes to start. */
  private static void requireFree(HttpSettings http) {
    try (ServerSocket probe = new ServerSocket()) {
      probe.setReuseAddress(true);
      probe.bind(new InetSocketAddress(http.host(), http.port()));
    } catch (IOException e) {
      throw Failure.usage(
          "Cannot listen on "
              + http.localUrl()
              + ": "
              + e.getMessage()
              + ". Stop what uses that port, or change http.host or http.port in countersign.yaml.");
    }
  }

  public String url() {
    return settings.http().localUrl();
  }

  @Override
  public void close() {
    if (host != null) {
      host.close();
    }
    if (broker != null) {
      broker.close();
    }
  }
}
