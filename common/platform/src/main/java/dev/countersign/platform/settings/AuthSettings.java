package dev.countersign.platform.settings;

import dev.countersign.model.Secret;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The ways to prove an identity besides Countersign's own tokens.
 *
 * @param allTenantsGroups reviewers in one of these groups see every tenant
 * @param piiGroups reviewers in one of these groups see personal data
 */
public record AuthSettings(
    @Nullable Jwt jwt,
    @Nullable Oidc oidc,
    @Nullable Gateway gateway,
    Set<String> allTenantsGroups,
    Set<String> piiGroups) {

  public static final AuthSettings NONE = new AuthSettings(null, null, null, Set.of(), Set.of());

  /**
   * Bearer JWTs, with keys from exactly one of a file and a URL.
   *
   * @param claims a claim's standard name, to the name that the issuer uses
   */
  public record Jwt(
      String issuer,
      String audience,
      @Nullable Path jwksFile,
      @Nullable URI jwksUrl,
      Map<String, String> claims) {}

  /** Sign-in to the review page, for members of {@code reviewerGroups}. */
  public record Oidc(
      URI issuer, String clientId, Secret clientSecret, Set<String> reviewerGroups) {}

  /** A gateway whose identity headers are believed when it shows the secret. */
  public record Gateway(Secret secret) {}
}
