package dev.countersign.runtime.identity;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.countersign.database.Database;
import dev.countersign.database.records.Callers;
import dev.countersign.rules.Hashes;
import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.identity.Caller;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Says who sent a request, from its headers alone. */
public final class Authenticator {
  private static final String BEARER = "Bearer ";

  private final Database database;

  /** By the token's hash. The short life is what bounds how long a revoked token still works. */
  private final Cache<String, Caller> recent =
      Caffeine.newBuilder()
          .expireAfterWrite(Duration.ofSeconds(1))
          .maximumSize(10_000)
          .executor(Runnable::run)
          .build();

  public Authenticator(Database database) {
    this.database = database;
  }

  /**
   * {@code headers} gives a header's value by name. Throws {@code unauthenticated} for a stranger.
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
    String hash = Hashes.sha256(authorization.substring(BEARER.length()).strip());
    Caller caller = recent.getIfPresent(hash);
    if (caller == null) {
      caller =
          database
              .call(connection -> Callers.withToken(connection, hash))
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
