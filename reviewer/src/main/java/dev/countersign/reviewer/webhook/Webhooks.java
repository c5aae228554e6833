package dev.countersign.reviewer.webhook;

import dev.countersign.rules.Json;
import dev.countersign.rules.proposal.State;
import dev.countersign.runtime.Loop;
import dev.countersign.runtime.ServiceContext;
import io.prometheus.metrics.core.metrics.Counter;
import java.net.http.HttpClient;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the database which moves to queue, and runs a courier for each webhook, so that one that is
 * down delays no other. With no webhook, nothing runs.
 */
public final class Webhooks implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Webhooks.class);
  private static final Duration POLL = Duration.ofMillis(400);

  /** A lock timeout, or a deadlock with a commit. */
  private static final Set<String> BUSY = Set.of("55P03", "40P01");

  private record Subscription(String id, Set<State> states) {}

  private final ServiceContext context;
  private final List<Webhook> webhooks;
  private final List<Loop> loops = new ArrayList<>();
  private final List<Courier> couriers = new ArrayList<>();

  public Webhooks(ServiceContext context) {
    this.context = context;
    this.webhooks = context.settings().webhooks().stream().map(Webhook::new).toList();
  }

  /** From its return, or soon after if the tables are busy, every move is queued. */
  public void start() throws SQLException {
    if (!subscribe()) {
      LOG.warn(
          "Webhooks are waiting for a long transaction to end before their settings take effect");
      AtomicBoolean done = new AtomicBoolean();
      loops.add(
          new Loop(
              "webhook-subscription",
              Duration.ofSeconds(5),
              () -> done.set(done.get() || subscribe())));
    }
    if (!webhooks.isEmpty()) {
      addCouriers();
    }
    loops.forEach(Loop::start);
  }

  private void addCouriers() {
    HttpClient http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(5))
            .build();
    Counter attempts =
        Counter.builder()
            .name("countersign_webhook_attempts_total")
            .help("Webhook attempts, by result: delivered, retried or abandoned")
            .labelNames("result")
            .register(context.metrics().registry());
    for (Webhook webhook : webhooks) {
      Courier courier =
          new Courier(
              webhook,
              context.database(),
              http,
              context.settings().http().linkBase(),
              result -> attempts.labelValues(result).inc());
      couriers.add(courier);
      loops.add(new Loop("webhook", POLL, courier::deliver));
    }
  }

  private boolean subscribe() throws SQLException {
    Map<String, Set<State>> states = new HashMap<>();
    webhooks.forEach(
        webhook ->
            states.computeIfAbsent(webhook.id(), id -> new HashSet<>()).addAll(webhook.states()));
    String wanted =
        Json.write(
            states.entrySet().stream()
                .map(each -> new Subscription(each.getKey(), each.getValue()))
                .toList());
    try {
      context.database().update("SELECT countersign_state.subscribe(?::json)", wanted);
      return true;
    } catch (SQLException e) {
      if (e.getSQLState() != null && BUSY.contains(e.getSQLState())) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public void close() {
    couriers.forEach(Courier::stop);
    loops.forEach(Loop::stop);
    loops.forEach(Loop::close);
  }
}
