package dev.countersign.reviewer.page;

import dev.countersign.model.identity.Reviewer;
import dev.countersign.reviewer.text.Words;
import dev.countersign.store.records.Control;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What surrounds every page.
 *
 * @param base the path under which a proxy serves the site; usually empty
 * @param csrf goes into every form
 * @param control what is frozen; null for someone who has not signed in
 */
public record Frame(
    String base, Instant now, @Nullable Reviewer reviewer, String csrf, @Nullable Control control) {
  public String proposal(UUID id) {
    return base + "/proposals/" + id;
  }

  public String agent(String name) {
    return base + agentPath(name);
  }

  /** An agent's name may hold any character, so it goes in the query. */
  public static String agentPath(String name) {
    return "/agents/activity?agent=" + encoded(name);
  }

  public String fix(String agent) {
    return base + "/fix?agent=" + encoded(agent);
  }

  public static String encoded(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8);
  }

  public String fromNow(Instant time) {
    return Words.relative(Duration.between(now, time));
  }

  public List<String> frozenAgents() {
    return control == null ? List.of() : control.frozenAgents();
  }

  public boolean isFrozen(String agent) {
    return frozenAgents().contains(agent);
  }

  /** Whether nothing at all commits. */
  public boolean isStopped() {
    return control != null && (control.frozen() || control.diverged());
  }

  public boolean hasFreeze() {
    return isStopped() || !frozenAgents().isEmpty();
  }
}
