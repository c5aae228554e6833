package dev.countersign.platform.identity;

import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.CachingJWKSetSource;
import com.nimbusds.jose.jwk.source.JWKSetCacheRefreshEvaluator;
import com.nimbusds.jose.jwk.source.JWKSetSource;
import com.nimbusds.jose.jwk.source.JWKSetUnavailableException;
import com.nimbusds.jose.jwk.source.OutageTolerantJWKSetSource;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.jwk.source.RateLimitedJWKSetSource;
import com.nimbusds.jose.proc.SecurityContext;
import dev.countersign.model.Failure;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.platform.settings.AuthSettings;
import dev.countersign.platform.settings.TextFile;
import java.io.IOException;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A JWT issuer's keys, from a file or a URL. Nimbus caches them and limits the fetches. */
final class IssuerKeys {
  private static final Logger LOG = LoggerFactory.getLogger(IssuerKeys.class);
  private static final Duration FILE_AGE = Duration.ofSeconds(1);
  private static final Duration URL_AGE = Duration.ofSeconds(30);

  /** How long the last keys serve when no new reading succeeds. */
  private static final Duration OUTAGE = Duration.ofMinutes(15);

  /** Neither made-up key ids nor a failing issuer can cause more than two fetches in this time. */
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private static final int FETCH_MILLIS = 3000;
  private static final int MOST_BYTES = 1 << 20;

  private final Clock clock;
  private final JWKSetSource<SecurityContext> source;

  /** A file must be readable now. An issuer may still be starting. */
  IssuerKeys(AuthSettings.Jwt settings, Clock clock) {
    this.clock = clock;
    JWKSetSource<SecurityContext> lasting =
        new OutageTolerantJWKSetSource<>(new Loader(settings), OUTAGE.toMillis(), null);
    Path file = settings.jwksFile();
    if (file != null) {
      read(file);
    }
    source =
        new CachingJWKSetSource<>(
            file != null ? lasting : new RateLimitedJWKSetSource<>(lasting, PAUSE.toMillis(), null),
            (file != null ? FILE_AGE : URL_AGE).toMillis(),
            2L * FETCH_MILLIS,
            null);
  }

  /** Throws {@code unavailable} if there are no keys young enough to trust. */
  JWKSet current() {
    try {
      return source.getJWKSet(JWKSetCacheRefreshEvaluator.noRefresh(), clock.millis(), null);
    } catch (KeySourceException e) {
      throw unavailable();
    }
  }

  /** Looks again, because a token was signed with a key that may be newer than {@code known}. */
  JWKSet refreshed(JWKSet known) {
    try {
      return source.getJWKSet(
          JWKSetCacheRefreshEvaluator.referenceComparison(known), clock.millis(), null);
    } catch (RateLimitReachedException e) {
      return known;
    } catch (KeySourceException e) {
      throw unavailable();
    }
  }

  private static JWKSet read(Path file) {
    try {
      return JWKSet.parse(TextFile.read(file));
    } catch (Failure e) {
      throw Failure.usage("auth.jwt.jwks_file cannot be used. " + e.getMessage());
    } catch (ParseException e) {
      throw Failure.usage(
          "auth.jwt.jwks_file names "
              + file
              + ", which is not a JWK Set. It must hold the issuer's keys, as {\"keys\": [...]}.");
    }
  }

  private static Refusal unavailable() {
    return new Refusal(
        Reason.UNAVAILABLE,
        "The issuer's keys cannot be read, so no JWT can be checked. Nothing ran.",
        "Retry shortly. If it lasts, ask the operator to check auth.jwt.");
  }

  private record Loader(AuthSettings.Jwt settings) implements JWKSetSource<SecurityContext> {
    /** A shared secret that is published at a URL is no secret, so only a file may hold one. */
    @Override
    public JWKSet getJWKSet(
        JWKSetCacheRefreshEvaluator refresh, long now, @Nullable SecurityContext context)
        throws JWKSetUnavailableException {
      Path file = settings.jwksFile();
      try {
        return file != null
            ? read(file)
            : JWKSet.load(
                    Objects.requireNonNull(settings.jwksUrl()).toURL(),
                    FETCH_MILLIS,
                    FETCH_MILLIS,
                    MOST_BYTES)
                .toPublicJWKSet();
      } catch (IOException | ParseException | Failure e) {
        // Other messages could repeat a secret key, or a URL's password.
        String cause = e instanceof Failure ? e.getMessage() : e.getClass().getSimpleName();
        LOG.warn("The keys that auth.jwt names cannot be read: {}", cause);
        throw new JWKSetUnavailableException(cause);
      }
    }

    @Override
    public void close() {}
  }
}
