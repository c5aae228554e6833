package dev.countersign.reviewer.fix;

import dev.countersign.api.ProposalBody;
import dev.countersign.api.ProposalOffers;
import dev.countersign.model.Failure;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.identity.Scope;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.Submission;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.platform.settings.AdmissionSettings;
import dev.countersign.reviewer.masking.MaskedEffects;
import dev.countersign.store.Database;
import dev.countersign.store.records.Credentials;
import dev.countersign.store.records.Submissions;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Records a person's own change as a proposal of an agent that lists them under {@code people}. It
 * runs with that agent's role, limits and rules, on the person's behalf, so they cannot approve it.
 */
public final class Fixes {
  /** Where a fix runs, for an agent that works in tenants. */
  public record Place(@Nullable String tenant, @Nullable String workspace) {}

  /** A fix that is on disk. It is {@code repeated} if an earlier request made it. */
  record Receipt(Proposal proposal, boolean repeated) {}

  private final Database database;
  private final LivePolicy livePolicy;
  private final MaskedEffects maskedEffects;
  private final Bus bus;
  private final AdmissionSettings admission;
  private final ProposalOffers offers;

  public Fixes(
      Database database,
      LivePolicy livePolicy,
      MaskedEffects maskedEffects,
      Bus bus,
      AdmissionSettings admission,
      ProposalOffers offers) {
    this.database = database;
    this.livePolicy = livePolicy;
    this.maskedEffects = maskedEffects;
    this.bus = bus;
    this.admission = admission;
    this.offers = offers;
  }

  /** The agent's policy. Throws {@code forbidden}, also if there is no such agent. */
  AgentPolicy require(Reviewer person, String agentName) throws SQLException {
    AgentPolicy policy =
        livePolicy
            .current()
            .policy()
            .agent(agentName)
            .filter(agent -> agent.takesFixesFrom(person.groups()))
            .orElseThrow(
                () ->
                    new Refusal(
                        Reason.FORBIDDEN,
                        "No agent of that name takes proposals from any of your groups.",
                        "An operator lists the groups under the agent's people.groups."));
    // Its SQL could copy a masked value, in disguise, into a column that the person can read.
    if (policy.seesPersonalData() && maskedEffects.masksFor(person) != null) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "This agent sees personal data, and you may not.",
          "Use an agent from which it is masked, or ask someone who may see it.");
    }
    return policy;
  }

  Receipt propose(Reviewer person, String agentName, Place place, ProposalBody body)
      throws SQLException {
    AgentPolicy policy = require(person, agentName);
    Submissions.Offer offer = offers.of(body, agent(person, agentName, place), policy);
    Submission submission = offer.submission();
    bus.requireLoggable(submission);
    bus.requireUp();

    if (!database.call(connection -> Submissions.record(connection, List.of(offer))).isEmpty()) {
      bus.received(List.of(submission));
      return new Receipt(Proposal.received(submission), false);
    }
    Proposal earlier =
        database
            .call(connection -> Submissions.earlier(connection, submission))
            .orElseThrow(() -> new Refusal(admission.tooManyOpen()));
    if (!earlier.isRunBy(person.name())) {
      throw new Refusal(
          Reason.IDEMPOTENCY_CONFLICT,
          "Someone else has used this idempotency_key with this agent.",
          "Use a new key, such as a UUID.");
    }
    return new Receipt(earlier, true);
  }

  /** It carries the person's token, so that revoking the token stops the fix. */
  private static Agent agent(Reviewer person, String name, Place place) {
    String tenant = place.tenant() == null ? person.tenant() : place.tenant();
    if (!person.allTenants() && !Objects.equals(tenant, person.tenant())) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "You may not work in that tenant.",
          "Leave the tenant out to use your own.");
    }
    Agent agent =
        new Agent(
            name, person.keyId(), tenant, place.workspace(), List.of(), person.name(), Scope.ALL);
    if (tenant == null && place.workspace() != null) {
      throw Bodies.invalid("A workspace needs its tenant.", "Give both, or neither.");
    }
    try {
      Credentials.check(agent);
    } catch (Failure badName) {
      throw Bodies.invalid(
          String.valueOf(badName.getMessage()), "Correct the tenant or the workspace.");
    }
    return agent;
  }
}
