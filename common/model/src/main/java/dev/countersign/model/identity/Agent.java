package dev.countersign.model.identity;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An agent, with the tenant and workspaces that it works in.
 *
 * @param readWorkspaces the workspaces that it may read besides the active one
 * @param onBehalfOf the person who runs it, and who therefore cannot approve its proposals
 */
public record Agent(
    String name,
    @Nullable String keyId,
    @Nullable String tenant,
    @Nullable String workspace,
    List<String> readWorkspaces,
    @Nullable String onBehalfOf,
    Set<Scope> scopes)
    implements Caller {

  public Agent {
    readWorkspaces = List.copyOf(readWorkspaces);
    scopes = Set.copyOf(scopes);
  }

  /** An agent with no token, tenant or workspace. */
  public static Agent named(String name) {
    return new Agent(name, null, null, null, List.of(), null, Scope.ALL);
  }

  /** The queue that this agent's work waits in: its workspace's, or its own if it has none. */
  public Lane lane() {
    return new Lane(tenant, workspace, workspace == null ? name : null);
  }
}
