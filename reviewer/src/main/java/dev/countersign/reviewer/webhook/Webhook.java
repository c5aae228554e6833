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
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** One place to send notices to, and how a notice is shaped and signed for it. */
final class Webhook {
  private static final String ENCODED_SECRET = "whsec_";
  private static final String ALGORITHM = "HmacSHA256";
  private static final Duration TIMEOUT = Duration.ofSeconds(15);

  private final WebhookSettings settings;
  private final List<SecretKeySpec> keys;

  Webhook(WebhookSettings settings) {
    this.settings = settings;
    Secret secret = settings.secret();
    this.keys = secret == null ? List.of() : keys(secret.reveal());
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

  /** One signature for each key, of which a receiver needs any one. */
  Optional<String> signature(String id, Instant now, String body) {
    byte[] signed = (id + "." + now.getEpochSecond() + "." + body).getBytes(StandardCharsets.UTF_8);
    return keys.stream().map(key -> sign(key, signed)).reduce((one, other) -> one + " " + other);
  }

  private static String sign(SecretKeySpec key, byte[] signed) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(signed));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java runtime has HMAC-SHA256", e);
    }
  }

  @Override
  public String toString() {
    return settings.toString();
  }

  /**
   * The Standard Webhooks libraries decode a secret from base64 whether or not it has the prefix. A
   * receiver may also take one without the prefix as its own bytes, so that gets both keys.
   */
  private List<SecretKeySpec> keys(String secret) {
    boolean prefixed = secret.startsWith(ENCODED_SECRET);
    List<SecretKeySpec> found = new ArrayList<>();
    if (!prefixed) {
      found.add(new SecretKeySpec(secret.getBytes(StandardCharsets.UTF_8), ALGORITHM));
    }
    try {
      String encoded = prefixed ? secret.substring(ENCODED_SECRET.length()) : secret;
      found.add(new SecretKeySpec(Base64.getDecoder().decode(encoded), ALGORITHM));
    } catch (IllegalArgumentException notBase64) {
      if (prefixed) {
        throw Failure.usage(
            "The secret of the "
                + settings
                + " cannot be used. Make one with: echo whsec_$(openssl rand -base64 32)");
      }
    }
    return List.copyOf(found);
  }
}
