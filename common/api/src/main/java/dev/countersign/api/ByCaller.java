package dev.countersign.api;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import org.jspecify.annotations.Nullable;

/**
 * One thing for agents and one for people, each made with a login that may record their requests.
 *
 * @param forPeople null in a process that does not run the reviewer
 */
public record ByCaller<T>(T forAgents, @Nullable T forPeople) {
  public T of(Caller caller) {
    T chosen = caller instanceof Reviewer ? forPeople : forAgents;
    if (chosen == null) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "This address serves agents, and cannot record what a person asks for.",
          "Send the request to the reviewer service's address.");
    }
    return chosen;
  }
}
