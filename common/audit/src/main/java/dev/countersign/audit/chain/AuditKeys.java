package dev.countersign.audit.chain;

import dev.countersign.model.Failure;
import dev.countersign.model.Secret;
import dev.countersign.platform.settings.Home;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The audit keys among a home folder's secrets. */
public final class AuditKeys {
  /** Only the auditor needs it. */
  public static final String PRIVATE = "audit.key";

  /** Every public key that the log has had, which is all that a reader needs. */
  public static final String PUBLIC = "audit.public_keys";

  private AuditKeys() {}

  /** The key that signs, which is made if there is none. */
  public static SigningKey ensure(Home home) {
    return current(home).orElseGet(() -> replace(home, known(home)));
  }

  /**
   * Makes a new key and returns its id. Every earlier key then signs only up to {@code lastSeq}.
   */
  public static String rotate(Home home, long lastSeq) {
    return replace(home, known(home).retiringAll(lastSeq)).publicKey().id();
  }

  /** Trusts these keys too, as older ones than the home folder's own. */
  public static void trustEarlier(Home home, TrustedKeys earlier) {
    TrustedKeys own = known(home);
    List<VerifyingKey> others =
        earlier.keys().stream().filter(key -> !own.keys().contains(key)).toList();
    if (!others.isEmpty() && !home.isFromEnvironment(PUBLIC)) {
      String first = others.stream().map(earlier::pem).collect(Collectors.joining("\n"));
      home.saveSecret(PUBLIC, new Secret(first + "\n" + own.pem()));
    }
  }

  /** Gives a limit to each rotated key that has none, if the home folder has the keys as a file. */
  public static void retireEarlierKeys(Home home, long lastSeq) {
    TrustedKeys keys = known(home);
    TrustedKeys limited = keys;
    String signing = ensure(home).publicKey().id();
    for (VerifyingKey key : keys.keys()) {
      if (key.id().equals(signing)) {
        break;
      }
      limited = limited.retiring(key.id(), lastSeq);
    }
    if (!limited.pem().equals(keys.pem()) && !home.isFromEnvironment(PUBLIC)) {
      home.saveSecret(PUBLIC, new Secret(limited.pem()));
    }
  }

  /** Throws a usage {@link Failure} if the home folder has no audit key. */
  public static TrustedKeys trusted(Home home) {
    TrustedKeys keys = known(home);
    if (keys.keys().isEmpty()) {
      throw Failure.usage(
          "There is no audit key in "
              + home
              + ". Give the file that `countersign audit key` wrote as --key, or use the auditor's home folder.");
    }
    return keys;
  }

  static Optional<SigningKey> current(Home home) {
    return read(home, PRIVATE, SigningKey::parse);
  }

  private static SigningKey replace(Home home, TrustedKeys earlier) {
    SigningKey key = SigningKey.generate();
    // The public half comes first: nothing may be signed by a key that readers do not know.
    home.saveSecret(PUBLIC, new Secret(earlier.with(List.of(key.publicKey())).pem()));
    home.saveSecret(PRIVATE, key.toSecret());
    return key;
  }

  private static TrustedKeys known(Home home) {
    List<VerifyingKey> signing = current(home).map(SigningKey::publicKey).stream().toList();
    return read(home, PUBLIC, secret -> TrustedKeys.parse(secret.reveal()))
        .orElseGet(() -> new TrustedKeys(List.of()))
        .with(signing);
  }

  private static <T> Optional<T> read(Home home, String name, Function<Secret, T> parser) {
    try {
      return home.secret(name).map(parser);
    } catch (IllegalArgumentException e) {
      throw Failure.usage(
          "The secret " + name + " is damaged: " + e.getMessage() + ". Restore it from a backup.");
    }
  }
}
