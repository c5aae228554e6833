package dev.countersign.auditor;

import dev.countersign.auditor.stream.Auditor;
import dev.countersign.auditor.stream.AuditorStatus;
import dev.countersign.model.Failure;
import dev.countersign.platform.Loop;
import dev.countersign.platform.host.DatabaseScope;
import dev.countersign.platform.host.ProcessScope;
import dev.countersign.platform.host.Service;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.DoubleSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The service that streams the record tables into the audit topic. */
public final class AuditorService implements Service {
  private static final Logger LOG = LoggerFactory.getLogger(AuditorService.class);
  private static final int START_SECONDS = 20;

  private final Auditor auditor;
  private final Loop expiry;
  private final PrometheusRegistry registry;

  public AuditorService(ProcessScope process, DatabaseScope scope) {
    auditor =
        new Auditor(
            () -> process.home().url(scope.settings(), scope.login()),
            scope.settings(),
            process.home(),
            process.health());
    expiry =
        new Loop(
            "retention",
            ExpirySchedule.LOOK_EVERY,
            process.health(),
            new ExpirySchedule(
                process.home(), process.clock(), scope.settings(), auditor.status()));
    registry = process.metrics().registry();
    AuditorStatus status = auditor.status();
    gauge(
        "lag_seconds",
        "How long the oldest record that is not yet logged has waited",
        status::lagSeconds);
    gauge(
        "active",
        "Whether this auditor is the one that writes",
        () -> status.role() == AuditorStatus.Role.ACTIVE ? 1 : 0);
    CounterWithCallback.builder()
        .name("countersign_audit_events_total")
        .help("Events that this process added to the audit topic")
        .callback(counter -> counter.call(status.events()))
        .register(registry);
  }

  /** Fails on what an operator must mend; through an outage the auditor keeps trying. */
  @Override
  public void start() {
    expiry.start();
    try {
      auditor.start().get(START_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Failure failure && failure.kind() != Failure.Kind.UNREACHABLE) {
        throw failure;
      }
    } catch (TimeoutException e) {
      LOG.warn("The auditor is still comparing the log with the database");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failure.unreachable("Stopped while the auditor started.", e);
    }
  }

  @Override
  public void close() {
    expiry.stop();
    auditor.close();
  }

  private void gauge(String name, String help, DoubleSupplier value) {
    GaugeWithCallback.builder()
        .name("countersign_audit_" + name)
        .help(help)
        .callback(gauge -> gauge.call(value.getAsDouble()))
        .register(registry);
  }
}
