package dev.countersign.cli.operator;

import dev.countersign.admin.tenancy.TenantWalls;
import dev.countersign.cli.shell.CommandGroup;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.platform.settings.Settings;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "tenancy",
    description = "Prints or applies the row-level security that keeps tenants apart.",
    footer = "  countersign tenancy apply --database postgresql://admin@127.0.0.1:5432/shop",
    subcommands = {TenancyCommand.Print.class, TenancyCommand.Apply.class})
public final class TenancyCommand extends CommandGroup {

  /** What both commands work from. */
  abstract static class Planning extends OperatorCommand {
    @Option(
        names = "--prune",
        description = "Also take down the walls of tables that tenancy.tables no longer covers.")
    private boolean prune;

    @Mixin JsonOption json;

    final TenantWalls walls(Connection connection, Settings settings) throws SQLException {
      return new TenantWalls(connection, settings.policy().tenancy(), prune);
    }
  }

  @Command(
      name = "sql",
      description = "Prints the policies for the database as it is now, and changes nothing.",
      footer = "  countersign tenancy sql > walls.sql")
  static final class Print extends Planning {
    @Option(
        names = "--database",
        paramLabel = "URL",
        description = "Read the schema as this user. It is needed only before init.")
    private @Nullable String database;

    private record Script(String sql) {}

    @Override
    public Integer call() throws SQLException {
      Settings settings = settings();
      try (Connection connection =
          database == null ? connect(settings) : adminUrl(database, settings).connect()) {
        String script = walls(connection, settings).script();
        json.print(terminal(), new Script(script), () -> terminal().out().print(script));
        return 0;
      }
    }
  }

  @Command(
      name = "apply",
      description = {
        "Builds the walls of every listed table and partition, and records the tenancy settings.",
        "It locks one table at a time, briefly, and is safe to repeat."
      },
      footer = "  countersign tenancy apply --database postgresql://admin@127.0.0.1:5432/shop")
  static final class Apply extends Planning {
    @Option(
        names = "--database",
        required = true,
        paramLabel = "ADMIN_URL",
        description = "A user who owns the tables. The password is never stored.")
    private String database;

    @Override
    public Integer call() throws SQLException {
      Settings settings = settings();
      try (Connection admin = adminUrl(database, settings).connect();
          Connection operator = connect(settings)) {
        TenantWalls.Result result = walls(admin, settings).apply(operator, actor());
        json.print(terminal(), result, () -> describe(result));
        return result.failures().isEmpty() ? 0 : REFUSED;
      }
    }

    private void describe(TenantWalls.Result result) {
      result.walled().forEach(table -> terminal().line("Walled " + table));
      result.unwalled().forEach(table -> terminal().line("Took down the walls of " + table));
      result.notes().forEach(note -> terminal().note("Warning: " + note));
      result.failures().forEach(terminal()::note);
    }
  }
}
