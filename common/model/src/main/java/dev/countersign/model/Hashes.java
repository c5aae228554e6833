package dev.countersign.model;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** SHA-256, in the forms that Countersign stores. */
public final class Hashes {
  private Hashes() {}

  public static MessageDigest newSha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java runtime has SHA-256", e);
    }
  }

  /** The hash of the text's UTF-8 bytes, in hex. */
  public static String sha256(String text) {
    return HexFormat.of().formatHex(newSha256().digest(text.getBytes(StandardCharsets.UTF_8)));
  }

  /** The hash's first 64 bits. */
  public static long sha256Long(String text) {
    return ByteBuffer.wrap(newSha256().digest(text.getBytes(StandardCharsets.UTF_8))).getLong();
  }
}
