package dev.countersign.audit.chain;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.countersign.model.Hashes;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;

/** The public half of an audit key. */
public record VerifyingKey(PublicKey key) {
  static final String ALGORITHM = "Ed25519";
  private static final int ID_BYTES = 8;

  /** Throws {@link IllegalArgumentException} unless it is a SubjectPublicKeyInfo in Base64. */
  public static VerifyingKey parse(String base64) {
    try {
      return new VerifyingKey(
          KeyFactory.getInstance(ALGORITHM)
              .generatePublic(new X509EncodedKeySpec(Base64.getMimeDecoder().decode(base64))));
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException("it is not an Ed25519 public key", e);
    }
  }

  static byte[] message(Link link) {
    return ("countersign-audit-v1:" + link.seq() + ":" + link.hash()).getBytes(UTF_8);
  }

  public String id() {
    return HexFormat.of().formatHex(Hashes.newSha256().digest(key.getEncoded()), 0, ID_BYTES);
  }

  public String base64() {
    return Base64.getEncoder().encodeToString(key.getEncoded());
  }

  public String pem() {
    return "-----BEGIN PUBLIC KEY-----\n" + base64() + "\n-----END PUBLIC KEY-----";
  }

  boolean verifies(Link link, String base64) {
    try {
      byte[] signature = Base64.getDecoder().decode(base64);
      Signature verifier = Signature.getInstance(ALGORITHM);
      verifier.initVerify(key);
      verifier.update(message(link));
      return Base64.getEncoder().encodeToString(signature).equals(base64)
          && verifier.verify(signature);
    } catch (GeneralSecurityException | IllegalArgumentException malformed) {
      return false;
    }
  }
}
