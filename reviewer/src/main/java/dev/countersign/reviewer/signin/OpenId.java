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
import com.nimbusds.openid.connect.sdk.claims.ClaimsSet;
import com.nimbusds.openid.connect.sdk.claims.IDTokenClaimsSet;
import com.nimbusds.openid.connect.sdk.claims.UserInfo;
import com.nimbusds.openid.connect.sdk.op.OIDCProviderMetadata;
import com.nimbusds.openid.connect.sdk.token.OIDCTokens;
import com.nimbusds.openid.connect.sdk.validators.IDTokenValidator;
import dev.countersign.model.Hashes;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Secret;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.text.Glyphs;
import dev.countersign.platform.identity.Claims;
import dev.countersign.platform.settings.AuthSettings;
import dev.countersign.reviewer.signin.Sessions.Person;
import java.io.IOException;
import java.net.URI;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

  private final AuthSettings.Oidc settings;
  private final Map<String, String> claimNames;
  private final URI callback;
  private final ClientID client;

  /** {@code claimNames} gives the provider's names for reviewer, groups and tenant_id. */
  public OpenId(AuthSettings.Oidc settings, Map<String, String> claimNames, URI callback) {
    this.settings = settings;
    this.claimNames = claimNames;
    this.callback = callback;
    this.client = new ClientID(settings.clientId());
  }

  /** Where to send the browser. */
  public URI begin(Secret attempt) {
    OIDCProviderMetadata provider = discover();
    Scope scope = new Scope("openid", "profile", "email");
    if (provider.getScopes() != null && provider.getScopes().contains("groups")) {
      scope.add("groups");
    }
    return new AuthenticationRequest.Builder(ResponseType.CODE, scope, client, callback)
        .endpointURI(provider.getAuthorizationEndpointURI())
        .state(new State(derive("state", attempt)))
        .nonce(new Nonce(derive("nonce", attempt)))
        .codeChallenge(new CodeVerifier(derive("verifier", attempt)), CodeChallengeMethod.S256)
        .build()
        .toURI();
  }

  /** Checks the provider's answer, and says who signed in. */
  public Person finish(Secret attempt, String state, String code) {
    if (!new Secret(derive("state", attempt)).equals(new Secret(state))) {
      throw refused("This sign-in did not start in this browser, or took too long.");
    }
    if (code.isBlank()) {
      throw refused("The identity provider did not sign you in.");
    }
    OIDCProviderMetadata provider = discover();
    try {
      OIDCTokens tokens = exchange(provider, attempt, code);
      IDTokenClaimsSet identity = verify(provider, tokens.getIDToken(), attempt);
      ClaimsSet claims = new ClaimsSet();
      userInfo(provider, tokens)
          .filter(info -> info.getSubject().equals(identity.getSubject()))
          .ifPresent(claims::putAll);
      claims.putAll(identity);
      return person(new Claims(claims.toJSONObject(), claimNames));
    } catch (IOException e) {
      throw unreachable(e);
    } catch (GeneralException | BadJOSEException | JOSEException e) {
      LOG.warn(
          "A sign-in through {} was refused: {}",
          settings.issuer(),
          Glyphs.plain(String.valueOf(e.getMessage())));
      throw refused("The identity provider's answer could not be verified.");
    }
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
              + Objects.toString(error.getCode(), ""));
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

  /**
   * A name counts towards a quorum, so it never comes from a claim that its owner may edit at will.
   */
  private Person person(Claims claims) {
    String name = text(claims, "reviewer");
    if (name == null && Boolean.TRUE.equals(claims.value("email_verified"))) {
      name = text(claims, "email");
    }
    name = name == null ? text(claims, "sub") : name;
    if (name == null || name.startsWith(Decision.RULE_PREFIX)) {
      throw refused("The identity provider gave a name that cannot be used.");
    }
    Object groups = claims.value("groups");
    Stream<?> listed =
        groups instanceof Collection<?> many ? many.stream() : Stream.ofNullable(groups);
    return new Person(
        name, text(claims, "tenant_id"), listed.map(String::valueOf).collect(Collectors.toSet()));
  }

  private static @Nullable String text(Claims claims, String name) {
    Object value = claims.value(name);
    return (value instanceof String || value instanceof Number) && !value.toString().isBlank()
        ? value.toString()
        : null;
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
    LOG.warn(
        "The identity provider {} cannot be used: {}",
        settings.issuer(),
        Glyphs.plain(String.valueOf(cause.getMessage())));
    return new Refusal(
        Reason.UNAVAILABLE,
        "The identity provider cannot be reached.",
        "Try again, or ask an operator to check auth.oidc.issuer and the log.");
  }

  private static Refusal refused(String message) {
    return new Refusal(Reason.FORBIDDEN, message, "Sign in again.");
  }
}
