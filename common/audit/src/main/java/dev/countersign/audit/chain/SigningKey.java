package dev.countersign.audit.chain;

import dev.countersign.model.Secret;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;

/** The auditor's Ed25519 key pair. */
public final class SigningKey {
  private final PrivateKey secret;
  private final VerifyingKey publicKey;

  private SigningKey(PrivateKey secret, VerifyingKey publicKey) {
    this.secret = secret;
    this.publicKey = publicKey;
  }

  public static SigningKey generate() {
    try {
      KeyPair pair = KeyPairGenerator.getInstance(VerifyingKey.ALGORITHM).generateKeyPair();
      return new SigningKey(pair.getPrivate(), new VerifyingKey(pair.getPublic()));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java runtime has Ed25519", e);
    }
  }

  /** Throws {@link IllegalArgumentException} unless {@link #toSecret} wrote the text. */
  public static SigningKey parse(Secret stored) {
    String[] halves = stored.reveal().split(":", -1);
    if (halves.length != 2) {
      throw new IllegalArgumentException("it is not a private and a public key");
    }
    try {
      return new SigningKey(
          KeyFactory.getInstance(VerifyingKey.ALGORITHM)
              .generatePrivate(new PKCS8EncodedKeySpec(Base64.getDecoder().decode(halves[0]))),
          VerifyingKey.parse(halves[1]));
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException("it is not an Ed25519 key", e);
    }
  }

  /** One line, so that it fits an environment variable. */
  public Secret toSecret() {
    return new Secret(
        Base64.getEncoder().encodeToString(secret.getEncoded()) + ":" + publicKey.base64());
  }

  public VerifyingKey publicKey() {
    return publicKey;
  }

  /** Vouches for the chain up to and including this place. */
  public String sign(Link link) {
    try {
      Signature signer = Signature.getInstance(VerifyingKey.ALGORITHM);
      signer.initSign(secret);
      signer.update(VerifyingKey.message(link));
      return publicKey.id() + ":" + Base64.getEncoder().encodeToString(signer.sign());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("the audit key cannot sign", e);
    }
  }
}
