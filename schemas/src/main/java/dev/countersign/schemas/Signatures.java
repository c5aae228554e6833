package dev.countersign.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Locale;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** How an agent proves that a record on the proposals topic is its own. */
public final class Signatures {
  /** Carries the agent's {@code key_id}. */
  public static final String KEY_HEADER = "countersign-key";

  public static final String SIGNATURE_HEADER = "countersign-signature";

  /** On a dead letter: why it was set aside. */
  public static final String REASON_HEADER = "countersign-reason";

  private static final String ALGORITHM = "HmacSHA256";

  private Signatures() {}

  /** The hex HMAC-SHA256 of a record's value under the UTF-8 bytes of the key. */
  public static String sign(String signingKey, byte[] value) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(signingKey.getBytes(UTF_8), ALGORITHM));
      return HexFormat.of().formatHex(mac.doFinal(value));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JVM has " + ALGORITHM, e);
    }
  }

  /** Takes the same time however much of the signature is right. Hex may be in either case. */
  public static boolean verify(String signingKey, byte[] value, String signature) {
    return MessageDigest.isEqual(
        sign(signingKey, value).getBytes(UTF_8),
        signature.toLowerCase(Locale.ROOT).getBytes(UTF_8));
  }
}
