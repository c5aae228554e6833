package dev.countersign.platform.settings;

import dev.countersign.model.Secret;
import dev.countersign.model.Setting;
import java.net.URI;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The ways to prove an identity besides Countersign's own tokens.
 *
 * @param allTenantsGroups reviewers in one of these groups see every tenant
 * @param piiGroups reviewers in one of these groups see personal data
 * @param operatorGroups reviewers in one of these groups can stop and resume agents
 */
public record AuthSettings(
    @Nullable Jwt jwt,
    @Nullable Oidc oidc,
    @Nullable Gateway gateway,
    Set<String> allTenantsGroups,
    Set<String> piiGroups,
    Set<String> operatorGroups) {

  private static final String SCOPE = "[!#-\\[\\]-~]+";
  private static final String SCOPE_FORM = "one scope. Write several as a list, such as [a, b]";

  /**
   * Bearer JWTs, with keys from exactly one of a file and a URL.
   *
   * @param audience a JWT must be for one of these
   * @param reviewerGroups if there are any, only their members' JWTs are reviewers'
   * @param requireOnBehalfOf whether to refuse an agent's JWT that names no person
   * @param scopes what an MCP host is told to ask the issuer for; null for read and propose
   */
  public record Jwt(
      String issuer,
      Set<String> audience,
      @Nullable Path jwksFile,
      @Nullable URI jwksUrl,
      JwtClaims claims,
      Set<String> reviewerGroups,
      @Setting("false") boolean requireOnBehalfOf,
      @Setting(pattern = SCOPE, form = SCOPE_FORM) @Nullable Set<String> scopes) {

    public Jwt {
      if (audience.isEmpty()) {
        throw new InvalidSetting("audience", "this is required. Give it a value");
      }
      if ((jwksFile == null) == (jwksUrl == null)) {
        throw new IllegalArgumentException("give exactly one of jwks_file and jwks_url");
      }
      if (!claims.reviewer().equals("reviewer") && reviewerGroups.isEmpty()) {
        throw new InvalidSetting(
            "claims.reviewer",
            "this would make a reviewer of every JWT that has the claim. Name the groups that may"
                + " review in auth.jwt.reviewer_groups. If it is meant for the review page, move it"
                + " to auth.oidc.claims");
      }
    }
  }

  /** The issuer's name for each claim of a JWT. */
  @Setting.NoEmptyKeys
  public record JwtClaims(
      @Setting("agent") String agent,
      @Setting("tenant_id") String tenantId,
      @Setting("workspace_id") String workspaceId,
      @Setting("read_workspaces") String readWorkspaces,
      @Setting("on_behalf_of") String onBehalfOf,
      @Setting("scope") String scope,
      @Setting("reviewer") String reviewer,
      @Setting("groups") String groups) {}

  /**
   * Sign-in to the review page, for members of {@code reviewerGroups}.
   *
   * @param scopes what to ask for besides {@code openid}; null to go by the provider's metadata
   */
  public record Oidc(
      URI issuer,
      String clientId,
      Secret clientSecret,
      Set<String> reviewerGroups,
      @Setting(pattern = SCOPE, form = SCOPE_FORM) @Nullable Set<String> scopes,
      OidcClaims claims) {

    public Oidc {
      if (reviewerGroups.isEmpty()) {
        throw new InvalidSetting(
            "reviewer_groups",
            "name at least one group whose members may review, or \"email:ADDRESS\" or \"domain:DOMAIN\"");
      }
    }
  }

  /**
   * The provider's name for each claim about a person.
   *
   * @param reviewer null for an {@code email} that the provider says it has verified
   */
  @Setting.NoEmptyKeys
  public record OidcClaims(
      @Nullable String reviewer,
      @Setting("groups") String groups,
      @Setting("tenant_id") String tenantId) {}

  /** A gateway whose identity headers are believed when it shows the secret. */
  public record Gateway(Secret secret) {}
}
