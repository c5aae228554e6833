package dev.countersign.cli.audit;

import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.erasure.Pruner;
import dev.countersign.audit.log.Ranges;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.settings.SettingsFile;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "prune",
    description =
        "Removes the records that are older than privacy.retention now, as the auditor does on a"
            + " schedule. The log gets a signed notice.",
    footer = "  countersign audit prune --dry-run")
final class PruneCommand extends LogCommand {
  @Option(names = "--dry-run", description = "Only count them.")
  private boolean dryRun;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException, SQLException {
    Settings settings = settings(SettingsFile.Part.KAFKA);
    Duration retention = settings.privacy().retention();
    if (retention == null) {
      Pruner.Result nothing = new Pruner.Result(0, 0, new Ranges());
      json.print(
          terminal(),
          nothing,
          () -> terminal().line("Nothing expires, since privacy.retention is not set."));
      return 0;
    }
    TrustedKeys keys = keys();
    Pruner.Result result;
    try (Connection connection = connect(settings);
        ProgressLine progress = new ProgressLine(terminal(), "Reading the log")) {
      result = new Pruner(connection, topic(progress), keys).prune(retention, actor(), dryRun);
    }
    json.print(terminal(), result, () -> describe(result));
    return 0;
  }

  private void describe(Pruner.Result result) {
    terminal()
        .line(
            (dryRun ? "Would remove " : "Removed ")
                + count(result.records(), "expired record")
                + ".");
    describeInline(result.inline());
  }
}
