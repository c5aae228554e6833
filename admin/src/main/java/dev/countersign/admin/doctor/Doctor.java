package dev.countersign.admin.doctor;

import dev.countersign.admin.Finding;
import dev.countersign.admin.install.RoleSetup;
import dev.countersign.admin.install.ServerSurvey;
import dev.countersign.admin.install.TimeZoneCheck;
import dev.countersign.platform.settings.AdmissionSettings;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs every check of the set-up, before or after init. It changes nothing. */
public final class Doctor {
  /** {@code ok} is whether no finding is a fault. Faults come first. */
  public record Report(boolean ok, boolean installed, List<Finding> findings) {}

  private final Home home;
  private final @Nullable Settings settings;
  private final List<Finding> found = new ArrayList<>();

  /** {@code settings} is null if the home folder has none yet. */
  public Doctor(Home home, @Nullable Settings settings) {
    this.home = home;
    this.settings = settings;
  }

  /** {@code asAdministrator} is whether the URL's user is the one who must be able to run init. */
  public Report examine(DatabaseUrl url, boolean asAdministrator)
      throws SQLException, InterruptedException {
    found.addAll(PoolerCheck.run(url));
    if (found.isEmpty() && settings != null && !settings.database().hosts().equals(url.hosts())) {
      found.addAll(PoolerCheck.run(settings.database().as(url.user(), url.password())));
    }
    boolean installed = false;
    // Behind a transaction pooler, the other checks would leave settings in other clients'
    // sessions.
    if (isSound()) {
      try (Connection connection = url.connect()) {
        installed = examineDatabase(connection, asAdministrator);
      }
    }
    if (settings != null) {
      found.addAll(TopicChecks.run(settings.kafka()));
    }
    found.sort(Comparator.comparing(Finding::severity));
    return new Report(isSound(), installed, List.copyOf(found));
  }

  /** Returns whether Countersign is installed. */
  private boolean examineDatabase(Connection connection, boolean asAdministrator)
      throws SQLException {
    Jdbc.script(connection, "SET statement_timeout = '30s'");
    Installation installation = Installation.of(connection.getCatalog());
    ServerSurvey survey =
        ServerSurvey.of(
            connection,
            installation,
            settings == null ? List.of() : settings.policy().agents().values());
    found.addAll(survey.serverFaults());
    found.addAll(survey.agentRoleFaults());
    found.addAll(survey.publicationWarnings());
    if (asAdministrator) {
      found.addAll(new RoleSetup(survey).missingRights(connection));
      if (settings != null) {
        TimeZoneCheck.obstacle(connection, settings.policy())
            .map(question -> question.replaceFirst("\\.$", ""))
            .ifPresent(
                question ->
                    found.add(
                        Finding.fault("time_zone", "The time zone is not known.")
                            .advise(question)));
      }
    }
    found.addAll(
        new ServerChecks(connection, installation, survey)
            .run(settings == null ? AdmissionSettings.DEFAULTS : settings.admission()));
    boolean installed = survey.installedOwner() != null;
    found.addAll(
        new SchemaChecks(connection, installed).run(settings == null ? null : settings.policy()));
    if (installed) {
      found.addAll(new InstallationChecks(connection, survey).run(home, settings));
    }
    return installed;
  }

  private boolean isSound() {
    return found.stream().noneMatch(finding -> finding.severity() == Finding.Severity.FAULT);
  }
}
