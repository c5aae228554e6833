package dev.countersign.cli.host;

import dev.countersign.admin.Finding;
import dev.countersign.admin.install.CopyCheck;
import dev.countersign.api.wiring.SharedApiService;
import dev.countersign.auditor.AuditorService;
import dev.countersign.executor.CommitService;
import dev.countersign.model.Failure;
import dev.countersign.platform.Health;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.Metrics;
import dev.countersign.platform.host.DatabaseScope;
import dev.countersign.platform.host.Probes;
import dev.countersign.platform.host.ProcessScope;
import dev.countersign.platform.host.Service;
import dev.countersign.platform.http.HttpServer;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.work.WorkMemory;
import dev.countersign.proposer.ProposerService;
import dev.countersign.reviewer.ReviewerService;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.store.Database;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Login;
import dev.countersign.verifier.VerifierService;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Some of the services, running in this process behind one HTTP port. */
public final class ServiceHost implements AutoCloseable {
  /** How long {@link #start} waits for a server that is down. Meanwhile /health says which. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(100);

  private static final Logger LOG = LoggerFactory.getLogger(ServiceHost.class);
  private static final int RECORD_CONNECTIONS = 4;

  /** In the order in which they start. The auditor is up before anything commits. */
  private static final List<Login> SERVICES =
      List.of(Login.PROPOSER, Login.VERIFIER, Login.REVIEWER, Login.AUDITOR, Login.EXECUTOR);

  /** Closed last to first. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  private ServiceHost() {}

  /**
   * Returns once the services work. Throws a {@link Failure} that says what to mend if they cannot.
   */
  public static ServiceHost start(Settings settings, Home home, Set<Login> services) {
    return start(settings, home, services, Clock.systemUTC());
  }

  public static ServiceHost start(Settings settings, Home home, Set<Login> services, Clock clock) {
    ServiceHost host = new ServiceHost();
    boolean started = false;
    try {
      host.assemble(settings, home, services, clock);
      started = true;
      return host;
    } catch (SQLException e) {
      throw settings.database().explain(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failure.unreachable("Stopped while waiting for PostgreSQL and Kafka.", e);
    } finally {
      if (!started) {
        host.close();
      }
    }
  }

  private void assemble(Settings settings, Home home, Set<Login> wanted, Clock clock)
      throws SQLException, InterruptedException {
    WorkMemory memory =
        new WorkMemory(
            Runtime.getRuntime().maxMemory(),
            settings.admission().poolSize(),
            settings.kafka().maxRecordBytes());
    ProcessScope process = new ProcessScope(home, clock, new Health(), new Metrics(), memory);
    Health health = process.health();
    List<Login> logins = SERVICES.stream().filter(wanted::contains).toList();
    List<DatabaseUrl> urls = logins.stream().map(login -> home.url(settings, login)).toList();

    // The parts that services share need no right that only one service has.
    Database shared = own(health.guard(Database.forRecords(urls.get(0), "commons", 2)));
    LivePolicy policy = new LivePolicy(shared);
    Catalogs catalogs = new Catalogs(shared.source());
    Bus bus = own(new Bus(settings.kafka(), shared, health, process.metrics()));
    process.metrics().watch(shared, settings.installation(), health);
    Probes probes = own(new Probes(urls, settings.kafka(), health));

    Map<Login, DatabaseScope> scopes = new LinkedHashMap<>();
    for (Login login : logins) {
      Database records =
          Database.forRecords(home.url(settings, login), login.code(), RECORD_CONNECTIONS);
      scopes.put(
          login,
          new DatabaseScope(settings, login, own(health.guard(records)), policy, catalogs, bus));
    }
    DatabaseScope reviewer = scopes.get(Login.REVIEWER);
    DatabaseScope answering = scopes.getOrDefault(Login.PROPOSER, reviewer);
    SharedApiService api =
        answering == null ? null : new SharedApiService(process, answering, reviewer);
    List<Service> services = new ArrayList<>();
    scopes.values().forEach(scope -> services.add(own(create(process, scope, api))));
    HttpServer http = own(new HttpServer(settings.http(), health, process.metrics()));
    if (api != null) {
      // It closes before the HTTP server does, so that callers who wait get their answer.
      services.add(0, own(api));
    }

    services.forEach(service -> service.routes(http.environment()));
    http.start();
    probes.awaitServers(LONGEST_WAIT);
    Optional<Finding> copied = shared.call(connection -> CopyCheck.run(home, connection));
    if (copied.isPresent()) {
      throw Failure.usage(copied.get().sentence());
    }
    catalogs.current(policy.current().policy());
    if (!Collections.disjoint(wanted, Set.of(Login.PROPOSER, Login.VERIFIER, Login.EXECUTOR))) {
      catalogs.warmUp();
    }
    bus.start(logins);
    for (Service service : services) {
      service.start();
    }
    health.up(Health.SERVICES);
    parts.push(() -> health.down(Health.SERVICES, "stopping"));
  }

  private static Service create(
      ProcessScope process, DatabaseScope scope, @Nullable SharedApiService api) {
    return switch (scope.login()) {
      case PROPOSER -> new ProposerService(process, scope, Objects.requireNonNull(api));
      case VERIFIER -> new VerifierService(process, scope);
      case REVIEWER -> new ReviewerService(process, scope, Objects.requireNonNull(api));
      case AUDITOR -> new AuditorService(process, scope);
      case EXECUTOR -> new CommitService(process, scope);
      case OPERATOR -> throw new IllegalArgumentException("the operator is not a service");
    };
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
