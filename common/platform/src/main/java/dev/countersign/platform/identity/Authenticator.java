package dev.countersign.platform.identity;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.countersign.model.Hashes;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Secret;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.settings.AuthSettings;
import dev.countersign.store.Database;
import dev.countersign.store.records.Callers;
import dev.countersign.store.records.Credentials;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Says who sent a request, from its headers alone. */
public final class Authenticator {
  private static final String BEARER = "Bearer ";

  private final Database database;
  private final AuthSettings auth;
  private final @Nullable Jwts jwts;
  private final @Nullable Secret gatewaySecret;

  /** By the token's hash. The short life is what bounds how long a revoked token still works. */
  private final Cache<String, Caller> recent =
      Caffeine.newBuilder()
          .expireAfterWrite(Duration.ofSeconds(1))
          .maximumSize(10_000)
          .executor(Runnable::run)
          .build();

  public Authenticator(Database database, AuthSettings auth, Clock clock) {
    this.database = database;
    this.auth = auth;
    this.jwts = auth.jwt() == null ? null : new Jwts(auth.jwt(), auth, clock);
    this.gatewaySecret = auth.gateway() == null ? null : auth.gateway().secret();
  }

  /**
   * {@code headers} gives a header's value by name. Throws {@code unauthenticated} if they prove no
   * identity.
   */
  public Caller authenticate(Function<String, @Nullable String> headers) throws SQLException {
    String authorization = headers.apply("Authorization");
    if (authorization == null
        || !authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
      throw new Refusal(
          Reason.UNAUTHENTICATED,
          "The request has no bearer token.",
          "Send the header Authorization: Bearer TOKEN, with a token from `countersign token create`.");
    }
    String token = authorization.substring(BEARER.length()).strip();
    if (!token.isEmpty() && new Secret(token).equals(gatewaySecret)) {
      return GatewayHeaders.agent(headers);
    }
    return jwts != null && !token.startsWith(Credentials.TOKEN_PREFIX)
        ? jwts.verify(token)
        : withToken(token);
  }

  private Caller withToken(String token) throws SQLException {
    String hash = Hashes.sha256(token);
    Caller caller = recent.getIfPresent(hash);
    if (caller == null) {
      caller =
          database
              .call(connection -> Callers.withToken(connection, hash))
              .map(
                  found ->
                      found instanceof Reviewer person
                          ? Permissions.withGroups(person, auth)
                          : found)
              .orElseThrow(
                  () ->
                      new Refusal(
                          Reason.UNAUTHENTICATED,
                          "The token is unknown, revoked or rotated out.",
                          "Ask the operator for a new one."));
      recent.put(hash, caller);
    }
    return caller;
  }
}
