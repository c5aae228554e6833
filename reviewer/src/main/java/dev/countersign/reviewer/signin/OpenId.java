package dev.countersign.reviewer.signin;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jwt.JWT;
import com.nimbusds.oauth2.sdk.AuthorizationCode;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.ErrorObject;
import com.nimbusds.oauth2.sdk.GeneralException;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.Scope;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.TokenResponse;
import com.nimbusds.oauth2.sdk.auth.ClientAuthentication;
import com.nimbusds.oauth2.sdk.auth.ClientAuthenticationMethod;
import com.nimbusds.oauth2.sdk.auth.ClientSecretBasic;
import com.nimbusds.oauth2.sdk.auth.ClientSecretPost;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.http.HTTPResponse;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.id.Issuer;
import com.nimbusds.oauth2.sdk.id.State;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
import com.nimbusds.openid.connect.sdk.Nonce;
import com.nimbusds.openid.connect.sdk.OIDCTokenResponseParser;
import com.nimbusds.openid.connect.sdk.UserInfoRequest;
import com.nimbusds.openid.connect.sdk.UserInfoResponse;
import com.nimbusds.openid.connect.sdk.claims.IDTokenClaimsSet;
import com.nimbusds.openid.connect.sdk.claims.UserInfo;
import com.nimbusds.openid.connect.sdk.op.OIDCProviderMetadata;
import com.nimbusds.openid.connect.sdk.token.OIDCTokens;
import com.nimbusds.openid.connect.sdk.validators.IDTokenValidator;
import dev.countersign.model.Hashes;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Secret;
import dev.countersign.model.text.Glyphs;
import dev.countersign.platform.identity.Person;
import dev.countersign.platform.settings.AuthSettings;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * OpenID Connect's code flow, with PKCE. The state, nonce and verifier all derive from one secret
 * that only the browser keeps, so any reviewer process can finish what another began.
 */
public final class OpenId {
  private static final Logger LOG = LoggerFactory.getLogger(OpenId.class);
  private static final int TIMEOUT_MILLIS = 10_000;
  private static final int LARGEST_KEY_SET = 1 << 20;
  private static final int LONGEST_CAUSE = 500;

  /** The parameters with which the provider sends the browser back. A missing one is empty. */
  public record Answer(String state, String code, String error, String errorDescription) {}

  private final AuthSettings.Oidc settings;
  private final URI callback;
  private final ClientID client;

  public OpenId(AuthSettings.Oidc settings, URI callback) {
    this.settings = settings;
    this.callback = callback;
    this.client = new ClientID(settings.clientId());
  }

  /** Where to send the browser. */
  public URI begin(Secret attempt) {
    OIDCProviderMetadata provider = discover();
    return new AuthenticationRequest.Builder(ResponseType.CODE, scopes(provider), client, callback)
        .endpointURI(provider.getAuthorizationEndpointURI())
        .state(new State(derive("state", attempt)))
        .nonce(new Nonce(derive("nonce", attempt)))
        .codeChallenge(new CodeVerifier(derive("verifier", attempt)), CodeChallengeMethod.S256)
        .build()
        .toURI();
  }

