package dev.countersign.cli.operator;

import dev.countersign.admin.install.HomeFiles;
import dev.countersign.admin.install.Installer;
import dev.countersign.admin.policy.PolicyCheck;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Secret;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Login;
import dev.countersign.store.records.Policies;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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

  @Mixin private JsonOption json;

  private record Result(
      String database,
      String settings,
      long policyVersion,
      List<String> agents,
      List<String> notes) {}

  private record Script(String sql) {}

  @Override
  public Integer call() throws SQLException, IOException {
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
      Settings settings = settings();
      Map<Login, Secret> passwords = HomeFiles.ensureSecrets(home);
      Installer installer = new Installer(settings.installation(), settings.policy());
      if (printSql) {
        String script = installer.script(admin, passwords);
        json.print(terminal(), new Script(script), () -> terminal().out().print(script));
        return 0;
      }
      List<String> notes = new ArrayList<>(installer.run(admin, passwords, actor()));
      PolicyCheck check = PolicyCheck.of(admin, settings.policy());
      check
          .faults(admin)
          .forEach(
              fault ->
                  notes.add(
                      fault + " Correct countersign.yaml and run `countersign policy apply`."));
      notes.addAll(check.warnings());
      Result result =
          new Result(
              settings.database().toString(),
              home.settingsFile().toString(),
              Policies.current(admin).version(),
              List.copyOf(settings.policy().agents().keySet()),
              notes);
      json.print(terminal(), result, () -> describe(result));
      return 0;
    }
  }

  private void describe(Result result) {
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
