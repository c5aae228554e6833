package dev.countersign.reviewer.webhook;

import dev.countersign.model.proposal.Proposal;
import dev.countersign.store.Database;
import dev.countersign.store.records.Deliveries;
import dev.countersign.store.records.Deliveries.Delivery;
import dev.countersign.store.records.Proposals;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries one webhook's deliveries, at least once each. Several processes may share the work. */
final class WebhookSender {
  private static final Logger LOG = LoggerFactory.getLogger(WebhookSender.class);
  private static final int BATCH = 8;
  private static final Duration LONGEST_ATTEMPT = Duration.ofSeconds(20);
  private static final Duration LONGEST_PAUSE = Duration.ofHours(1);
  private static final Duration GIVE_UP_AFTER = Duration.ofDays(3);

  /** Request Timeout, Too Early and Too Many Requests. */
  private static final Set<Integer> PASSING_REFUSALS = Set.of(408, 425, 429);

  /** {@code failure} is null if the receiver took the notice. */
  private record Answer(@Nullable String failure, boolean permanent, Duration retryAfter) {}

  private final Webhook webhook;
  private final Database database;
  private final Deliveries deliveries;
  private final HttpClient http;
  private final String linkBase;
  private final Consumer<String> results;
  private final List<CompletableFuture<?>> exchanges = new CopyOnWriteArrayList<>();
  private volatile boolean stopped;
  private boolean failing;

  WebhookSender(
      Webhook webhook,
      Database database,
      HttpClient http,
      String linkBase,
      Consumer<String> results) {
    this.webhook = webhook;
    this.database = database;
    this.deliveries = new Deliveries(database);
    this.http = http;
    this.linkBase = linkBase;
    this.results = results;
  }

  /** Sends all that is due. It holds no connection while it waits for an answer. */
  void deliver() throws SQLException {
    boolean more = true;
    while (more && !stopped) {
      more = deliverSome();
    }
  }

  /**
   * Breaks off the attempts under way. They count as failed, and are made again after a restart.
   */
  void stop() {
    stopped = true;
    exchanges.forEach(exchange -> exchange.cancel(true));
  }

  private boolean deliverSome() throws SQLException {
    exchanges.clear();
    List<Delivery> due = deliveries.claim(webhook.id(), BATCH);
    List<CompletableFuture<Answer>> answers = new ArrayList<>();
    for (Delivery delivery : due) {
      Proposal proposal =
          database
              .call(connection -> Proposals.find(connection, delivery.proposalId()))
              .orElseThrow();
      answers.add(
          send(
              delivery,
              Announcement.of(
                  proposal, delivery.state(), delivery.revision(), delivery.at(), linkBase)));
    }
    for (int i = 0; i < due.size(); i++) {
      settle(due.get(i), answers.get(i).join());
    }
    return !due.isEmpty();
  }

  /** Doubles from a second to an hour, less up to a quarter so that retries spread out. */
  static Duration pause(int attempts, Duration asked) {
    long millis = Math.min(1000L << Math.min(attempts - 1, 20), LONGEST_PAUSE.toMillis());
    millis -= ThreadLocalRandom.current().nextLong(millis / 4);
    return Duration.ofMillis(
        Math.min(Math.max(millis, asked.toMillis()), LONGEST_PAUSE.toMillis()));
  }

  private CompletableFuture<Answer> send(Delivery delivery, Announcement announcement) {
    CompletableFuture<HttpResponse<Void>> exchange =
        http.sendAsync(
            webhook.request(delivery.id(), announcement, delivery.claimedAt()),
            HttpResponse.BodyHandlers.discarding());
    exchanges.add(exchange);
    return exchange
        .thenApply(WebhookSender::answer)
        .orTimeout(LONGEST_ATTEMPT.toSeconds(), TimeUnit.SECONDS)
        .exceptionally(
            failure -> {
              exchange.cancel(true);
              // An exception's message may quote the URL, which is a secret.
              return new Answer(
                  Objects.requireNonNullElse(failure.getCause(), failure)
                      .getClass()
                      .getSimpleName(),
                  false,
                  Duration.ZERO);
            });
  }

  private static Answer answer(HttpResponse<Void> response) {
    return new Answer(
        response.statusCode() / 100 == 2 ? null : "HTTP " + response.statusCode(),
        isPermanent(response.statusCode()),
        Duration.ofSeconds(
            response
                .headers()
                .firstValue("Retry-After")
                .filter(text -> text.matches("\\d{1,6}"))
                .map(Long::valueOf)
                .orElse(0L)));
  }

  /** Whether the receiver would refuse the same request again. */
  static boolean isPermanent(int status) {
    return status / 100 == 4 && !PASSING_REFUSALS.contains(status);
  }

  private void settle(Delivery delivery, Answer answer) throws SQLException {
    boolean failed = answer.failure() != null;
    if (answer.permanent()) {
      LOG.error(
          "The {} refused the notice of proposal {} ({}), which is not sent again. Check its url and secret.",
          webhook,
          delivery.proposalId(),
          answer.failure());
      finish(delivery, "refused");
      return;
    }
    if (failed && !failing && !stopped) {
      LOG.warn("The {} failed ({}); its notices will be tried again", webhook, answer.failure());
    } else if (!failed && failing) {
      LOG.info("The {} works again", webhook);
    }
    failing = failed;
    if (failed && delivery.at().plus(GIVE_UP_AFTER).isAfter(delivery.claimedAt())) {
      results.accept("retried");
      deliveries.postpone(delivery, pause(delivery.attempts(), answer.retryAfter()));
      return;
    }
    if (failed) {
      LOG.error(
          "Gave up telling the {} of proposal {} after {} attempts",
          webhook,
          delivery.proposalId(),
          delivery.attempts());
    }
    finish(delivery, failed ? "abandoned" : "delivered");
  }

  private void finish(Delivery delivery, String result) throws SQLException {
    results.accept(result);
    deliveries.remove(delivery);
  }
}
