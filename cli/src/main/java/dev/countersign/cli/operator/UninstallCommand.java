package dev.countersign.cli.operator;

import dev.countersign.admin.install.Uninstaller;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.text.Nouns;
import dev.countersign.platform.settings.Home;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Installation;
import dev.countersign.store.Login;
import java.sql.Connection;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "uninstall",
    description = {
      "Removes Countersign's triggers, logins and replication slot, and keeps the records.",
      "Stop the services first. It is safe to repeat, and init installs again. The home folder and the topics stay."
    },
    footer = "  countersign uninstall --database postgresql://admin@127.0.0.1:5432/shop")
public final class UninstallCommand extends OperatorCommand {
  @Option(
      names = "--database",
      required = true,
      paramLabel = "ADMIN_URL",
      description = "The user who ran init, or a superuser.")
  private String database;

  @Option(names = "--purge", description = "Also drop the records, tokens and policy, for good.")
  private boolean purge;

  @Mixin private JsonOption json;

  /** It needs no settings, so that a database can be cleaned after its home folder is lost. */
  @Override
  public Integer call() throws SQLException {
    DatabaseUrl url = DatabaseUrl.parse(database);
    Installation installation = Installation.of(url.database());
    DatabaseUrl auditor =
        url.as(
            installation.login(Login.AUDITOR),
            home().secret(Home.passwordName(Login.AUDITOR)).orElse(null));
    try (Connection admin = url.connect()) {
      Uninstaller.Result result = new Uninstaller(admin, installation, auditor).run(purge, actor());
      json.print(terminal(), result, () -> describe(result, url));
      return result.left().isEmpty() ? 0 : REFUSED;
    }
  }

  private void describe(Uninstaller.Result result, DatabaseUrl url) {
    terminal()
        .line(
            "Removed "
                + Nouns.count(result.triggers(), "trigger")
                + ", "
                + Nouns.count(result.logins(), "login")
                + " and "
                + Nouns.count(result.slots(), "replication slot")
                + " from "
                + url
                + ".");
    terminal()
        .line(
            result.recordsKept()
                ? "The records stay in the schema countersign; --purge drops them."
                : "No records remain.");
    result.left().forEach(left -> terminal().note("Left: " + left));
  }
}
