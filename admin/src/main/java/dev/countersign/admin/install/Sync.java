package dev.countersign.admin.install;

import dev.countersign.admin.OperatorLogin;
import dev.countersign.admin.policy.PolicyCheck;
import dev.countersign.admin.tenancy.TenancyChecks;
import dev.countersign.model.Failure;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.policy.Policy;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.sandbox.CaptureTriggers;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.AdminEvents;
import dev.countersign.store.records.Policies;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What follows a migration: it watches new tables, and holds the policy against the schema. */
public final class Sync {
  /**
   * What was done, and what is left.
   *
   * @param watched the tables that this run began to watch
   * @param stale a sentence for each name in the policy that no longer exists
   */
  public record Result(
      List<QualifiedName> watched,
      List<QualifiedName> unwatched,
      List<String> stale,
      List<TenancyChecks.Finding> tenancy,
      List<String> notes) {
    public boolean leavesNothingToMend() {
      return unwatched.isEmpty()
          && stale.isEmpty()
          && tenancy.stream().allMatch(TenancyChecks.Finding::warning);
    }
  }

  private record Event(List<QualifiedName> watched) {}

  private final Home home;
  private final @Nullable Settings settings;
  private final boolean onlyCheck;
  private final String actor;

  /** {@code settings} is null if the home folder has none, as in a migration's own job. */
  public Sync(Home home, @Nullable Settings settings, boolean onlyCheck, String actor) {
    this.home = home;
    this.settings = settings;
    this.onlyCheck = onlyCheck;
    this.actor = actor;
  }

  /** The URL's user must own the tables. */
  public Result run(DatabaseUrl url) throws SQLException {
    try (Connection owner = url.connect()) {
      Jdbc.script(owner, "SET search_path = pg_catalog");
      boolean administers =
          Jdbc.first(
                  owner,
                  "SELECT pg_has_role(nspowner, 'USAGE') FROM pg_namespace WHERE nspname = 'countersign_sandbox'",
                  row -> row.getBoolean(1))
              .orElseThrow(
                  () ->
                      Failure.usage(
                          "Countersign is not installed in "
                              + url
                              + ". Run `countersign init --database ADMIN_URL`."));
      if (settings != null && OperatorLogin.isIn(home)) {
        try (Connection operator = OperatorLogin.connect(home, settings)) {
          return run(owner, operator);
        }
      }
      return run(owner, administers ? owner : null);
    }
  }

  /** {@code records} may read the policy and write an event. A mere owner of tables may not. */
  private Result run(Connection owner, @Nullable Connection records) throws SQLException {
    List<String> notes = new ArrayList<>();
    List<QualifiedName> watched = List.of();
    if (!onlyCheck) {
      CaptureTriggers.Result result = CaptureTriggers.watchAll(owner);
      watched = result.watched();
      notes.addAll(result.notes());
      if (records != null) {
        AdminEvents.record(records, "sync", actor, new Event(watched));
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
    return new Result(
        watched,
        CaptureTriggers.gaps(owner).stream().map(CaptureTriggers.Gap::table).toList(),
        policy == null ? List.of() : PolicyCheck.staleNames(owner, policy),
        policy == null ? List.of() : TenancyChecks.findings(owner, policy),
        notes);
  }
}
