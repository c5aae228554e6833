package dev.countersign.cli.operator;

import dev.countersign.admin.install.Sync;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.DatabaseUrl;
import java.nio.file.Files;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "sync",
    description = {
      "After a migration: watches new tables, and lists names in the policy that no longer exist.",
      "It locks one table at a time, for a moment. The exit status is 1 if anything is left to mend."
    },
    footer = "  countersign sync --database postgresql://owner@127.0.0.1:5432/shop")
public final class SyncCommand extends OperatorCommand {
  @Option(
      names = "--database",
      required = true,
      paramLabel = "URL",
      description = "The tables' owner. It needs no other right.")
  private String database;

  @Option(names = "--check", description = "Change nothing; only report.")
  private boolean check;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws SQLException {
    Settings settings = Files.exists(home().settingsFile()) ? settings() : null;
    DatabaseUrl url = settings == null ? DatabaseUrl.parse(database) : adminUrl(database, settings);
    Sync.Result result = new Sync(home(), settings, check, actor()).run(url);
    json.print(terminal(), result, () -> describe(result));
    return result.leavesNothingToMend() ? 0 : REFUSED;
  }

  private void describe(Sync.Result result) {
    result.watched().forEach(table -> terminal().line("Now watching " + table + "."));
    result
        .unwatched()
        .forEach(
            table -> terminal().line(table + " is not watched, so agents cannot write to it."));
    result.stale().forEach(terminal()::line);
    if (result.unwatched().isEmpty()) {
      terminal().line("Every table is watched.");
    } else if (check) {
      terminal().line("Run this without --check to watch them.");
    }
    if (!result.stale().isEmpty()) {
      terminal()
          .line(
              "Until countersign.yaml is corrected and `countersign policy apply` has run, proposals end as policy_stale.");
    }
    result
        .tenancy()
        .forEach(
            gap ->
                terminal()
                    .lines(
                        (gap.warning() ? "Warning: " : "") + gap.problem() + "\n  " + gap.mend()));
    result.notes().forEach(terminal()::note);
  }
}
