package dev.countersign.store.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.countersign.model.Hashes;
import dev.countersign.model.Secret;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts what the database must hold but a dump or a replica must not give away: agents' signing
 * keys and secret parameters. The key is a secret of the home folder. Each value is tied to the id
 * of its row, and is of no use in another.
 */
public final class SecretCipher {

  /** Starts every encrypted value. A signing key in the clear has no colon. */
  public static final String PREFIX = "aes-gcm:";

  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;

  private final SecretKeySpec key;
  private final SecureRandom random = new SecureRandom();

  public SecretCipher(Secret secret) {
    key = new SecretKeySpec(HexFormat.of().parseHex(Hashes.sha256(secret.reveal())), "AES");
  }

  public String encrypt(String rowId, Secret secret) {
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    try {
      byte[] body =
          cipher(Cipher.ENCRYPT_MODE, nonce, rowId).doFinal(secret.reveal().getBytes(UTF_8));
      byte[] whole = ByteBuffer.allocate(nonce.length + body.length).put(nonce).put(body).array();
      return PREFIX + Base64.getEncoder().encodeToString(whole);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Empty if the text was encrypted under another secret or for another key id, or not at all. */
  public Optional<Secret> decrypt(String rowId, String stored) {
    if (!stored.startsWith(PREFIX)) {
      return Optional.empty();
    }
    try {
      byte[] whole = Base64.getDecoder().decode(stored.substring(PREFIX.length()));
      if (whole.length < NONCE_BYTES + TAG_BITS / Byte.SIZE) {
        return Optional.empty();
      }
      byte[] clear =
          cipher(Cipher.DECRYPT_MODE, whole, rowId)
              .doFinal(whole, NONCE_BYTES, whole.length - NONCE_BYTES);
      return Optional.of(new Secret(new String(clear, UTF_8)));
    } catch (GeneralSecurityException | IllegalArgumentException notOurs) {
      return Optional.empty();
    }
  }

  private Cipher cipher(int mode, byte[] nonce, String rowId) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, nonce, 0, NONCE_BYTES));
    cipher.updateAAD(rowId.getBytes(UTF_8));
    return cipher;
  }
}
