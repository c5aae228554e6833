package dev.countersign.model;

import com.fasterxml.jackson.annotation.JsonValue;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A password or key. It stays out of logs and JSON unless someone asks to reveal it. */
public final class Secret {
  private static final SecureRandom RANDOM = new SecureRandom();

  private final String value;

  public Secret(String value) {
    this.value = value;
  }

  /** 256 random bits, in characters that are safe in a URL or a header. */
  public static Secret random() {
    byte[] bytes = new byte[32];
    RANDOM.nextBytes(bytes);
    return new Secret(Base64.getUrlEncoder().withoutPadding().encodeToString(bytes));
  }

  public String reveal() {
    return value;
  }

  /** Compares in constant time. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Secret secret
        && MessageDigest.isEqual(
            value.getBytes(StandardCharsets.UTF_8), secret.value.getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public int hashCode() {
    return value.length();
  }

  @JsonValue
  @Override
  public String toString() {
    return "(secret)";
  }
}
