package dev.countersign.cli.operator;

import dev.countersign.admin.tenancy.TenancyPlan;
import dev.countersign.cli.shell.CommandGroup;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.AdminEvents;
import dev.countersign.store.records.Policies;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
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

    final TenancyPlan plan(Connection connection, Tenancy tenancy) throws SQLException {
      TenancyPlan plan = TenancyPlan.of(connection, tenancy, prune);
      if (plan.steps().isEmpty() && plan.notes().isEmpty() && !prune) {
        throw Failure.usage(
            home().settingsFile()
                + " lists no table to wall. Add one under tenancy.tables, such as"
                + " `public.note: {tenant_column: tenant_id}`.");
      }
      return plan;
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
        String script =
            "-- Tenant walls, written for this database's present tables and policies. Run it after\n"
                + "-- `countersign init`, as the tables' owner, and then run `countersign policy apply`.\n"
                + plan(connection, settings.policy().tenancy()).script();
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

    private record Result(
        List<QualifiedName> walled,
        List<QualifiedName> unwalled,
        List<String> failures,
        List<String> notes) {}

    @Override
    public Integer call() throws SQLException {
      Settings settings = settings();
      Tenancy tenancy = settings.policy().tenancy();
      try (Connection admin = adminUrl(database, settings).connect();
          Connection operator = connect(settings)) {
        Jdbc.script(admin, "SET search_path = pg_catalog");
        TenancyPlan plan = plan(admin, tenancy);
        TenancyPlan.Result done = plan.apply(admin);
        AdminEvents.record(operator, "tenancy_apply", actor(), done);
        record(operator, tenancy);
        Result result = new Result(done.walled(), done.unwalled(), done.failures(), plan.notes());
        json.print(terminal(), result, () -> describe(result));
        return done.failures().isEmpty() ? 0 : REFUSED;
      }
    }

    /** The effect check must follow the walls. The file's other changes wait for policy apply. */
    private void record(Connection operator, Tenancy tenancy) throws SQLException {
      Policy live = Policies.current(operator).policy();
      if (!live.tenancy().equals(tenancy)) {
        Policies.record(
            operator,
            new Policy(
                live.agents(),
                tenancy,
                live.timeZone(),
                live.unboundColumns(),
                live.outsideTriggers()),
            actor());
      }
    }

    private void describe(Result result) {
      result.walled().forEach(table -> terminal().line("Walled " + table));
      result.unwalled().forEach(table -> terminal().line("Took down the walls of " + table));
      result.notes().forEach(note -> terminal().note("Warning: " + note));
      result.failures().forEach(terminal()::note);
    }
  }
}
