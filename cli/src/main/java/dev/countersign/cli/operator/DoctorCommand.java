package dev.countersign.cli.operator;

import dev.countersign.admin.Finding;
import dev.countersign.admin.doctor.InstallationChecks;
import dev.countersign.admin.doctor.PoolerCheck;
import dev.countersign.admin.doctor.SchemaChecks;
import dev.countersign.admin.doctor.ServerChecks;
import dev.countersign.admin.doctor.TopicChecks;
import dev.countersign.admin.install.ServerSurvey;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.text.Nouns;
import dev.countersign.platform.settings.AdmissionSettings;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.settings.SettingsFile.Part;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description = {
      "Finds faults in the set-up, before or after init, and says how to mend each.",
      "It changes nothing. A fault gives exit status 1; a warning does not."
    },
    footer = {
      "  countersign doctor --database postgresql://admin@127.0.0.1:5432/shop",
      "  countersign doctor --json"
    })
public final class DoctorCommand extends OperatorCommand {
  @Option(
      names = "--database",
      paramLabel = "ADMIN_URL",
      description =
          "The user who runs init, whose rights are then checked too. It is needed before init.")
  private @Nullable String database;

  @Mixin private JsonOption json;

  private record Report(boolean ok, boolean installed, List<Finding> findings) {}

  @Override
  public Integer call() throws SQLException, InterruptedException {
    Settings settings =
        database != null && Files.notExists(home().settingsFile()) ? null : settings(Part.KAFKA);
    DatabaseUrl url = url(settings);
    List<Finding> findings = new ArrayList<>(PoolerCheck.run(url));
    if (findings.isEmpty()
        && settings != null
        && !settings.database().hosts().equals(url.hosts())) {
      findings.addAll(PoolerCheck.run(settings.database().as(url.user(), url.password())));
    }
    boolean installed = false;
    // Behind a transaction pooler, the other checks would leave settings in other clients'
    // sessions.
    if (isSound(findings)) {
      try (Connection connection = url.connect()) {
        installed = examine(connection, settings, findings);
      }
    }
    if (settings != null) {
      findings.addAll(TopicChecks.run(settings.kafka()));
    }
    findings.sort(Comparator.comparing(Finding::severity));
    Report report = new Report(isSound(findings), installed, findings);
    json.print(terminal(), report, () -> describe(report));
    return report.ok() ? 0 : REFUSED;
  }

  private DatabaseUrl url(@Nullable Settings settings) {
    if (database != null) {
      return settings == null ? DatabaseUrl.parse(database) : adminUrl(database, settings);
    }
    if (settings == null || home().secret(Home.passwordName(Login.OPERATOR)).isEmpty()) {
      throw Failure.usage(
          "This home folder has no operator's login. Run `countersign doctor --database ADMIN_URL`.");
    }
    return home().url(settings, Login.OPERATOR);
  }

  /** Returns whether Countersign is installed. */
  private boolean examine(
      Connection connection, @Nullable Settings settings, List<Finding> findings)
      throws SQLException {
    Jdbc.script(connection, "SET search_path = pg_catalog; SET statement_timeout = '30s'");
    Installation installation = Installation.of(connection.getCatalog());
    List<String> roles =
        settings == null
            ? List.of()
            : settings.policy().agents().values().stream()
                .map(AgentPolicy::role)
                .distinct()
                .toList();
    ServerSurvey survey = ServerSurvey.of(connection, installation, roles);
    findings.addAll(survey.serverFaults());
    findings.addAll(survey.agentRoleFaults(roles));
    if (database != null) {
      findings.addAll(survey.adminFaults(installation, roles));
    }
    findings.addAll(
        new ServerChecks(connection, installation, survey)
            .run(settings == null ? AdmissionSettings.DEFAULTS : settings.admission()));
    boolean installed = survey.installedOwner() != null;
    findings.addAll(
        new SchemaChecks(connection, installed).run(settings == null ? null : settings.policy()));
    if (installed) {
      findings.addAll(new InstallationChecks(connection, installation).run(home(), settings));
    }
    return installed;
  }

  private static boolean isSound(List<Finding> findings) {
    return findings.stream().noneMatch(finding -> finding.severity() == Finding.Severity.FAULT);
  }

  private void describe(Report report) {
    for (Finding finding : report.findings()) {
      terminal()
          .line(finding.severity().code() + " (" + finding.check() + "): " + finding.problem());
      terminal().line("  " + finding.advice() + (finding.statement() == null ? "." : ":"));
      if (finding.statement() != null) {
        terminal().line("    " + finding.statement());
      }
      terminal().line("");
    }
    long faults =
        report.findings().stream()
            .filter(finding -> finding.severity() == Finding.Severity.FAULT)
            .count();
    terminal()
        .line(
            "Found "
                + Nouns.count(faults, "fault")
                + " and "
                + Nouns.count(report.findings().size() - faults, "warning")
                + "."
                + (report.ok() && !report.installed()
                    ? " Next: `countersign init --database ADMIN_URL`."
                    : ""));
  }
}
