package dev.countersign.cli.operator;

import dev.countersign.admin.policy.PolicyCheck;
import dev.countersign.admin.tenancy.TenancyAudit;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.policy.Policy;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.sandbox.CaptureTriggers;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.store.records.AdminEvents;
import dev.countersign.store.records.Policies;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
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

  private final List<String> notes = new ArrayList<>();

  private record Result(
      List<QualifiedName> watched,
      List<QualifiedName> unwatched,
      List<String> stale,
      List<TenancyAudit.Finding> tenancy,
      List<String> notes) {}

  private record Event(List<QualifiedName> watched) {}

  @Override
  public Integer call() throws SQLException {
    Settings settings = Files.exists(home().settingsFile()) ? settings() : null;
    DatabaseUrl url = settings == null ? DatabaseUrl.parse(database) : adminUrl(database, settings);
    boolean isOperator =
        settings != null && home().secret(Home.passwordName(Login.OPERATOR)).isPresent();
    try (Connection owner = url.connect()) {
      Jdbc.script(owner, "SET search_path = pg_catalog");
      if (!holds(owner, "SELECT to_regnamespace('countersign_sandbox') IS NOT NULL")) {
        throw Failure.usage(
            "Countersign is not installed in "
                + url
                + ". Run `countersign init --database ADMIN_URL`.");
      }
      if (settings != null && isOperator) {
        try (Connection operator = connect(settings)) {
          return sync(owner, operator, settings);
        }
      }
      boolean administers =
          holds(
              owner,
              "SELECT pg_has_role(nspowner, 'USAGE') FROM pg_namespace WHERE nspname = 'countersign'");
      return sync(owner, administers ? owner : null, settings);
    }
  }

  /** {@code records} may read the policy and write an event. A mere owner of tables may not. */
  private int sync(Connection owner, @Nullable Connection records, @Nullable Settings settings)
      throws SQLException {
    List<QualifiedName> watched = List.of();
    if (!check) {
      CaptureTriggers.Result result = CaptureTriggers.watchAll(owner);
      watched = result.watched();
      notes.addAll(result.notes());
      if (records != null) {
        AdminEvents.record(records, "sync", actor(), new Event(watched));
      } else {
        notes.add(
            "This run is not in the audit log, because the home folder has no operator's password.");
      }
    }
    Policy policy =
        records != null
            ? Policies.current(records).policy()
            : settings != null ? settings.policy() : null;
    if (policy == null) {
      notes.add(
          "The policy's names were not checked. To check them, give --home a folder with countersign.yaml.");
    }
    Result result =
        new Result(
            watched,
            CaptureTriggers.gaps(owner).stream().map(CaptureTriggers.Gap::table).toList(),
            policy == null ? List.of() : PolicyCheck.staleNames(owner, policy),
            policy == null ? List.of() : TenancyAudit.findings(owner, policy),
            notes);
    json.print(terminal(), result, () -> describe(result));
    boolean walled = result.tenancy().stream().allMatch(TenancyAudit.Finding::warning);
    return result.unwatched().isEmpty() && result.stale().isEmpty() && walled ? 0 : REFUSED;
  }

  private void describe(Result result) {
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

  private static boolean holds(Connection connection, String question) throws SQLException {
    return Jdbc.first(connection, question, row -> row.getBoolean(1)).orElse(false);
  }
}
