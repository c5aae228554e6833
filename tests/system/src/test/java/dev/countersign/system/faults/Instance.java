package dev.countersign.system.faults;

import dev.countersign.cli.host.ServiceHost;
import dev.countersign.embedded.Ports;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.settings.SettingsFile;
import dev.countersign.store.Login;
import dev.countersign.system.Rig;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** One service that holds only its own password, and reaches both servers through proxies. */
final class Instance implements AutoCloseable {
  final Proxy postgres;
  final KafkaProxy kafka;

  private final ServiceHost node;
  private final String url;

  /**
   * {@code member} is its static name in its consumer group, so that a successor of the same name
   * need not wait out its session. With null it joins as a service does by default.
   */
  Instance(Rig rig, Login service, String member) throws IOException {
    KafkaSettings shared = rig.settings().kafka();
    URI broker = URI.create("kafka://" + shared.servers().replaceFirst(".*//", ""));
    postgres = new Proxy(rig.database().host(), rig.database().port());
    kafka = new KafkaProxy(broker.getHost(), broker.getPort());
    Home home = new Home(Files.createTempDirectory(rig.home().folder(), service.code()), Map.of());
    try (Stream<Path> secrets = Files.list(rig.home().folder().resolve("secrets"))) {
      secrets
          .map(file -> file.getFileName().toString())
          .filter(name -> !name.endsWith(".password") || name.equals(Home.passwordName(service)))
          .forEach(name -> home.saveSecret(name, rig.home().requireSecret(name)));
    }
    Files.writeString(
        home.settingsFile(),
        """
        database: {url: 'postgresql://127.0.0.1:%d/%s'}
        kafka: {bootstrap_servers: '127.0.0.1:%d', topic_prefix: %s, properties: {%s}}
        http: {port: %d}
        """
            .formatted(
                postgres.port(),
                rig.database().name(),
                kafka.port(),
                shared.topicPrefix(),
                member == null ? "" : "group.instance.id: " + member,
                Ports.free()));
    Settings settings = SettingsFile.load(home);
    url = settings.http().localUrl();
    node = ServiceHost.start(settings, home, Set.of(service));
  }

  String url() {
    return url;
  }

  /**
   * To both servers this is kill -9: its connections end at once, and nothing more comes. The
   * future completes when its threads have gone too.
   */
  CompletableFuture<Void> kill() {
    postgres.hold();
    kafka.close();
    postgres.close();
    return CompletableFuture.runAsync(node::close, work -> new Thread(work).start());
  }

  @Override
  public void close() {
    node.close();
    kafka.close();
    postgres.close();
  }
}
