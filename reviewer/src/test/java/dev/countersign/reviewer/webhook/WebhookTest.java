package dev.countersign.reviewer.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.standardwebhooks.exceptions.WebhookVerificationException;
import dev.countersign.model.Failure;
import dev.countersign.model.Secret;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.settings.WebhookSettings;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebhookTest {
  /** The example that the Standard Webhooks libraries test with. */
  @Test
  void signsAsStandardWebhooksDoes() {
    assertThat(
            webhook("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
                .signature(
                    "msg_p5jXN8AQM9LWM0D4loKWxJek",
                    Instant.ofEpochSecond(1614265330),
                    "{\"test\": 2432232314}"))
        .hasValue("v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw",
        "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw",
        "5d41402abc4b2a76b9719d911017c5925d41402abc4b2a76b9719d911017c592"
      })
  void theLibraryVerifiesWithTheSameSecret(String secret) {
    String body = "{\"headline\": \"Updates 1 Größe\"}";
    Instant now = Instant.now();
    Map<String, List<String>> headers =
        Map.of(
            "webhook-id", List.of("id"),
            "webhook-timestamp", List.of(Long.toString(now.getEpochSecond())),
            "webhook-signature", List.of(webhook(secret).signature("id", now, body).orElseThrow()));
    assertThatCode(() -> new com.standardwebhooks.Webhook(secret).verify(body, headers))
        .doesNotThrowAnyException();
    assertThatThrownBy(() -> new com.standardwebhooks.Webhook(secret).verify(body + " ", headers))
        .isInstanceOf(WebhookVerificationException.class);
  }

  @Test
  void refusesAnUnusableSecretWithoutShowingItOrThePath() {
    assertThatThrownBy(() -> webhook("whsec_not base64"))
        .isInstanceOf(Failure.class)
        .hasMessageNotContainingAny("not base64", "/private");
  }

  @Test
  void aNameCannotMentionOrLinkInSlack() {
    String name = "<!channel> <https://other.test|click>";
    Announcement notice =
        new Announcement(
            UUID.randomUUID(),
            State.AWAITING_REVIEW,
            1,
            Instant.EPOCH,
            name,
            name,
            null,
            "Updates 1 row in " + name,
            1,
            null,
            "https://review.test/p");
    assertThat(notice.slack().toString())
        .contains("&lt;!channel&gt;", "<https://review.test/p|")
        .doesNotContain("<!", "<https://other");
  }

  @Test
  void onlyARefusalOfTheRequestItselfIsPermanent() {
    assertThat(List.of(400, 401, 403, 404, 410, 413)).allMatch(WebhookSender::isPermanent);
    assertThat(List.of(204, 302, 408, 429, 500, 503)).noneMatch(WebhookSender::isPermanent);
  }

  @Test
  void pausesDoubleUpToAnHourAndHeedRetryAfter() {
    assertThat(WebhookSender.pause(1, Duration.ZERO))
        .isBetween(Duration.ofMillis(750), Duration.ofSeconds(1));
    assertThat(WebhookSender.pause(5, Duration.ZERO))
        .isBetween(Duration.ofSeconds(12), Duration.ofSeconds(16));
    assertThat(WebhookSender.pause(500, Duration.ZERO))
        .isBetween(Duration.ofMinutes(45), Duration.ofHours(1));
    assertThat(WebhookSender.pause(1, Duration.ofSeconds(30))).hasSeconds(30);
  }

  private static Webhook webhook(String secret) {
    return new Webhook(
        new WebhookSettings(
            URI.create("https://chat.test/private"),
            WebhookSettings.Format.PLAIN,
            new Secret(secret),
            Set.of()));
  }
}
