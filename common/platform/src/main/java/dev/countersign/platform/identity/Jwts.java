package dev.countersign.platform.identity;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.crypto.factories.DefaultJWSVerifierFactory;
import com.nimbusds.jose.jwk.AsymmetricJWK;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.BadJWTException;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.JWTClaimsSetVerifier;
import dev.countersign.model.Hashes;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Caller;
import dev.countersign.platform.settings.AuthSettings;
import java.text.ParseException;
import java.time.Clock;
import java.time.Instant;
import java.util.Date;
import java.util.stream.Stream;

/** Verifies bearer JWTs. A signature is checked once for as long as the issuer's keys stand. */
final class Jwts {
  /** An issuer's clock may run ahead. Expiry has no such allowance. */
  private static final int EARLY_SECONDS = 30;

  private static final int SMALLEST_RSA_KEY = 2048;

  private record Verified(Caller caller, Instant expiresAt, JWKSet keys) {}

  private final Clock clock;
  private final IssuerKeys issuerKeys;
  private final JWTClaimsSetVerifier<SecurityContext> standardClaims;
  private final JwtCallers callers;

  /** By the token's hash. */
  private final Cache<String, Verified> verified =
      Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

  Jwts(AuthSettings.Jwt settings, AuthSettings auth, Clock clock) {
    this.clock = clock;
    this.issuerKeys = new IssuerKeys(settings, clock);
    this.callers = new JwtCallers(settings, auth);
    DefaultJWTClaimsVerifier<SecurityContext> verifier =
        new DefaultJWTClaimsVerifier<>(
            settings.audience(),
            new JWTClaimsSet.Builder().issuer(settings.issuer()).build(),
            null,
            null) {
          @Override
          protected Date currentTime() {
            return Date.from(clock.instant());
          }
        };
    verifier.setMaxClockSkew(EARLY_SECONDS);
    this.standardClaims = verifier;
  }

  /** Throws {@code unauthenticated}, or {@code unavailable} while the keys cannot be had. */
  Caller verify(String token) {
    String hash = Hashes.sha256(token);
    Verified known = verified.getIfPresent(hash);
    if (known == null || !known.keys().equals(issuerKeys.current())) {
      try {
        known = check(parse(token));
      } catch (ParseException e) {
        throw refusal(
            "The bearer token is neither one of Countersign's nor a well-formed, signed JWT.");
      }
      verified.put(hash, known);
    }
    if (!clock.instant().isBefore(known.expiresAt())) {
      throw refusal("The JWT has expired.");
    }
    return known.caller();
  }

  /** Nimbus throws unchecked exceptions at some malformed headers, such as a JSON null. */
  private static SignedJWT parse(String token) throws ParseException {
    try {
      return SignedJWT.parse(token);
    } catch (RuntimeException malformed) {
      throw new ParseException("malformed header", 0);
    }
  }

  private Verified check(SignedJWT jwt) throws ParseException {
    JWSAlgorithm algorithm = jwt.getHeader().getAlgorithm();
    if (Stream.of(
            JWSAlgorithm.Family.RSA,
            JWSAlgorithm.Family.EC,
            JWSAlgorithm.Family.HMAC_SHA,
            Ed25519.ALGORITHMS)
        .noneMatch(family -> family.contains(algorithm))) {
      throw refusal(
          "The JWT's algorithm is not EdDSA, or one of RS, PS, ES or HS in 256, 384 or 512.");
    }
    JWKSet keys = issuerKeys.current();
    if (!isSigned(jwt, keys)) {
      JWKSet newer = issuerKeys.refreshed(keys);
      if (newer.equals(keys) || !isSigned(jwt, newer)) {
        throw refusal("The JWT is not signed with any of the issuer's keys.");
      }
      keys = newer;
    }
    JWTClaimsSet claims = jwt.getJWTClaimsSet();
    try {
      standardClaims.verify(claims, null);
    } catch (BadJWTException e) {
      throw refusal("The JWT is not accepted: " + e.getMessage() + ".");
    }
    if (claims.getExpirationTime() == null) {
      throw refusal("The JWT has no expiry.");
    }
    return new Verified(
        callers.read(jwt.getPayload().toJSONObject()),
        claims.getExpirationTime().toInstant(),
        keys);
  }

  /** A key counts only if its type, id, use and algorithm fit the header. */
  private static boolean isSigned(SignedJWT jwt, JWKSet keys) {
    return keys.filter(JWKMatcher.forJWSHeader(jwt.getHeader())).getKeys().stream()
        .filter(key -> !(key instanceof RSAKey) || key.size() >= SMALLEST_RSA_KEY)
        .anyMatch(key -> isSigned(jwt, key));
  }

  private static boolean isSigned(SignedJWT jwt, JWK key) {
    try {
      return key instanceof OctetKeyPair edwards
          ? Ed25519.isSigned(jwt, edwards)
          : jwt.verify(
              new DefaultJWSVerifierFactory()
                  .createJWSVerifier(
                      jwt.getHeader(),
                      key instanceof AsymmetricJWK pair
                          ? pair.toPublicKey()
                          : key.toOctetSequenceKey().toSecretKey()));
    } catch (JOSEException unfitKey) {
      return false;
    }
  }

  private static Refusal refusal(String message) {
    return new Refusal(
        Reason.UNAUTHENTICATED,
        message,
        "Get a new token, and send it as Authorization: Bearer TOKEN.");
  }
}
