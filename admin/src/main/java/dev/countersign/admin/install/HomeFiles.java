package dev.countersign.admin.install;

import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.model.Secret;
import dev.countersign.platform.Resources;
import dev.countersign.platform.settings.Home;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Login;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Supplier;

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

  /**
   * Every login's password. They are saved first, so that the database never has one that is lost.
   */
  public static Map<Login, Secret> ensureSecrets(Home home) {
    Map<Login, Secret> passwords = new EnumMap<>(Login.class);
    for (Login login : Login.values()) {
      passwords.put(login, ensure(home, Home.passwordName(login), Secret::random));
    }
    AuditKeys.ensure(home);
    return passwords;
  }

  public static Secret ensure(Home home, String name, Supplier<Secret> maker) {
    return home.secret(name)
        .orElseGet(
            () -> {
              Secret made = maker.get();
              home.saveSecret(name, made);
              return made;
            });
  }
}
