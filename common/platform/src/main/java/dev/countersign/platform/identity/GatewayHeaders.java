package dev.countersign.platform.identity;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Scope;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the agent that a trusted gateway speaks for. A gateway cannot speak for a reviewer. */
final class GatewayHeaders {
  private static final String PREFIX = "X-Countersign-";

  private final Function<String, @Nullable String> headers;

  private GatewayHeaders(Function<String, @Nullable String> headers) {
    this.headers = headers;
  }

  /** Call it only for a request that has shown the gateway's secret. */
  static Agent agent(Function<String, @Nullable String> headers) {
    GatewayHeaders given = new GatewayHeaders(headers);
    String name = given.single("Agent");
    if (name == null) {
      throw refusal("Agent", "is missing", "Have the gateway name the agent in it.");
    }
    String readable = given.ascii("Read-Workspaces");
    String scope = given.single("Scope");
    return ExternalIdentity.checked(
        new Agent(
            name,
            null,
            given.single("Tenant"),
            given.single("Workspace"),
            readable == null ? List.of() : ExternalIdentity.commaList(readable),
            given.single("On-Behalf-Of"),
            scope == null ? Scope.ALL : ExternalIdentity.scopes(List.of(scope))));
  }

  /** A repeated header arrives joined by commas, and one copy may be the client's own. */
  private @Nullable String single(String name) {
    String value = ascii(name);
    if (value != null && value.contains(",")) {
      throw refusal(
          name,
          "is repeated or holds a comma",
          "Have the gateway replace the header, and not add to it.");
    }
    return value;
  }

  /** HTTP does not say how other bytes are encoded, so they could spell another tenant. */
  private @Nullable String ascii(String name) {
    String value = headers.apply(PREFIX + name);
    if (value != null && value.chars().anyMatch(c -> c > '~')) {
      throw refusal(name, "is not ASCII", "Use a token or a JWT for such a name.");
    }
    return value;
  }

  private static Refusal refusal(String name, String fault, String hint) {
    return new Refusal(
        Reason.UNAUTHENTICATED, "The header " + PREFIX + name + " " + fault + ".", hint);
  }
}
