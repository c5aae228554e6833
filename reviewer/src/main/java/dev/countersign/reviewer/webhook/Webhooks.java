package dev.countersign.reviewer.webhook;

import dev.countersign.model.proposal.State;
import dev.countersign.platform.Health;
import dev.countersign.platform.Loop;
import dev.countersign.platform.Metrics;
import dev.countersign.platform.settings.HttpSettings;
import dev.countersign.platform.settings.WebhookSettings;
import dev.countersign.store.Database;
import dev.countersign.store.records.Deliveries;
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
 * Tells the database which moves to queue, and runs a sender for each webhook, so that one that is
 * down delays no other. With no webhook, nothing runs.
 */
public final class Webhooks implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Webhooks.class);
  private static final Duration POLL = Duration.ofMillis(400);

  private final Database database;
  private final String linkBase;
  private final Metrics metrics;
  private final Health health;
  private final List<Webhook> webhooks;
  private final List<Loop> loops = new ArrayList<>();
  private final List<WebhookSender> senders = new ArrayList<>();

  public Webhooks(
      List<WebhookSettings> settings,
      Database database,
      HttpSettings http,
      Metrics metrics,
      Health health) {
    this.health = health;
    this.database = database;
    this.linkBase = http.linkBase();
    this.metrics = metrics;
    this.webhooks = settings.stream().map(Webhook::new).toList();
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
              health,
              () -> done.set(done.get() || subscribe())));
    }
    if (!webhooks.isEmpty()) {
      addSenders();
    }
    loops.forEach(Loop::start);
  }

  private void addSenders() {
    HttpClient http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(5))
            .build();
    Counter attempts =
        Counter.builder()
            .name("countersign_webhook_attempts_total")
            .help("Webhook attempts, by result: delivered, retried, refused or abandoned")
            .labelNames("result")
            .register(metrics.registry());
    for (Webhook webhook : webhooks) {
      WebhookSender sender =
          new WebhookSender(
              webhook, database, http, linkBase, result -> attempts.labelValues(result).inc());
      senders.add(sender);
      loops.add(new Loop("webhook", POLL, health, sender::deliver));
    }
  }

  private boolean subscribe() throws SQLException {
    Map<String, Set<State>> states = new HashMap<>();
    webhooks.forEach(
        webhook ->
            states.computeIfAbsent(webhook.id(), id -> new HashSet<>()).addAll(webhook.states()));
    return new Deliveries(database)
        .subscribe(
            states.entrySet().stream()
                .map(each -> new Deliveries.Subscription(each.getKey(), each.getValue()))
                .toList());
  }

  @Override
  public void close() {
    senders.forEach(WebhookSender::stop);
    loops.forEach(Loop::stop);
    loops.forEach(Loop::close);
  }
}
