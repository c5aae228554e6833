package dev.countersign.audit.chain;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The public keys whose signatures a reader believes, oldest first. */
public final class KeyRing {
  private static final Pattern PEM =
      Pattern.compile("-----BEGIN PUBLIC KEY-----([^-]*)-----END PUBLIC KEY-----");

  private final Map<String, VerifyingKey> byId = new LinkedHashMap<>();

  public KeyRing(Collection<VerifyingKey> keys) {
    keys.forEach(key -> byId.put(key.id(), key));
  }

  /** Reads what {@code audit key} prints. Throws {@link IllegalArgumentException} if it cannot. */
  public static KeyRing parse(String text) {
    List<VerifyingKey> keys =
        PEM.matcher(text.replace("\\n", "\n"))
            .results()
            .map(block -> VerifyingKey.parse(block.group(1)))
            .toList();
    if (keys.isEmpty()) {
      throw new IllegalArgumentException("it has no PEM public key");
    }
    return new KeyRing(keys);
  }

  public KeyRing with(Collection<VerifyingKey> more) {
    List<VerifyingKey> all = new ArrayList<>(byId.values());
    all.addAll(more);
    return new KeyRing(all);
  }

  public List<VerifyingKey> keys() {
    return List.copyOf(byId.values());
  }

  public String pem() {
    return byId.values().stream().map(VerifyingKey::pem).collect(Collectors.joining("\n"));
  }

  /** Why the signature does not vouch for this place, if it does not. */
  public @Nullable String flaw(Link link, String signature) {
    int colon = signature.indexOf(':');
    VerifyingKey key = colon < 0 ? null : byId.get(signature.substring(0, colon));
    if (key == null) {
      return "is by none of the trusted keys (" + String.join(", ", byId.keySet()) + ")";
    }
    return key.verifies(link, signature.substring(colon + 1)) ? null : "is wrong";
  }
}
