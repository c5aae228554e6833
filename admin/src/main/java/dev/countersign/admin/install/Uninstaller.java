package dev.countersign.admin.install;

import dev.countersign.admin.tenancy.TenancyPlan;
import dev.countersign.model.Failure;
import dev.countersign.model.Sql;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.store.records.AdminEvents;
import dev.countersign.store.records.Control;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Takes Countersign out of a database. Each step stands alone and is skipped once done, so it can
 * be run again after any of them fails. It never drops an object of the user's.
 */
public final class Uninstaller {
  private static final String SCHEMAS = "countersign, countersign_state, countersign_sandbox";
  private static final int QUIET_ATTEMPTS = 12;

  private static final String TRIGGERS =
      """
      SELECT format('DROP TRIGGER %I ON %s', t.tgname, t.tgrelid::regclass)
      FROM pg_trigger t WHERE t.tgfoid = to_regproc('countersign.capture') AND t.tgparentid = 0 ORDER BY 1
      """;

  /** What DROP SCHEMA CASCADE would take with it from outside, such as a view of the records. */
  private static final String DEPENDENTS =
      """
      SELECT DISTINCT o.type || ' ' || o.identity
      FROM pg_depend d, pg_identify_object(d.refclassid, d.refobjid, 0) r, pg_identify_object(d.classid, d.objid, d.objsubid) o
      WHERE d.deptype = 'n' AND d.refobjid >= 16384 AND r.schema IN ('countersign', 'countersign_state', 'countersign_sandbox')
        AND o.identity !~ '(^| )countersign(_state|_sandbox)?\\.'
        AND NOT EXISTS (SELECT FROM pg_trigger t WHERE d.classid = t.tableoid AND d.objid = t.oid AND t.tgfoid = to_regproc('countersign.capture'))
        AND NOT EXISTS (SELECT FROM pg_policy p WHERE d.classid = p.tableoid AND d.objid = p.oid AND p.polname ~ '^countersign_wall')
      UNION
      SELECT 'function ' || oid::regprocedure::text || ', which calls countersign.dry_run()'
      FROM pg_proc WHERE prosrc ~* 'countersign"?[.]"?dry_run' AND pronamespace::regnamespace::text !~ '^countersign(_state|_sandbox)?$'
      ORDER BY 1
      """;

  /** Walls built for {@code scope: everyone} read settings; the others only ask the sandbox. */
  private static final String WALLS_OF_THE_APPLICATION =
      """
      SELECT DISTINCT polrelid::regclass::text FROM pg_policy
      WHERE polname ~ '^countersign_wall' AND pg_get_expr(polqual, polrelid) ~ 'current_setting\\(' ORDER BY 1
      """;

  /** What was removed. {@code left} has a sentence for each thing that could not be. */
  public record Result(
      int triggers, int logins, int slots, boolean recordsKept, List<String> left) {}

  private record Event(boolean purge) {}

  private final Connection admin;
  private final Installation installation;
  private final DatabaseUrl auditor;
  private final List<String> logins;
  private final List<String> left = new ArrayList<>();

  /** The auditor's login drops the slot where the administrator has no right to replicate. */
  public Uninstaller(Connection admin, Installation installation, DatabaseUrl auditor) {
    this.admin = admin;
    this.installation = installation;
    this.auditor = auditor;
    this.logins = Arrays.stream(Login.values()).map(installation::login).toList();
  }

  public Result run(boolean purge, String actor) throws SQLException {
    Jdbc.script(admin, "SET search_path = pg_catalog; SET lock_timeout = '1s'");
    Optional<String> owner =
        texts(
                "SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'countersign_state'")
            .stream()
            .findFirst();
    if (owner.isPresent()) {
      checkMayStart(owner.get(), purge);
      AdminEvents.record(admin, "uninstall", actor, new Event(purge));
    }
    int slots = dropSlot();
    int removedLogins = 0;
    // While the slot stays, so does the one login that may be able to drop it.
    boolean keepAuditor = !left.isEmpty();
    for (String login :
        texts("SELECT rolname FROM pg_roles WHERE rolname = ANY (?) ORDER BY 1", logins)) {
      if (!(keepAuditor && login.equals(auditor.user()))) {
        removedLogins +=
            attempt("DROP ROLE " + login, joining(login) + "DROP OWNED BY " + login + "; ");
      }
    }
    int triggers = 0;
    for (String drop : texts(TRIGGERS)) {
      triggers += attempt(drop, "");
    }
    boolean kept = owner.isPresent();
    if (kept) {
      attempt("DROP PUBLICATION IF EXISTS " + Installation.PUBLICATION, "");
      attempt("DROP SCHEMA IF EXISTS countersign_sandbox CASCADE", "");
      if (purge && left.isEmpty()) {
        left.addAll(TenancyPlan.removal(admin).apply(admin).failures());
      }
      kept =
          !purge
              || !left.isEmpty()
              || attempt("DROP SCHEMA IF EXISTS " + SCHEMAS + " CASCADE", "") == 0;
    }
    if (purge && !kept) {
      for (String role :
          texts("SELECT rolname FROM pg_roles WHERE rolname = ?", installation.owner())) {
        attempt("DROP ROLE " + role, joining(role) + "DROP OWNED BY " + role + "; ");
      }
    }
    return new Result(triggers, removedLogins, slots, kept, List.copyOf(left));
  }

