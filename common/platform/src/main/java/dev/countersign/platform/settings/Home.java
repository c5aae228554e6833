package dev.countersign.platform.settings;

import dev.countersign.model.Failure;
import dev.countersign.model.Secret;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Login;
import dev.countersign.store.records.SecretCipher;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The folder with countersign.yaml, the secrets and the embedded servers' data.
 *
 * <p>A secret named {@code verifier.password} is read from COUNTERSIGN_VERIFIER_PASSWORD, else from
 * the file that COUNTERSIGN_VERIFIER_PASSWORD_FILE names, else from {@code secrets/} here. Each is
 * a file of its own, so that a service can be given only its own.
 */
public record Home(Path folder, Map<String, String> environment) {

  /** Encrypts agents' signing keys. The verifier needs it, and so does whoever makes tokens. */
  public static final String SIGNING_SECRET = "signing.secret";

  public Path settingsFile() {
    return folder.resolve("countersign.yaml");
  }

  public static String passwordName(Login login) {
    return login.code() + ".password";
  }

  /** The database's address with one of Countersign's own logins. */
  public DatabaseUrl url(Settings settings, Login login) {
    return settings
        .database()
        .as(settings.installation().login(login), requireSecret(passwordName(login)));
  }

  public SecretCipher signingKeyCipher() {
    return new SecretCipher(requireSecret(SIGNING_SECRET));
  }

  /** The secret, which is given a random value if it has none. */
  public Secret ensureSecret(String name) {
    if (secret(name).isEmpty()) {
      saveSecret(name, Secret.random());
    }
    return requireSecret(name);
  }

  public Secret requireSecret(String name) {
    return secret(name)
        .orElseThrow(
            () ->
                Failure.usage(
                    "The secret "
                        + name
                        + " is missing. Run `countersign init --database ADMIN_URL` with the home folder "
                        + folder
                        + ", or set "
                        + variable(name)
                        + " or "
                        + variable(name)
                        + "_FILE."));
  }

  public Optional<Secret> secret(String name) {
    String value = environment.getOrDefault(variable(name), "");
    if (!value.isEmpty()) {
      return Optional.of(new Secret(value));
    }
    String named = environment.getOrDefault(variable(name) + "_FILE", "");
    Path file = named.isEmpty() ? secretFile(name) : Path.of(named);
    if (named.isEmpty() && Files.notExists(file)) {
      return Optional.empty();
    }
    return Optional.of(TextFile.read(file).strip())
        .filter(text -> !text.isEmpty())
        .map(Secret::new);
  }

  /** Whether a variable gives the secret, so that saving another here would change nothing. */
  public boolean isFromEnvironment(String name) {
    return !environment.getOrDefault(variable(name), "").isEmpty()
        || !environment.getOrDefault(variable(name) + "_FILE", "").isEmpty();
  }

  /** Replaces the secret's file in one step, with mode 0600. On return it is on disk. */
  public void saveSecret(String name, Secret secret) {
    Path file = secretFile(name);
    try {
      Files.createDirectories(folder);
      Path secrets =
          Files.createDirectories(
              secretsFolder(),
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      Path draft =
          Files.createTempFile(
              secrets,
              name,
              ".new",
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      Files.writeString(draft, secret.reveal() + "\n");
      try (FileChannel written = FileChannel.open(draft, StandardOpenOption.WRITE)) {
        written.force(true);
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw unwritable(file, e);
    }
  }

  static Failure unwritable(Path file, IOException cause) {
    return Failure.usage(
        "Cannot write "
            + file
            + " ("
            + cause.getMessage()
            + "). Choose a home folder that this user may write to.");
  }

  public Path secretsFolder() {
    return folder.resolve("secrets");
  }

  private Path secretFile(String name) {
    return secretsFolder().resolve(name);
  }

  private static String variable(String name) {
    return "COUNTERSIGN_" + name.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
  }

  @Override
  public String toString() {
    return folder.toString();
  }
}
