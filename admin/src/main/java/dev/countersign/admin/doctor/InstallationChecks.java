package dev.countersign.admin.doctor;

import dev.countersign.admin.Finding;
import dev.countersign.admin.install.CopyCheck;
import dev.countersign.admin.install.ServerSurvey;
import dev.countersign.admin.install.StoredSigningKeys;
import dev.countersign.admin.policy.PolicyCheck;
import dev.countersign.audit.records.Divergence;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.store.records.Control;
import dev.countersign.store.records.Policies;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether what init made is still there and still works. */
final class InstallationChecks {
  private static final String INIT = "countersign init --database ADMIN_URL";

  /** The record table without which each login cannot do its job. */
  private static final Map<Login, String> WRITES =
      Map.of(
          Login.PROPOSER,
          "proposal",
          Login.VERIFIER,
          "verification",
          Login.REVIEWER,
          "decision",
          Login.EXECUTOR,
          "row_change",
          Login.AUDITOR,
          "admin_event",
          Login.OPERATOR,
          "admin_event");

  private final Connection connection;
  private final ServerSurvey survey;
  private final Installation installation;
  private final List<Finding> found = new ArrayList<>();

  InstallationChecks(Connection connection, ServerSurvey survey) {
    this.connection = connection;
    this.survey = survey;
    this.installation = survey.installation();
  }

  List<Finding> run(Home home, @Nullable Settings settings) throws SQLException {
    try {
      switches(Control.read(connection));
      policy(Policies.current(connection).policy(), settings);
    } catch (Failure e) {
      return List.of(
          Finding.fault(
                  "installation",
                  "Countersign's schema cannot be used by this build and this user.")
              .advise(String.valueOf(e.getMessage()).replaceFirst("\\.$", "")));
    }
    for (Login login : Login.values()) {
      if (hasRights(login)
          && settings != null
          && home.secret(Home.passwordName(login)).isPresent()) {
        signIn(login, home.url(settings, login));
      }
    }
    if (Divergence.isUncompared(connection)) {
      found.add(
          Finding.warning(
                  "auditor",
                  "Nothing commits until an auditor has compared the log with this database, which has been restarted or restored.")
              .mend("Start it, alone or with the other services", "countersign serve auditor"));
    }
    rightsToGiveWay();
    secrets(home);
    publication();
    auditor();
    memberships();
    return found;
  }

  /** Everyone has these, unless the database was hardened. */
  private void rightsToGiveWay() throws SQLException {
    found.addAll(
        Jdbc.query(
            connection,
            """
            SELECT object, format('GRANT %s ON %s %s TO %s;', privilege, kind, object, string_agg(quote_ident(rolname), ', ' ORDER BY rolname))
            FROM pg_roles r, (VALUES ('EXECUTE', 'FUNCTION', 'pg_sleep(float8)'), ('EXECUTE', 'FUNCTION', 'pg_terminate_backend(int, bigint)'),
                                     ('EXECUTE', 'FUNCTION', 'pg_blocking_pids(int)'), ('SELECT', 'TABLE', 'pg_locks'),
                                     ('SELECT', 'TABLE', 'pg_stat_activity')) needed (privilege, kind, object)
            WHERE rolname = ANY (?) AND NOT CASE kind WHEN 'TABLE' THEN has_table_privilege(r.oid, object, privilege)
                                                      ELSE has_function_privilege(r.oid, object, privilege) END
            GROUP BY privilege, kind, object ORDER BY object
            """,
            row ->
                Finding.fault(
                        "rights",
                        "Without "
                            + row.getString(1)
                            + ", Countersign cannot give way to your application, so it stops agents' statements.")
                    .mend("As a superuser, run", row.getString(2)),
            Stream.of(Login.PROPOSER, Login.VERIFIER, Login.EXECUTOR)
                .map(installation::login)
                .toList()));
  }

  private void switches(Control control) {
    if (control.diverged()) {
      found.add(
          Finding.fault(
                  "history_diverged",
                  "The audit topic has records that the database has lost, so nothing commits.")
              .mend("List them and lift the freeze", "countersign audit reconcile"));
    }
    if (control.frozen()) {
      found.add(
          Finding.warning("frozen", "Commits are frozen, so approved proposals wait.")
              .mend("When that should end, run", "countersign unfreeze"));
    }
  }

