package dev.countersign.audit.chain;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The public keys whose signatures a reader believes, oldest first. A key that has been rotated is
 * believed only up to the last seq before its rotation.
 */
public final class TrustedKeys {
  private static final Pattern PEM =
      Pattern.compile("-----BEGIN PUBLIC KEY-----([^-]*)-----END PUBLIC KEY-----");
  private static final Pattern LIMIT =
      Pattern.compile("Key (\\p{XDigit}{16}) signs only up to seq (\\d{1,18})\\.");

  private final Map<String, VerifyingKey> byId = new LinkedHashMap<>();
  private final Map<String, Long> lastSeqs;

  public TrustedKeys(Collection<VerifyingKey> keys) {
    this(keys, Map.of());
  }

  private TrustedKeys(Collection<VerifyingKey> keys, Map<String, Long> lastSeqs) {
    keys.forEach(key -> byId.put(key.id(), key));
    this.lastSeqs = lastSeqs;
  }

  /** Reads what {@code audit key} prints. Throws {@link IllegalArgumentException} if it cannot. */
  public static TrustedKeys parse(String text) {
    List<VerifyingKey> keys =
        PEM.matcher(text.replace("\\n", "\n"))
            .results()
            .map(block -> VerifyingKey.parse(block.group(1)))
            .toList();
    if (keys.isEmpty()) {
      throw new IllegalArgumentException("it has no PEM public key");
    }
    Map<String, Long> lastSeqs = new HashMap<>();
    LIMIT
        .matcher(text)
        .results()
        .forEach(line -> lastSeqs.merge(line.group(1), Long.parseLong(line.group(2)), Math::min));
    return new TrustedKeys(keys, lastSeqs);
  }

  public TrustedKeys with(Collection<VerifyingKey> more) {
    List<VerifyingKey> all = new ArrayList<>(byId.values());
    all.addAll(more);
    return new TrustedKeys(all, lastSeqs);
  }

  /**
   * A ring in which that key signs nothing after {@code lastSeq}, unless it has a limit already.
   */
  public TrustedKeys retiring(String keyId, long lastSeq) {
    Map<String, Long> limits = new HashMap<>(lastSeqs);
    limits.putIfAbsent(keyId, lastSeq);
    return new TrustedKeys(byId.values(), limits);
  }

  public TrustedKeys retiringAll(long lastSeq) {
    TrustedKeys ring = this;
    for (String id : byId.keySet()) {
      ring = ring.retiring(id, lastSeq);
    }
    return ring;
  }

  public List<VerifyingKey> keys() {
    return List.copyOf(byId.values());
  }

  /** Null for a key that has not been rotated. */
  public @Nullable Long lastSeq(VerifyingKey key) {
    return lastSeqs.get(key.id());
  }

  public String pem() {
    return byId.values().stream().map(this::pem).collect(Collectors.joining("\n"));
  }

  /** A limit is a line before its key's block, where other readers of PEM ignore it. */
  public String pem(VerifyingKey key) {
    Long last = lastSeq(key);
    return (last == null ? "" : "Key " + key.id() + " signs only up to seq " + last + ".\n")
        + key.pem();
  }

  /** Why the signature does not vouch for this place, if it does not. */
  public @Nullable String flaw(Link link, String signature) {
    int colon = signature.indexOf(':');
    VerifyingKey key = colon < 0 ? null : byId.get(signature.substring(0, colon));
    if (key == null) {
      return "is by none of the trusted keys (" + String.join(", ", byId.keySet()) + ")";
    }
    Long last = lastSeq(key);
    if (last != null && link.seq() > last) {
      return "is by the key " + key.id() + ", which was rotated after seq " + last;
    }
    return key.verifies(link, signature.substring(colon + 1)) ? null : "is wrong";
  }
}
