package dev.countersign.platform.identity;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.identity.Scope;
import dev.countersign.platform.settings.AuthSettings;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the agent or reviewer that a verified JWT names. */
record JwtCallers(AuthSettings.Jwt settings, AuthSettings auth) {

  /** A token that names an agent is an agent's, whatever else it says, so it can never approve. */
  Caller read(Map<String, Object> payload) {
    Claims claims = new Claims(payload, "auth.jwt.claims");
    AuthSettings.JwtClaims names = settings.claims();
    String agent = claims.text(names.agent());
    if (agent != null) {
      return ExternalIdentity.checked(
          new Agent(
              agent,
              null,
              claims.text(names.tenantId()),
              claims.text(names.workspaceId()),
              claims.commaList(names.readWorkspaces()),
              claims.text(names.onBehalfOf()) == null && !settings.requireOnBehalfOf()
                  ? null
                  : claims.personName(names.onBehalfOf()),
              scopes(claims)));
    }
    if (claims.has(names.agent()) || !claims.has(names.reviewer())) {
      throw claims.refusal(
          "The JWT names nobody in the claim " + names.agent() + " or " + names.reviewer() + ".");
    }
    return reviewer(claims);
  }

  /** Okta and Entra ID call the claim {@code scp}. If a token has both, each of them narrows it. */
  private Set<Scope> scopes(Claims claims) {
    String name = settings.claims().scope();
    Set<Scope> scopes = new HashSet<>(Scope.ALL);
    for (String claim : name.equals("scope") ? List.of(name, "scp") : List.of(name)) {
      if (claims.has(claim)) {
        scopes.retainAll(ExternalIdentity.scopes(claims.commaList(claim)));
      }
    }
    return scopes;
  }

  private Reviewer reviewer(Claims claims) {
    AuthSettings.JwtClaims names = settings.claims();
    Reviewer person =
        ExternalIdentity.checked(
            new Reviewer(
                claims.personName(names.reviewer()),
                null,
                claims.text(names.tenantId()),
                false,
                Set.copyOf(claims.texts(names.groups())),
                false));
    if (!settings.reviewerGroups().isEmpty()
        && Collections.disjoint(person.groups(), settings.reviewerGroups())) {
      throw new Refusal(
          Reason.FORBIDDEN,
          claims.noReviewerGroup(person.name(), names.groups()),
          "Ask an operator which groups are in auth.jwt.reviewer_groups.");
    }
    return Permissions.withGroups(person, auth);
  }
}
