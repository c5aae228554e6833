package dev.countersign.cli.operator;

import dev.countersign.admin.Finding;
import dev.countersign.admin.OperatorLogin;
import dev.countersign.admin.doctor.Doctor;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import dev.countersign.model.text.Nouns;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.settings.SettingsFile.Part;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Login;
import java.nio.file.Files;
import java.sql.SQLException;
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

  @Override
  public Integer call() throws SQLException, InterruptedException {
    Settings settings =
        database != null && Files.notExists(home().settingsFile()) ? null : settings(Part.KAFKA);
    Doctor.Report report = new Doctor(home(), settings).examine(url(settings), database != null);
    json.print(terminal(), report, () -> describe(report));
    return report.ok() ? 0 : REFUSED;
  }

  private DatabaseUrl url(@Nullable Settings settings) {
    if (database != null) {
      return settings == null ? DatabaseUrl.parse(database) : adminUrl(database, settings);
    }
    if (settings == null || !OperatorLogin.isIn(home())) {
      throw Failure.usage(
          "This home folder has no operator's login. Run `countersign doctor --database ADMIN_URL`.");
    }
    return home().url(settings, Login.OPERATOR);
  }

  private void describe(Doctor.Report report) {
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
