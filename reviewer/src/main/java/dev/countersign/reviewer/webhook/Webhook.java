package dev.countersign.reviewer.webhook;

import dev.countersign.model.Failure;
import dev.countersign.model.Hashes;
import dev.countersign.model.Json;
import dev.countersign.model.Secret;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.settings.WebhookSettings;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** One place to send notices to, and how a notice is shaped and signed for it. */
final class Webhook {
  private static final String ENCODED_SECRET = "whsec_";
  private static final Duration TIMEOUT = Duration.ofSeconds(15);

  private final WebhookSettings settings;
  private final @Nullable SecretKeySpec key;

  Webhook(WebhookSettings settings) {
    this.settings = settings;
    Secret secret = settings.secret();
    this.key = secret == null ? null : new SecretKeySpec(keyBytes(secret.reveal()), "HmacSHA256");
  }

  /** Stays the same when the secret or the states change, so waiting deliveries are kept. */
  String id() {
    return Hashes.sha256(settings.format().code() + " " + settings.url());
  }

  Set<State> states() {
    return settings.states();
  }

  /** Signed as Standard Webhooks describes. {@code id} is the same on every attempt. */
  HttpRequest request(UUID id, Announcement announcement, Instant now) {
    String body =
        Json.write(
            switch (settings.format()) {
              case PLAIN -> announcement.plain();
              case SLACK -> announcement.slack();
            });
    HttpRequest.Builder request =
        HttpRequest.newBuilder(settings.url())
            .timeout(TIMEOUT)
            .header("Content-Type", "application/json")
            .header("User-Agent", "Countersign")
            .header("webhook-id", id.toString())
            .header("webhook-timestamp", Long.toString(now.getEpochSecond()))
            .POST(HttpRequest.BodyPublishers.ofString(body));
    signature(id.toString(), now, body)
        .ifPresent(signature -> request.header("webhook-signature", signature));
    return request.build();
  }

  Optional<String> signature(String id, Instant now, String body) {
    if (key == null) {
      return Optional.empty();
    }
    try {
      Mac mac = Mac.getInstance(key.getAlgorithm());
      mac.init(key);
      byte[] signed =
          (id + "." + now.getEpochSecond() + "." + body).getBytes(StandardCharsets.UTF_8);
      return Optional.of("v1," + Base64.getEncoder().encodeToString(mac.doFinal(signed)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java runtime has HMAC-SHA256", e);
    }
  }

  @Override
  public String toString() {
    return settings.toString();
  }

  private byte[] keyBytes(String secret) {
    String advice =
        "The secret of the "
            + settings
            + " cannot be used. Make one with: echo whsec_$(openssl rand -base64 32)";
    try {
      byte[] bytes =
          secret.startsWith(ENCODED_SECRET)
              ? Base64.getDecoder().decode(secret.substring(ENCODED_SECRET.length()))
              : secret.getBytes(StandardCharsets.UTF_8);
      if (bytes.length == 0) {
        throw Failure.usage(advice);
      }
      return bytes;
    } catch (IllegalArgumentException e) {
      throw Failure.usage(advice);
    }
  }
}
