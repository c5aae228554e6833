package dev.countersign.runtime;

import dev.countersign.database.Database;
import dev.countersign.rules.Problem;
import dev.countersign.rules.proposal.State;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One process's Prometheus metrics. No label holds an agent's text or a row's value. */
public final class Metrics {
  private static final Logger LOG = LoggerFactory.getLogger(Metrics.class);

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

  public void stepTook(String step, long nanos) {
    steps.labelValues(step).observe(nanos / 1e9);
  }

  void watchBacklog(Database database, Health health) {
    gauge(
        "countersign_open_proposals",
        "Proposals in each open state",
        "count(g.state)",
        database,
        health);
    gauge(
        "countersign_oldest_open_seconds",
        "How long the oldest proposal has been in each open state",
        "coalesce(extract(epoch FROM clock_timestamp() - min(g.touched_at)), 0)",
        database,
        health);
    GaugeWithCallback.builder()
        .name("countersign_up")
        .help("Whether each dependency works")
        .labelNames("part")
        .callback(gauge -> health.parts().forEach((part, up) -> gauge.call(up ? 1 : 0, part)))
        .register(registry);
  }

  private void gauge(String name, String help, String aggregate, Database database, Health health) {
    String sql =
        "SELECT s, "
            + aggregate
            + " FROM unnest(ARRAY['received', 'awaiting_review', 'approved']) s"
            + " LEFT JOIN countersign_state.progress g ON g.state = s GROUP BY s";
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .labelNames("state")
        .callback(
            gauge -> {
              try {
                List<Map.Entry<String, Double>> values =
                    health.isUp(Health.POSTGRES)
                        ? database.query(sql, row -> Map.entry(row.getString(1), row.getDouble(2)))
                        : List.of();
                values.forEach(value -> gauge.call(value.getValue(), value.getKey()));
              } catch (SQLException e) {
                LOG.warn("{} is left out of this scrape: {}", name, e.getMessage());
              }
            })
        .register(registry);
  }
}
