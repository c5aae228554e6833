package dev.countersign.platform;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.proposal.State;
import dev.countersign.store.Database;
import dev.countersign.store.Installation;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.PrometheusRegistry;

/** One process's Prometheus metrics. No label holds an agent's text or a row's value. */
public final class Metrics {

  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Counter transitions =
      Counter.builder()
          .name("countersign_transitions_total")
          .help("Proposals that this process moved into each state")
          .labelNames("state")
          .withoutExemplars()
          .register(registry);
  private final Counter refusals =
      Counter.builder()
          .name("countersign_refusals_total")
          .help("Requests, records and proposals refused, by reason")
          .labelNames("reason")
          .withoutExemplars()
          .register(registry);
  private final Counter deadLetters =
      Counter.builder()
          .name("countersign_dead_letters_total")
          .help("Records that this process set aside")
          .withoutExemplars()
          .register(registry);
  private final Histogram steps =
      Histogram.builder()
          .name("countersign_step_seconds")
          .help("How long each service worked on one proposal")
          .labelNames("step")
          .classicOnly()
          .classicUpperBounds(0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)
          .withoutExemplars()
          .register(registry);

  /** For a service's own metrics. */
  public PrometheusRegistry registry() {
    return registry;
  }

  public void reached(State state) {
    transitions.labelValues(state.code()).inc();
  }

  public void refused(Problem problem) {
    refusals.labelValues(problem.reason()).inc();
  }

  public void deadLettered(Problem problem) {
    deadLetters.inc();
    refused(problem);
  }

  public void stepTook(String step, long nanos) {
    steps.labelValues(step).observe(nanos / 1e9);
  }

  /** Adds what is read at each scrape. */
  public void watch(Database database, Installation installation, Health health) {
    registry.register(new DatabaseGauges(database, installation, health));
    GaugeWithCallback.builder()
        .name("countersign_up")
        .help("Whether each dependency works")
        .labelNames("part")
        .callback(gauge -> health.parts().forEach((part, up) -> gauge.call(up ? 1 : 0, part)))
        .register(registry);
    // A series that first appears at 1 shows no increase, so an alert would miss its first event.
    for (State state : State.values()) {
      transitions.initLabelValues(state.code());
    }
    for (Reason reason : Reason.values()) {
      refusals.initLabelValues(reason.code());
    }
  }
}
