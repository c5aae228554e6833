package dev.countersign.runtime.identity;

import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.identity.Agent;
import dev.countersign.rules.identity.Scope;
import dev.countersign.rules.policy.AgentPolicy;
import dev.countersign.rules.policy.Policy;

/** What an authenticated agent is allowed to ask for. */
public final class Permissions {
  private Permissions() {}

  /**
   * The agent's policy. Throws {@code forbidden} if it has none, or if its credential lacks the
   * scope.
   */
  public static AgentPolicy require(Agent agent, Scope scope, Policy policy) {
    if (!agent.scopes().contains(scope)) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "This credential lacks the scope " + scope.code() + ".",
          "Ask for a token that has it.");
    }
    return policy
        .agent(agent.name())
        .orElseThrow(
            () ->
                new Refusal(
                    Reason.FORBIDDEN,
                    "The policy has no agent named " + agent.name() + ".",
                    "Ask the operator to add it to countersign.yaml and run `countersign init`."));
  }
}