  private void policy(Policy recorded, @Nullable Settings settings) throws SQLException {
    if (settings != null
        && !Json.read(Json.write(settings.policy()), Policy.class).equals(recorded)) {
      found.add(
          Finding.warning(
                  "policy",
                  "countersign.yaml differs from the recorded policy, which is the one in force.")
              .mend("To record the file, run", "countersign policy apply"));
      List<String> inFile = PolicyCheck.staleNames(connection, settings.policy());
      PolicyCheck.staleNames(connection, recorded).stream()
          .filter(stale -> !inFile.contains(stale))
          .forEach(
              stale ->
                  found.add(
                      Finding.fault("policy_stale", stale)
                          .mend("The file no longer does, so run", "countersign policy apply")));
    }
    List<String> lacking =
        Jdbc.query(
            connection,
            """
        SELECT DISTINCT role FROM unnest(?::text[]) role WHERE NOT EXISTS (
          SELECT FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
          WHERE n.nspname = 'countersign_sandbox' AND p.proname = role AND pg_get_userbyid(p.proowner) = role AND p.prosecdef)
        """,
            row -> Sql.identifier(row.getString(1)),
            recorded.agents().values().stream().map(AgentPolicy::role).toList());
    lacking.forEach(
        role ->
            found.add(
                Finding.fault(
                        "sandbox",
                        "The agent role "
                            + role
                            + " has no sandbox, so none of its statements can run.")
                    .mend("Run", INIT)));
  }

  private boolean hasRights(Login login) throws SQLException {
    String name = installation.login(login);
    boolean has =
        Jdbc.first(
                connection,
                """
        SELECT rolcanlogin AND has_database_privilege(oid, current_database(), 'CONNECT')
          AND has_schema_privilege(oid, 'countersign_state', 'USAGE') AND has_any_column_privilege(oid, ?, 'INSERT')
        FROM pg_roles WHERE rolname = ?
        """,
                row -> row.getBoolean(1),
                "countersign." + WRITES.get(login),
                name)
            .orElse(false);
    if (!has) {
      found.add(
          Finding.fault(
                  "rights", "The login " + name + " is missing, or has lost rights that it needs.")
              .mend("Run", INIT));
    }
    return has;
  }

  private void signIn(Login login, DatabaseUrl url) throws SQLException {
    try {
      url.connect().close();
    } catch (Failure e) {
      found.add(
          Finding.fault("login", "The " + login.code() + " cannot sign in. " + e.getMessage())
              .mend(
                  "If the password is wrong, run init. If pg_hba.conf is, add",
                  "host "
                      + Sql.identifier(url.database())
                      + " "
                      + url.user()
                      + " ADDRESS scram-sha-256"));
    }
  }

  private void secrets(Home home) throws SQLException {
    CopyCheck.run(home, connection).ifPresent(found::add);
    if (home.secret(Home.SIGNING_SECRET).isPresent()) {
      found.addAll(new StoredSigningKeys(connection, home.signingKeyCipher()).lost());
    }
  }

  private void publication() {
    if (!survey.unpublishedRecords().isEmpty()) {
      found.add(
          Finding.fault(
                  "publication",
                  "The publication lacks %s, whose records do not reach the audit topic."
                      .formatted(String.join(", ", survey.unpublishedRecords())))
              .mend("Run", INIT));
    }
  }

  private void auditor() throws SQLException {
    if (Jdbc.first(
            connection,
            "SELECT FROM pg_replication_slots WHERE slot_name = ? AND active",
            row -> true,
            installation.slot())
        .isEmpty()) {
      found.add(
          Finding.warning(
                  "auditor", "No auditor is running. Records wait in the database meanwhile.")
              .mend("Start it, alone or with the other services", "countersign serve auditor"));
    }
  }

  /** A provider's console puts each login that it makes into its own administrators' role. */
  private void memberships() throws SQLException {
    found.addAll(
        Jdbc.query(
            connection,
            """
        SELECT m.member::regrole::text, m.roleid::regrole::text FROM pg_auth_members m
        WHERE pg_get_userbyid(m.member) = ANY (?)
          AND pg_get_userbyid(m.roleid) NOT IN ('rds_replication', 'pg_read_all_stats') ORDER BY 1, 2
        """,
            row ->
                Finding.warning(
                        "rights",
                        "The login %s is a member of %s, so it may have more rights than its service needs."
                            .formatted(row.getString(1), row.getString(2)))
                    .mend(
                        "Run", "REVOKE %s FROM %s;".formatted(row.getString(2), row.getString(1))),
            Arrays.stream(Login.values()).map(installation::login).toList()));
  }
}
