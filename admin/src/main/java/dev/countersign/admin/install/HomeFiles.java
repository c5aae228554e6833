package dev.countersign.admin.install;

import dev.countersign.admin.kafka.EmbeddedBroker;
import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.audit.chain.VerifyingKey;
import dev.countersign.model.Failure;
import dev.countersign.model.Secret;
import dev.countersign.platform.Resources;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Login;
import dev.countersign.store.records.SecretParameters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Fills a home folder with what it lacks, and leaves what it has. */
public final class HomeFiles {
  private HomeFiles() {}

  /** The home holds the embedded broker's copy of the audit log, so it is private. */
  public static void createFolder(Home home) throws IOException {
    if (Files.notExists(home.folder())) {
      Files.createDirectories(home.folder());
      Files.setPosixFilePermissions(home.folder(), PosixFilePermissions.fromString("rwx------"));
    }
  }

  /** Writes a commented countersign.yaml for the database, without the URL's user or password. */
  public static void writeSettings(Home home, DatabaseUrl database) throws IOException {
    createFolder(home);
    Files.writeString(
        home.settingsFile(),
        Resources.text(HomeFiles.class, "countersign.yaml")
            .replace("DATABASE_URL", database.as(null, null).toString()));
  }

  /** They are saved before the database learns of them, so that it never has one that is lost. */
  static Installer.Secrets ensureSecrets(Home home) {
    Map<Login, Secret> passwords = new EnumMap<>(Login.class);
    for (Login login : Login.values()) {
      passwords.put(login, home.ensureSecret(Home.passwordName(login)));
    }
    home.ensureSecret(Home.SIGNING_SECRET);
    home.ensureSecret(SecretParameters.KEY);
    return new Installer.Secrets(
        passwords, home.signingKeyCipher(), AuditKeys.ensure(home).publicKey().id());
  }

  /** The ids of the audit key and of those that it replaced. Empty without the private key. */
  public static List<String> auditKeyIds(Home home) {
    return home.secret(AuditKeys.PRIVATE).isEmpty()
        ? List.of()
        : AuditKeys.trusted(home).keys().stream().map(VerifyingKey::id).toList();
  }

  /**
   * Moves the secrets and the embedded broker's data into a new folder of the home, if there are
   * any, and returns it. They may be the only copy, so they are not deleted.
   */
  static Optional<Path> setAside(Home home, KafkaSettings kafka) throws IOException {
    if (home.isFromEnvironment(AuditKeys.PRIVATE) || home.isFromEnvironment(AuditKeys.PUBLIC)) {
      throw Failure.usage(
          "A clone needs a new audit key, but the environment gives one. Unset its variables.");
    }
    Path log = EmbeddedBroker.folder(home);
    if (Files.exists(log) && EmbeddedBroker.isRunning(kafka)) {
      throw Failure.refused(
          "This home folder's broker is running. Stop `countersign serve` first.");
    }
    List<Path> earlier = Stream.of(home.secretsFolder(), log).filter(Files::exists).toList();
    if (earlier.isEmpty()) {
      return Optional.empty();
    }
    Path folder = Files.createTempDirectory(home.folder(), "before-clone-");
    for (Path path : earlier) {
      Files.move(path, folder.resolve(path.getFileName()));
    }
    return Optional.of(folder);
  }
}
