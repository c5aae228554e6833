package dev.countersign.platform.identity;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.identity.Scope;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.platform.settings.AuthSettings;
import java.util.Collections;

/** What an authenticated caller is allowed to ask for. */
public final class Permissions {
  private Permissions() {}

  /** Adds to a reviewer's own rights those that the settings give to their groups. */
  public static Reviewer withGroups(Reviewer reviewer, AuthSettings auth) {
    return new Reviewer(
        reviewer.name(),
        reviewer.keyId(),
        reviewer.tenant(),
        reviewer.allTenants() || !Collections.disjoint(reviewer.groups(), auth.allTenantsGroups()),
        reviewer.groups(),
        reviewer.seePii() || !Collections.disjoint(reviewer.groups(), auth.piiGroups()));
  }

  /** Following proposals takes either scope, since whoever proposes must learn the outcome. */
  public static void requireAnyScope(Caller caller) {
    if (caller instanceof Agent agent && agent.scopes().isEmpty()) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "This credential has neither the scope read nor the scope propose.",
          "Ask for a token that has one of them.");
    }
  }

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
