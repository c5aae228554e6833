package dev.countersign.platform.identity;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.settings.AuthSettings;
import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Someone who signed in to the review page, as their OpenID provider describes them. */
public record Person(String name, @Nullable String tenant, Set<String> groups) {
  private static final String ADDRESS_GROUP = "email:";
  private static final String DOMAIN_GROUP = "domain:";

  /** Reads a verified sign-in's claims, and refuses a person who may not review. */
  public static Person admitted(Map<String, Object> payload, AuthSettings.Oidc settings) {
    Claims claims = new Claims(payload, "auth.oidc.claims");
    AuthSettings.OidcClaims names = settings.claims();
    String name = claims.personName(Objects.requireNonNullElse(names.reviewer(), Claims.EMAIL));
    if (names.reviewer() == null && !claims.hasVerifiedEmail()) {
      throw claims.refusal(
          "The issuer does not say that it has verified the address in the claim email, which names the person.");
    }
    Person person = new Person(name, claims.text(names.tenantId()), groups(claims, names.groups()));
    ExternalIdentity.checked(new Reviewer(name, null, person.tenant(), false, Set.of(), false));
    if (!person.mayReview(settings)) {
      throw new Refusal(
          Reason.FORBIDDEN,
          claims.noReviewerGroup(name, names.groups()),
          "Ask an operator which groups are in auth.oidc.reviewer_groups.");
    }
    return person;
  }

  /** Their rights under these settings, unless they may no longer review. */
  public Optional<Reviewer> asReviewer(AuthSettings auth) {
    return auth.oidc() != null && mayReview(auth.oidc())
        ? Optional.of(
            Permissions.withGroups(new Reviewer(name, null, tenant, false, groups, false), auth))
        : Optional.empty();
  }

  private boolean mayReview(AuthSettings.Oidc settings) {
    return !Collections.disjoint(groups, settings.reviewerGroups());
  }

  /**
   * A verified address and a Google Workspace domain count as groups, for providers that have none.
   * The domain comes from {@code hd}, because a private Google account can have a company's
   * address.
   */
  private static Set<String> groups(Claims claims, String groupsClaim) {
    Set<String> groups = new HashSet<>(claims.texts(groupsClaim));
    groups.removeIf(group -> group.startsWith(ADDRESS_GROUP) || group.startsWith(DOMAIN_GROUP));
    String address = claims.text(Claims.EMAIL);
    if (address != null && claims.hasVerifiedEmail()) {
      groups.add(ADDRESS_GROUP + address.toLowerCase(Locale.ROOT));
    }
    String domain = claims.text("hd");
    if (domain != null) {
      groups.add(DOMAIN_GROUP + domain.toLowerCase(Locale.ROOT));
    }
    return groups;
  }
}
