package dev.countersign.runtime;

import dev.countersign.database.Database;
import dev.countersign.database.DatabaseUrl;
import dev.countersign.rules.Failure;
import dev.countersign.runtime.http.Door;
import dev.countersign.runtime.http.HttpServer;
import dev.countersign.runtime.settings.Home;
import dev.countersign.runtime.settings.Settings;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Some of the services, running in this process behind one HTTP port. */
public final class Node implements AutoCloseable {
  /** How long {@link #start} waits for a server that is down. Meanwhile /health says which. */
  public static final Duration PATIENCE = Duration.ofSeconds(100);

  private static final Logger LOG = LoggerFactory.getLogger(Node.class);
  private static final int RECORD_CONNECTIONS = 4;

  /** Closed last to first. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  private Node() {}

  /**
   * Returns once the services work. Throws a {@link Failure} that says what to mend if they cannot.
   */
  public static Node start(Settings settings, Home home, List<Service.Factory> services) {
    return start(settings, home, services, PATIENCE);
  }

  public static Node start(
      Settings settings, Home home, List<Service.Factory> services, Duration patience) {
    Node node = new Node();
    boolean started = false;
    try {
      node.assemble(settings, home, services, patience);
      started = true;
      return node;
    } catch (SQLException e) {
      throw settings.database().explain(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failure.unreachable("Stopped while waiting for PostgreSQL and Kafka.", e);
    } finally {
      if (!started) {
        node.close();
      }
    }
  }

  private void assemble(
      Settings settings, Home home, List<Service.Factory> factories, Duration patience)
      throws SQLException, InterruptedException {
    List<DatabaseUrl> logins =
        factories.stream().map(factory -> home.url(settings, factory.login())).toList();
    Commons commons =
        own(new Commons(settings, home, own(Database.forRecords(logins.get(0), "commons", 2))));
    Probes probes = own(new Probes(logins, settings.kafka(), commons.health));
    HttpServer http = new HttpServer(settings.http(), commons.health, commons.metrics);
    List<Service> services = new ArrayList<>();
    for (int i = 0; i < factories.size(); i++) {
      Service.Factory factory = factories.get(i);
      Database database =
          own(Database.forRecords(logins.get(i), factory.login().code(), RECORD_CONNECTIONS));
      Service service =
          own(factory.create().apply(new ServiceContext(commons, factory.login(), database)));
      service.routes(http.environment());
      services.add(service);
    }
    own(http);
    commons.door().map(this::own).ifPresent(door -> door.routes(http.environment()));
    http.start();
    probes.awaitServers(patience);
    commons.catalogs.current(commons.policy.current().policy());
    commons.bus.start();
    commons.door().ifPresent(Door::start);
    for (Service service : services) {
      service.start();
    }
    commons.health.up(Health.SERVICES);
    parts.push(() -> commons.health.down(Health.SERVICES, "stopping"));
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  /** Stops taking requests, answers those that wait, finishes the work in hand, and disconnects. */
  @Override
  public synchronized void close() {
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        LOG.warn("A part did not stop cleanly; the sweep will finish its work", e);
      }
    }
  }
}