  /** Checks the provider's answer, and says who signed in. */
  public Person finish(Secret attempt, Answer answer) {
    // This comes first, so that a link from elsewhere cannot put its own error text on the page.
    if (!new Secret(derive("state", attempt)).equals(new Secret(answer.state()))) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "This sign-in did not start in this browser, or took too long.",
          "Sign in again.");
    }
    String code = answer.code();
    if (!answer.error().isBlank() || code.isBlank()) {
      throw refused(
          "The identity provider did not sign you in",
          answer.error() + " " + answer.errorDescription());
    }
    OIDCProviderMetadata provider = discover();
    try {
      OIDCTokens tokens = exchange(provider, attempt, code);
      IDTokenClaimsSet identity = verify(provider, tokens.getIDToken(), attempt);
      return Person.admitted(claims(identity, userInfo(provider, tokens)), settings);
    } catch (IOException e) {
      throw unreachable(e);
    } catch (GeneralException | BadJOSEException | JOSEException e) {
      throw refused("The identity provider's answer cannot be used", e.getMessage());
    } catch (Refusal e) {
      throw logged(Reason.FORBIDDEN, "You cannot review here", e.getMessage(), e.problem().hint());
    }
  }

  private Scope scopes(OIDCProviderMetadata provider) {
    Scope scopes = new Scope("openid");
    Set<String> chosen = settings.scopes();
    Objects.requireNonNullElse(chosen, List.of("profile", "email")).forEach(scopes::add);
    if (chosen == null && provider.getScopes() != null && provider.getScopes().contains("groups")) {
      scopes.add("groups");
    }
    return scopes;
  }

  /** The ID token's claims, and those that only the UserInfo endpoint gives. */
  private static Map<String, Object> claims(IDTokenClaimsSet identity, Optional<UserInfo> more) {
    Map<String, Object> claims = new HashMap<>();
    more.filter(info -> info.getSubject().equals(identity.getSubject()))
        .ifPresent(info -> claims.putAll(info.toJSONObject()));
    Object address = identity.getClaim("email");
    if (address != null && !address.equals(claims.get("email"))) {
      claims.remove("email_verified");
    }
    claims.putAll(identity.toJSONObject());
    return claims;
  }

  private OIDCTokens exchange(OIDCProviderMetadata provider, Secret attempt, String code)
      throws IOException, GeneralException {
    var secret = new com.nimbusds.oauth2.sdk.auth.Secret(settings.clientSecret().reveal());
    List<ClientAuthenticationMethod> methods = provider.getTokenEndpointAuthMethods();
    ClientAuthentication authentication =
        methods == null || methods.contains(ClientAuthenticationMethod.CLIENT_SECRET_BASIC)
            ? new ClientSecretBasic(client, secret)
            : new ClientSecretPost(client, secret);
    var grant =
        new AuthorizationCodeGrant(
            new AuthorizationCode(code), callback, new CodeVerifier(derive("verifier", attempt)));
    TokenResponse response =
        OIDCTokenResponseParser.parse(
            send(
                new TokenRequest.Builder(provider.getTokenEndpointURI(), authentication, grant)
                    .build()
                    .toHTTPRequest()));
    if (!response.indicatesSuccess()) {
      ErrorObject error = response.toErrorResponse().getErrorObject();
      throw new GeneralException(
          "the token endpoint answered HTTP "
              + error.getHTTPStatusCode()
              + " "
              + Objects.toString(error.getCode(), "")
              + " "
              + Objects.toString(error.getDescription(), ""));
    }
    OIDCTokens tokens = response.toSuccessResponse().getTokens().toOIDCTokens();
    if (tokens.getIDToken() == null) {
      throw new GeneralException("the token endpoint gave no ID token");
    }
    return tokens;
  }

  private IDTokenClaimsSet verify(OIDCProviderMetadata provider, JWT token, Secret attempt)
      throws IOException, BadJOSEException, JOSEException {
    if (!(token.getHeader().getAlgorithm() instanceof JWSAlgorithm algorithm)
        || !JWSAlgorithm.Family.SIGNATURE.contains(algorithm)) {
      throw new BadJOSEException("the ID token is not signed with a public-key algorithm");
    }
    var keys = new DefaultResourceRetriever(TIMEOUT_MILLIS, TIMEOUT_MILLIS, LARGEST_KEY_SET);
    return new IDTokenValidator(
            provider.getIssuer(), client, algorithm, provider.getJWKSetURI().toURL(), keys)
        .validate(token, new Nonce(derive("nonce", attempt)));
  }

  /** Many providers put the groups here and not in the ID token. */
  private static Optional<UserInfo> userInfo(OIDCProviderMetadata provider, OIDCTokens tokens)
      throws IOException, GeneralException {
    if (provider.getUserInfoEndpointURI() == null) {
      return Optional.empty();
    }
    UserInfoResponse response =
        UserInfoResponse.parse(
            send(
                new UserInfoRequest(provider.getUserInfoEndpointURI(), tokens.getAccessToken())
                    .toHTTPRequest()));
    return response.indicatesSuccess()
        ? Optional.ofNullable(response.toSuccessResponse().getUserInfo())
        : Optional.empty();
  }

  /** Sign-ins are rare, so the provider's endpoints and keys are read for each and never stale. */
  private OIDCProviderMetadata discover() {
    try {
      return OIDCProviderMetadata.resolve(
          new Issuer(settings.issuer()), TIMEOUT_MILLIS, TIMEOUT_MILLIS);
    } catch (IOException | GeneralException e) {
      throw unreachable(e);
    }
  }

  private static HTTPResponse send(HTTPRequest request) throws IOException {
    request.setConnectTimeout(TIMEOUT_MILLIS);
    request.setReadTimeout(TIMEOUT_MILLIS);
    request.setFollowRedirects(false);
    request.setAccept("application/json");
    return request.send();
  }

  private static String derive(String purpose, Secret attempt) {
    return Hashes.sha256(purpose + ":" + attempt.reveal());
  }

  private Refusal unreachable(Exception cause) {
    return logged(
        Reason.UNAVAILABLE,
        "The identity provider cannot be used",
        cause.getMessage(),
        "Try again, or ask an operator to check auth.oidc.issuer.");
  }

  private Refusal refused(String what, @Nullable String cause) {
    return logged(
        Reason.FORBIDDEN, what, cause, "Sign in again. If it lasts, show this to an operator.");
  }

  /** The cause is the provider's text, so it is shortened and kept to one visible line. */
  private Refusal logged(Reason reason, String what, @Nullable String cause, String hint) {
    String said = Objects.toString(cause, "").strip().replaceAll("\\s+", " ");
    String message =
        said.isEmpty()
            ? what + "."
            : what + ": " + Glyphs.plain(said.substring(0, Math.min(said.length(), LONGEST_CAUSE)));
    LOG.warn("A sign-in through {} failed. {}", settings.issuer(), message);
    return new Refusal(reason, message.endsWith(".") ? message : message + ".", hint);
  }
}
