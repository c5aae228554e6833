package dev.countersign.cli.audit;

import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.auditor.stream.LogMigration;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.settings.SettingsFile;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "migrate",
    description = {
      "Moves the log's earlier records to the erasable form, with the same hashes and signatures, and"
          + " drops those that were erased or have expired.",
      "The auditor pauses meanwhile. If it is cut short, run it again."
    },
    footer = "  countersign audit migrate")
final class MigrateCommand extends LogCommand {
  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException, SQLException {
    TrustedKeys keys = keys();
    Settings settings = settings(SettingsFile.Part.KAFKA);
    LogMigration.Result result;
    try (Connection connection = connect(settings);
        ProgressLine progress = new ProgressLine(terminal(), "Copying the log")) {
      result = new LogMigration(topic(progress), keys).run(connection, settings.privacy(), actor());
    }
    json.print(terminal(), result, () -> describe(result));
    return 0;
  }

  private void describe(LogMigration.Result result) {
    if (result.moved() == 0) {
      terminal().line("Every record of the log is in the erasable form already.");
      return;
    }
    terminal()
        .line(
            "Moved %s. The log has the same %s, and earlier checkpoints still hold."
                .formatted(count(result.moved(), "record"), count(result.events(), "event")));
    if (result.strays() > 0) {
      terminal().line("Dropped " + count(result.strays(), "stray record") + ".");
    }
  }
}
