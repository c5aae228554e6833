package dev.countersign.cli.operator;

import dev.countersign.admin.install.HomeFiles;
import dev.countersign.admin.install.Init;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import dev.countersign.platform.settings.Home;
import dev.countersign.store.DatabaseUrl;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "init",
    description = {
      "Installs or upgrades Countersign in a database and records the policy.",
      "Writes a commented countersign.yaml if there is none. It is safe to repeat."
    },
    footer = "  countersign init --database postgresql://admin@127.0.0.1:5432/shop")
public final class InitCommand extends OperatorCommand {
  @Option(
      names = "--database",
      required = true,
      paramLabel = "ADMIN_URL",
      description =
          "A user who owns the tables and may create roles. The password, which may also be in PGPASSWORD or ~/.pgpass, is never stored.")
  private String database;

  @Option(
      names = "--print-sql",
      description = "Print the SQL for someone else to run, and change nothing in the database.")
  private boolean printSql;

  @Option(
      names = "--accept-publication",
      paramLabel = "NAME",
      description =
          "Install although this FOR ALL TABLES publication will publish Countersign's tables too.")
  private Set<String> acceptedPublications = new HashSet<>();

  @Option(
      names = "--restore",
      description =
          "Carry on an installation whose audit key this home folder lacks, with its tokens and proposals.")
  private boolean restore;

  @Option(
      names = "--clone",
      description =
          "Make a copied database a new installation: new secrets and log, no old tokens, no open proposals.")
  private boolean clone;

  @Mixin private JsonOption json;

  private record Script(String sql) {}

  @Override
  public Integer call() throws SQLException, IOException {
    Init.Mode mode = mode();
    Home home = home();
    DatabaseUrl url =
        Files.exists(home.settingsFile())
            ? adminUrl(database, settings())
            : DatabaseUrl.parse(database);
    try (Connection admin = url.connect()) {
      if (Files.notExists(home.settingsFile())) {
        HomeFiles.writeSettings(home, url);
        terminal().note("Wrote " + home.settingsFile());
      }
      Init init = new Init(home, settings(), admin, mode, acceptedPublications);
      if (printSql) {
        String script = init.script();
        json.print(terminal(), new Script(script), () -> terminal().out().print(script));
      } else {
        Init.Result result = init.install(actor());
        json.print(terminal(), result, () -> describe(result));
      }
      return 0;
    }
  }

  private Init.Mode mode() {
    if (restore && clone) {
      throw Failure.usage("Give only one of --restore and --clone.");
    }
    if (restore) {
      return Init.Mode.RESTORE;
    }
    return clone ? Init.Mode.CLONE : Init.Mode.OWN;
  }

  private void describe(Init.Result result) {
    terminal()
        .line(
            "Countersign is installed in "
                + result.database()
                + ", with policy version "
                + result.policyVersion()
                + ".");
    result.notes().forEach(note -> terminal().note("Warning: " + note));
    terminal()
        .line(
            result.agents().isEmpty()
                ? "Next: add an agent to " + result.settings() + " and run this command again."
                : "Next: `countersign token create --agent "
                    + result.agents().get(0)
                    + "`, `countersign token create --reviewer NAME`, then `countersign serve`.");
  }
}
