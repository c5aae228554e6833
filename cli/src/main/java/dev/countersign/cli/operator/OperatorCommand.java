package dev.countersign.cli.operator;

import dev.countersign.admin.OperatorLogin;
import dev.countersign.cli.shell.BaseCommand;
import dev.countersign.model.Failure;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.settings.SettingsFile;
import dev.countersign.store.DatabaseUrl;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that works on a home folder. */
public abstract class OperatorCommand extends BaseCommand {
  @Option(
      names = "--home",
      paramLabel = "DIR",
      order = 91,
      description = "The home folder. Default: COUNTERSIGN_HOME, else ~/.countersign.")
  private @Nullable Path folder;

  protected final Home home() {
    Path chosen =
        folder != null
            ? folder
            : invocation()
                .variable("COUNTERSIGN_HOME")
                .map(Path::of)
                .orElseGet(
                    () ->
                        Path.of(
                            invocation().variable("HOME").orElse(System.getProperty("user.home")),
                            ".countersign"));
    if (Files.exists(chosen) && !Files.isDirectory(chosen)) {
      throw Failure.usage(
          "The home " + chosen + " is a file. Name the folder that holds countersign.yaml.");
    }
    return new Home(chosen.toAbsolutePath().normalize(), invocation().environment());
  }

  /** Whether the user chose the home folder. */
  protected final boolean isHomeNamed() {
    return folder != null || invocation().variable("COUNTERSIGN_HOME").isPresent();
  }

  /** The settings, without needing the secrets of any part but those named. */
  protected final Settings settings(SettingsFile.Part... needed) {
    return SettingsFile.load(home(), Set.of(needed));
  }

  /** Connects with the operator's login, to a database that has this version of Countersign. */
  protected final Connection connect(Settings settings) throws SQLException {
    return OperatorLogin.connect(home(), settings);
  }

  /** Reads --database, and refuses one that is not the database that this home folder serves. */
  protected final DatabaseUrl adminUrl(String text, Settings settings) {
    DatabaseUrl url = DatabaseUrl.parse(text);
    if (!url.database().equals(settings.database().database())) {
      throw Failure.usage(
          "--database names "
              + url
              + ", but "
              + home().settingsFile()
              + " is for "
              + settings.database()
              + ". Correct one of them, or give each database its own --home.");
    }
    if (!url.hosts().equals(settings.database().hosts())) {
      terminal()
          .note(
              "Warning: --database is at "
                  + url.hosts()
                  + ", and database.url in "
                  + home().settingsFile()
                  + " at "
                  + settings.database().hosts()
                  + ". They must be the same server.");
    }
    return url;
  }

  /** Whom the audit log names. It is what the shell says, and proves nothing. */
  protected final String actor() {
    return invocation()
        .variable("COUNTERSIGN_ACTOR")
        .or(() -> invocation().variable("SUDO_USER"))
        .orElse(System.getProperty("user.name"));
  }
}
