package dev.countersign.platform.identity;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.identity.Scope;
import dev.countersign.platform.settings.AuthSettings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the caller from a verified JWT. Claims are asked for by their standard names. */
public final class Claims {
  private final Map<String, Object> payload;
  private final Map<String, String> renamed;

  /** {@code renamed} maps a standard name to the issuer's own. */
  public Claims(Map<String, Object> payload, Map<String, String> renamed) {
    this.payload = payload;
    this.renamed = renamed;
  }

  /** A token that names an agent is an agent's, whatever else it says, so it can never approve. */
  Caller caller(AuthSettings auth) {
    String agent = text("agent");
    if (agent != null) {
      return ExternalIdentity.checked(
          new Agent(
              agent,
              null,
              text("tenant_id"),
              text("workspace_id"),
              texts("read_workspaces"),
              text("on_behalf_of"),
              holder("scope") == null ? Scope.ALL : ExternalIdentity.scopes(texts("scope"))));
    }
    String reviewer = holder("agent") == null ? text("reviewer") : null;
    if (reviewer == null) {
      throw refusal(
          "The JWT names nobody in the claim " + name("agent") + " or " + name("reviewer") + ".");
    }
    Set<String> groups = Set.copyOf(texts("groups"));
    return ExternalIdentity.checked(
        Permissions.withGroups(
            new Reviewer(reviewer, null, text("tenant_id"), false, groups, false), auth));
  }

  private @Nullable String text(String claim) {
    Object value = value(claim);
    return value == null ? null : asText(claim, value);
  }

  private List<String> texts(String claim) {
    Object value = value(claim);
    if (value instanceof List<?> items) {
      return items.stream().map(item -> asText(claim, item)).toList();
    }
    if (value == null) {
      return List.of();
    }
    // A group's name may be a directory path, whose parts must not count as groups.
    String text = asText(claim, value);
    return claim.equals("groups") ? List.of(text) : ExternalIdentity.commaList(text);
  }

  /** A fraction or a huge number may have been rounded into someone else's key. */
  private String asText(String claim, @Nullable Object value) {
    if (value instanceof String || value instanceof Long) {
      return value.toString();
    }
    throw refusal("The JWT's claim " + name(claim) + " must hold text or a whole number.");
  }

  /** A claim's value, under the issuer's name for it. */
  public @Nullable Object value(String claim) {
    Map.Entry<?, ?> entry = holder(claim);
    return entry == null ? null : entry.getValue();
  }

  /** The claim's entry, even if its value is null. */
  private Map.@Nullable Entry<?, ?> holder(String claim) {
    return find(payload, name(claim));
  }

  /** A name with dots is first taken whole, as a URL must be, and then as a path. */
  private static Map.@Nullable Entry<?, ?> find(Map<?, ?> object, String name) {
    for (Map.Entry<?, ?> entry : object.entrySet()) {
      if (name.equals(entry.getKey())) {
        return entry;
      }
    }
    for (int dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', dot + 1)) {
      if (object.get(name.substring(0, dot)) instanceof Map<?, ?> inner) {
        return find(inner, name.substring(dot + 1));
      }
    }
    return null;
  }

  private String name(String claim) {
    return renamed.getOrDefault(claim, claim);
  }

  private static Refusal refusal(String message) {
    return new Refusal(
        Reason.UNAUTHENTICATED,
        message,
        "Correct the claim at the issuer, or its name under auth.jwt.claims.");
  }
}