  private void checkMayStart(String owner, boolean purge) throws SQLException {
    if (texts("SELECT 1 WHERE pg_has_role(?::name, 'USAGE')", owner).isEmpty()) {
      throw Failure.refused(
          "Nothing was removed: this user is not a member of "
              + Sql.identifier(owner)
              + ". Run this as the user who ran init, or as a superuser.");
    }
    Control.refuseNewer(
        Integer.parseInt(texts("SELECT schema_version FROM countersign_state.control").get(0)));
    List<String> dependents = purge ? texts(DEPENDENTS) : List.of();
    if (!dependents.isEmpty()) {
      throw Failure.refused(
          "Nothing was removed, because --purge would also drop what depends on Countersign. Drop these first, or leave out --purge:\n- "
              + String.join("\n- ", dependents));
    }
    List<String> walled = purge ? texts(WALLS_OF_THE_APPLICATION) : List.of();
    if (!walled.isEmpty()) {
      throw Failure.refused(
          "Nothing was removed, because --purge would take down tenant walls that hold your application too, on "
              + String.join(", ", walled)
              + ". Leave out --purge, or first set `tenancy.scope: agents` and run `countersign tenancy apply`.");
    }
    for (int attempt = 1; ; attempt++) {
      List<String> connected =
          texts(
              "SELECT DISTINCT usename FROM pg_stat_activity WHERE usename = ANY (?) ORDER BY 1",
              logins);
      if (connected.isEmpty()) {
        return;
      }
      if (attempt == QUIET_ATTEMPTS) {
        throw Failure.refused(
            "Nothing was removed: Countersign is still connected, as "
                + String.join(", ", connected)
                + ". Stop every `countersign serve` first.");
      }
      Jdbc.script(admin, "SELECT pg_sleep(0.25)");
    }
  }

  private int dropSlot() throws SQLException {
    if (texts(
            "SELECT 1 FROM pg_replication_slots WHERE slot_name = ? AND database = current_database()",
            installation.slot())
        .isEmpty()) {
      return 0;
    }
    String drop = "SELECT pg_drop_replication_slot(" + Sql.literal(installation.slot()) + ")";
    try {
      Jdbc.script(admin, drop);
      return 1;
    } catch (SQLException refused) {
      try (Connection replicator = auditor.connect()) {
        Jdbc.script(replicator, drop);
        return 1;
      } catch (SQLException | Failure e) {
        left.add(
            "The replication slot still holds WAL ("
                + refused.getMessage()
                + "). As a superuser run `"
                + drop
                + ";`, then uninstall again.");
        return 0;
      }
    }
  }

  /**
   * DROP OWNED takes the role's own rights, which a role's creator does not have by itself. The
   * user is named, since CURRENT_USER in a GRANT crashes some hosted servers.
   */
  private String joining(String role) throws SQLException {
    return texts("SELECT 1 WHERE pg_has_role(?::name, 'USAGE')", role).isEmpty()
        ? "GRANT " + role + " TO " + Sql.identifier(texts("SELECT current_user").get(0)) + "; "
        : "";
  }

  /** Runs both parts as one transaction, and counts 1 for success. */
  private int attempt(String statement, String preparation) throws SQLException {
    try {
      Jdbc.script(admin, preparation + statement);
      return 1;
    } catch (SQLException e) {
      if (!admin.isValid(2)) {
        throw e;
      }
      left.add(
          "`"
              + statement
              + "` failed ("
              + e.getMessage()
              + "). Uninstall again, if need be as a superuser.");
      return 0;
    }
  }

  private List<String> texts(String query, Object... parameters) throws SQLException {
    return Jdbc.query(admin, query, row -> row.getString(1), parameters);
  }
}
