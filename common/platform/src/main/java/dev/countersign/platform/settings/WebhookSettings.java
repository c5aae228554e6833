package dev.countersign.platform.settings;

import dev.countersign.model.Coded;
import dev.countersign.model.Secret;
import dev.countersign.model.Setting;
import dev.countersign.model.proposal.State;
import java.net.URI;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where to send a notice when a proposal reaches one of {@code states}. */
public record WebhookSettings(
    URI url,
    @Setting("plain") Format format,
    @Nullable Secret secret,
    @Setting("awaiting_review") Set<State> states) {
  /** The body's shape. */
  public enum Format implements Coded {
    PLAIN,
    SLACK
  }

  /** A chat service's URL is itself a secret, so only its host is shown. */
  @Override
  public String toString() {
    return "webhook to " + url.getHost();
  }
}
