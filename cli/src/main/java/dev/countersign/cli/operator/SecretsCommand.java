package dev.countersign.cli.operator;

import dev.countersign.admin.install.SecretRotation;
import dev.countersign.cli.shell.CommandGroup;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.platform.settings.Settings;
import java.sql.Connection;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "secrets",
    description = "Replaces the services' passwords and the audit key.",
    footer = "  countersign secrets rotate --database postgresql://admin@127.0.0.1:5432/shop",
    subcommands = SecretsCommand.Rotate.class)
public final class SecretsCommand extends CommandGroup {
  @Command(
      name = "rotate",
      description = {
        "Makes new service passwords and a new audit key. The old key's signatures still verify, but only on the events before now.",
        "Restart the services afterwards. If it is cut short, run it again."
      },
      footer = "  countersign secrets rotate --database postgresql://admin@127.0.0.1:5432/shop")
  static final class Rotate extends OperatorCommand {
    @Option(
        names = "--database",
        required = true,
        paramLabel = "ADMIN_URL",
        description = "The user who ran init, or a superuser.")
    private String database;

    @Mixin private JsonOption json;

    @Override
    public Integer call() throws SQLException {
      Settings settings = settings();
      try (Connection admin = adminUrl(database, settings).connect()) {
        SecretRotation.Result result = new SecretRotation(home(), settings).run(admin, actor());
        json.print(terminal(), result, () -> describe(result));
        return result.kept().isEmpty() ? 0 : REFUSED;
      }
    }

    private void describe(SecretRotation.Result result) {
      if (!result.rotated().isEmpty()) {
        terminal().line("Replaced " + String.join(", ", result.rotated()) + ".");
        terminal()
            .line(
                "Restart each service with its new secret: its old password opens no new connection.");
      }
      if (result.auditKey() != null) {
        terminal()
            .line(
                "The audit key is now "
                    + result.auditKey()
                    + ". Give its readers the output of `countersign audit key`.");
      }
      result.kept().forEach(note -> terminal().note("Not replaced: " + note));
    }
  }
}
