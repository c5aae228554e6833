package dev.countersign.cli.operator;

import dev.countersign.auditor.AuditorService;
import dev.countersign.database.Login;
import dev.countersign.embedded.LocalKafka;
import dev.countersign.embedded.Ports;
import dev.countersign.executor.ExecutorService;
import dev.countersign.guard.Guard;
import dev.countersign.proposer.ProposerService;
import dev.countersign.reviewer.ReviewerService;
import dev.countersign.rules.Failure;
import dev.countersign.runtime.Node;
import dev.countersign.runtime.Service;
import dev.countersign.runtime.settings.Home;
import dev.countersign.runtime.settings.HttpSettings;
import dev.countersign.runtime.settings.KafkaSettings;
import dev.countersign.runtime.settings.Settings;
import dev.countersign.verifier.VerifierService;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Services in this process, with the embedded broker if the settings name no other. */
public final class Stack implements AutoCloseable {
  public static final Set<Login> ALL =
      Collections.unmodifiableSet(EnumSet.complementOf(EnumSet.of(Login.OPERATOR)));

  /** In the order of a proposal's path. They stop in the reverse order. */
  public static final List<Service.Factory> FACTORIES =
      List.of(
          new Service.Factory(Login.PROPOSER, ProposerService::new),
          new Service.Factory(Login.VERIFIER, VerifierService::new),
          new Service.Factory(Login.REVIEWER, ReviewerService::new),
          new Service.Factory(Login.AUDITOR, AuditorService::new),
          new Service.Factory(Login.EXECUTOR, ExecutorService::new));

  private static final int LAST_PORT = 0xFFFF;

  private final Settings settings;
  private @Nullable LocalKafka broker;
  private @Nullable Node node;

  private Stack(Settings settings) {
    this.settings = settings;
  }

  /** Returns once the services work. An interrupt stops what has started so far. */
  public static Stack start(Settings settings, Home home, Set<Login> services)
      throws InterruptedException {
    services.forEach(service -> home.url(settings, service));
    requireFree(settings.http());
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    Stack stack = new Stack(settings);
    try {
      stack.assemble(home, services);
      return stack;
    } catch (RuntimeException e) {
      boolean stopped = Thread.interrupted();
      stack.close();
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
            ? CompletableFuture.runAsync(() -> Guard.shared().warmUp())
            : CompletableFuture.allOf();
    KafkaSettings kafka = settings.kafka();
    // Some of the services may join the broker that another process of this home already runs.
    if (kafka.embedded() && (services.equals(ALL) || Ports.isFree(kafka.embeddedPort()))) {
      // On a thread of its own, since an interrupt closes the files that the broker is writing.
      broker =
          CompletableFuture.supplyAsync(
                  () ->
                      LocalKafka.in(home.folder().resolve("kafka"))
                          .port(kafka.embeddedPort())
                          .start())
              .join();
    }
    node =
        Node.start(
            settings,
            home,
            FACTORIES.stream().filter(factory -> services.contains(factory.login())).toList());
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
    if (node != null) {
      node.close();
    }
    if (broker != null) {
      broker.close();
    }
  }
}
