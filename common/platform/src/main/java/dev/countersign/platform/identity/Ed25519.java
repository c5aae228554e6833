package dev.countersign.platform.identity;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jwt.SignedJWT;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import java.util.Set;

/** Checks Ed25519 signatures with the JDK. Nimbus's own verifier needs Google Tink. */
final class Ed25519 {
  static final Set<JWSAlgorithm> ALGORITHMS = Set.of(JWSAlgorithm.EdDSA, JWSAlgorithm.Ed25519);

  /** What comes before a key's 32 bytes in its X.509 form. */
  private static final String KEY_PREFIX = "302a300506032b6570032100";

  private static final int KEY_BYTES = 32;
  private static final int SIGNATURE_BYTES = 64;

  private Ed25519() {}

  static boolean isSigned(SignedJWT jwt, OctetKeyPair key) {
    byte[] point = key.getDecodedX();
    byte[] signature = jwt.getSignature().decode();
    if (!ALGORITHMS.contains(jwt.getHeader().getAlgorithm())
        || jwt.getHeader().getCriticalParams() != null
        || !key.getCurve().equals(Curve.Ed25519)
        || point.length != KEY_BYTES
        || signature.length != SIGNATURE_BYTES) {
      return false;
    }
    try {
      byte[] encoded = HexFormat.of().parseHex(KEY_PREFIX + HexFormat.of().formatHex(point));
      Signature verifier = Signature.getInstance("Ed25519");
      verifier.initVerify(
          KeyFactory.getInstance("Ed25519").generatePublic(new X509EncodedKeySpec(encoded)));
      verifier.update(jwt.getSigningInput());
      return verifier.verify(signature);
    } catch (GeneralSecurityException unfit) {
      return false;
    }
  }
}
