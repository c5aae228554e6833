package dev.countersign.platform.identity;

import com.nimbusds.jose.jwk.JWKSet;
import dev.countersign.model.Failure;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.platform.settings.AuthSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows an issuer's keys. */
final class IssuerKeys {
  private static final Logger LOG = LoggerFactory.getLogger(IssuerKeys.class);
  private static final Duration FILE_AGE = Duration.ofSeconds(1);
  private static final Duration URL_AGE = Duration.ofSeconds(30);

  /** How long the last keys serve when no new reading succeeds. */
  private static final Duration OUTAGE = Duration.ofMinutes(15);

  /** Neither made-up key ids nor a failing issuer may cause more readings than one in this time. */
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private static final int FETCH_MILLIS = 3000;
  private static final int MOST_BYTES = 1 << 20;

  private record Reading(JWKSet keys, Instant at) {}

  private final @Nullable Path file;
  private final @Nullable URI url;
  private final Clock clock;
  private final ReentrantLock reading = new ReentrantLock();
  private volatile @Nullable Reading last;
  private Instant failedAt = Instant.EPOCH;
  private Instant searchedAt = Instant.EPOCH;

  /** A file must be readable now; an issuer may still be starting. */
  IssuerKeys(AuthSettings.Jwt settings, Clock clock) {
    this.file = settings.jwksFile();
    this.url = settings.jwksUrl();
    this.clock = clock;
    if (file != null) {
      try {
        last = new Reading(load(), clock.instant());
      } catch (IOException | ParseException e) {
        throw Failure.usage(
            "auth.jwt.jwks_file names "
                + file
                + ", which "
                + (e instanceof IOException ? "cannot be read" : "is not a JWK Set")
                + ". It must hold the issuer's keys, as {\"keys\": [...]}.");
      }
    }
  }

  /** Throws {@code unavailable} if there are no keys young enough to trust. */
  JWKSet current() {
    Duration age = file != null ? FILE_AGE : URL_AGE;
    if (!isYoungerThan(age)) {
      // While one caller reads, the others carry on with keys that may still be trusted.
      if (!isYoungerThan(OUTAGE)) {
        reading.lock();
      } else if (!reading.tryLock()) {
        return trusted();
      }
      try {
        if (!isYoungerThan(age)) {
          read();
        }
      } finally {
        reading.unlock();
      }
    }
    return trusted();
  }

  /** Looks again, because a token was signed with a key that may be new. */
  JWKSet search() {
    reading.lock();
    try {
      if (file != null || !isWithin(searchedAt, PAUSE)) {
        read();
        searchedAt = clock.instant();
      }
    } finally {
      reading.unlock();
    }
    return trusted();
  }

  private JWKSet trusted() {
    Reading known = last;
    if (known == null || !isWithin(known.at(), OUTAGE)) {
      throw new Refusal(
          Reason.UNAVAILABLE,
          "The issuer's keys cannot be read, so no JWT can be checked. Nothing ran.",
          "Retry shortly. If it lasts, ask the operator to check auth.jwt.");
    }
    return known.keys();
  }

  private boolean isYoungerThan(Duration age) {
    Reading known = last;
    return known != null && isWithin(known.at(), age);
  }

  /** A clock that was set back must not keep old keys alive. */
  private boolean isWithin(Instant time, Duration span) {
    return Duration.between(time, clock.instant()).abs().compareTo(span) < 0;
  }

  private void read() {
    if (isWithin(failedAt, PAUSE)) {
      return;
    }
    try {
      JWKSet keys = load();
      Reading before = last;
      last =
          new Reading(
              before != null && before.keys().equals(keys) ? before.keys() : keys, clock.instant());
    } catch (IOException | ParseException e) {
      failedAt = clock.instant();
      // The exception's message could repeat a secret key, or a URL's password.
      LOG.warn("The keys that auth.jwt names cannot be read: {}", e.getClass().getSimpleName());
    }
  }

  /** A shared secret that is published at a URL is no secret, so only a file may hold one. */
  private JWKSet load() throws IOException, ParseException {
    return file != null
        ? JWKSet.parse(Files.readString(file))
        : JWKSet.load(Objects.requireNonNull(url).toURL(), FETCH_MILLIS, FETCH_MILLIS, MOST_BYTES)
            .toPublicJWKSet();
  }
}
