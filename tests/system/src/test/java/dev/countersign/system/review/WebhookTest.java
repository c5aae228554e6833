package dev.countersign.system.review;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import dev.countersign.model.Json;
import dev.countersign.store.Login;
import dev.countersign.system.Rig;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

/** Notices reach a real receiver on loopback, through its failures and Countersign's restarts. */
class WebhookTest {
  private static final String SECRET = "a-secret-of-thirty-two-characters";
  private static final Set<Login> SERVICES =
      Set.of(Login.PROPOSER, Login.VERIFIER, Login.REVIEWER, Login.EXECUTOR);
  private static final String LIVE_TRIGGERS =
      "SELECT count(*) FROM pg_trigger WHERE tgname = 'queue_deliveries' AND tgenabled <> 'D'";

  private record Heard(String path, Headers headers, String body, int status) {}

  private final List<Heard> heard = new CopyOnWriteArrayList<>();
  private final AtomicInteger status = new AtomicInteger(503);

  @Test
  void noticesAreSignedRetriedAndKeptOverARestartWithoutHoldingAnythingUp() throws Exception {
    HttpServer receiver = receiver();
    String settings =
        """
        webhooks:
          - {url: '%1$s/plain', secret: %2$s, states: [awaiting_review, approved, committed]}
          - {url: '%1$s/slack', format: slack}
          - {url: '%1$s/silent'}
          - {url: '%1$s/gone'}
        """
            .formatted("http://127.0.0.1:" + receiver.getAddress().getPort(), SECRET);
    try (Rig rig = Bakery.start(settings)) {
      JsonNode done =
          Rig.commit(
              rig.agent("shop-bot"),
              rig.reviewer("first"),
              "UPDATE customer SET name = 'Unspeakable' WHERE id = 7");
      await()
          .atMost(Duration.ofSeconds(60))
          .until(() -> at("/plain", 503).size() > 3 && !at("/slack", 503).isEmpty());
      rig.stop();
      status.set(204);
      rig.serve(SERVICES);
      await()
          .atMost(Duration.ofSeconds(90))
          .until(() -> at("/plain", 204).size() == 3 && at("/slack", 204).size() == 1);

      assertThat(at("/gone", 410)).as("a permanent refusal is not retried").hasSize(1);
      String link = rig.url() + Bakery.page(done);
      assertThat(
              at("/plain", 204).stream()
                  .map(each -> Json.read(each.body(), JsonNode.class).get("type").asText()))
          .containsExactlyInAnyOrder(
              "proposal.awaiting_review", "proposal.approved", "proposal.committed");
      for (Heard notice : at("/plain", 204)) {
        assertThat(notice.body()).contains("Updates 1 customer", link);
        assertThat(notice.headers().getFirst("webhook-signature")).isEqualTo(signature(notice));
        assertThat(at("/plain", 503))
            .as("a retry keeps its id")
            .anyMatch(
                each ->
                    each.headers().get("webhook-id").equals(notice.headers().get("webhook-id")));
      }
      assertThat(at("/slack", 204).get(0).body())
          .contains("Needs review: Updates 1 customer", "<" + link + "|");
      assertThat(heard)
          .allSatisfy(
              notice ->
                  assertThat(notice.body()).doesNotContain("Unspeakable", "Guest", "mailbox"));

      assertThat(rig.query(LIVE_TRIGGERS)).isEqualTo("2");
      rig.writeSettings(Bakery.AGENTS);
      rig.serve(SERVICES);
      assertThat(rig.query(LIVE_TRIGGERS)).isEqualTo("0");
    } finally {
      receiver.stop(0);
    }
  }

  private List<Heard> at(String path, int answered) {
    return heard.stream()
        .filter(each -> each.path().equals(path) && each.status() == answered)
        .toList();
  }

  /** It never answers at /silent. */
  private HttpServer receiver() throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/",
        exchange -> {
          String path = exchange.getRequestURI().getPath();
          String body =
              new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
          if (!path.equals("/silent")) {
            int answer = path.equals("/gone") ? 410 : status.get();
            heard.add(new Heard(path, exchange.getRequestHeaders(), body, answer));
            exchange.sendResponseHeaders(answer, -1);
            exchange.close();
          }
        });
    server.start();
    return server;
  }

  private static String signature(Heard notice) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(SECRET.getBytes(StandardCharsets.UTF_8), "HmacSHA256"));
    String signed =
        notice.headers().getFirst("webhook-id")
            + "."
            + notice.headers().getFirst("webhook-timestamp")
            + "."
            + notice.body();
    return "v1,"
        + Base64.getEncoder().encodeToString(mac.doFinal(signed.getBytes(StandardCharsets.UTF_8)));
  }
}
