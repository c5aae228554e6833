package dev.countersign.admin.install;

import dev.countersign.model.Failure;
import dev.countersign.model.Secret;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.sandbox.CaptureTriggers;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.store.records.AdminEvents;
import dev.countersign.store.records.Control;
import dev.countersign.store.records.Policies;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.postgresql.util.PasswordUtil;

/**
 * Installs or upgrades Countersign in a database. Roles, schemas and functions change in one
 * transaction; the user's tables then get their triggers one at a time. It is safe to repeat.
 */
public final class Installer {
  private final Installation installation;
  private final Policy policy;
  private final Scripts scripts;
  private final List<String> agentRoles;

  private record Installed(int schemaVersion, int tablesWatched) {}

  public Installer(Installation installation, Policy policy) {
    this.installation = installation;
    this.policy = policy;
    this.scripts = new Scripts(installation);
    this.agentRoles =
        policy.agents().values().stream().map(AgentPolicy::role).distinct().sorted().toList();
  }

  /** Installs, records the policy, and returns what the operator must still do or know. */
  public List<String> run(Connection admin, Map<Login, Secret> passwords, String actor)
      throws SQLException {
    ServerSurvey survey = survey(admin);
    List<String> obstacles = survey.obstacles(installation, agentRoles);
    if (!obstacles.isEmpty()) {
      throw Failure.refused(
          "Nothing was installed. Mend this and run init again:\n- "
              + String.join("\n- ", obstacles));
    }
    List<String> statements = statements(admin, survey, passwords);
    Jdbc.transaction(
        admin,
        transaction -> {
          for (String statement : statements) {
            Jdbc.script(transaction, statement);
          }
          return statements.size();
        });
    CaptureTriggers.Result watched = CaptureTriggers.watchAll(admin);
    AdminEvents.record(
        admin, "init", actor, new Installed(Installation.SCHEMA_VERSION, watched.watched().size()));
    Policies.record(admin, policy, actor);
    List<String> notes = new ArrayList<>(watched.notes());
    notes.addAll(replicationNote(survey));
    return notes;
  }

  /** What {@link #run} would do, as a script for psql. Passwords appear only as SCRAM verifiers. */
  public String script(Connection admin, Map<Login, Secret> passwords) throws SQLException {
    ServerSurvey survey = survey(admin);
    List<String> lines = new ArrayList<>();
    lines.add(
        comment(
            "Installs Countersign. Run it as "
                + survey.admin().name()
                + " in the database "
                + survey.database()
                + ", then run `countersign policy apply`."));
    survey
        .obstacles(installation, agentRoles)
        .forEach(obstacle -> lines.add(comment("First: " + obstacle)));
    lines.add("BEGIN;");
    lines.addAll(statements(admin, survey, passwords));
    lines.add("COMMIT;\n");
    for (CaptureTriggers.Gap gap : CaptureTriggers.gaps(admin)) {
      lines.add(
          gap.permitted() ? "BEGIN;\n" + gap.statements() + "\nCOMMIT;" : comment(gap.advice()));
    }
    replicationNote(survey).forEach(note -> lines.add(comment(note)));
    return String.join("\n", lines) + "\n";
  }

  /** Sets a login's password without the server, or its log, ever seeing it. */
  public static String passwordStatement(String login, Secret password) throws SQLException {
    return "ALTER ROLE "
        + login
        + " LOGIN PASSWORD "
        + Sql.literal(PasswordUtil.encodeScramSha256(password.reveal().toCharArray()))
        + ";";
  }

  private ServerSurvey survey(Connection admin) throws SQLException {
    Jdbc.script(admin, "SET search_path = pg_catalog; SET standard_conforming_strings = on");
    return ServerSurvey.of(admin, installation, agentRoles);
  }

  private List<String> statements(
      Connection admin, ServerSurvey survey, Map<Login, Secret> passwords) throws SQLException {
    String ownerName = Objects.requireNonNullElse(survey.installedOwner(), installation.owner());
    String owner = Sql.identifier(ownerName);
    List<String> sql = new ArrayList<>();
    sql.add(
        "SET LOCAL search_path = pg_catalog;\nSET LOCAL lock_timeout = '10s';\nSET LOCAL client_min_messages = warning;");
    if (survey.role(ownerName).isEmpty()) {
      sql.add("CREATE ROLE " + owner + " NOLOGIN;");
    }
    if (!holds(survey, ownerName)) {
      sql.add("GRANT " + owner + " TO CURRENT_USER;");
    }
    addLogins(sql, survey, passwords);
    for (String schema : List.of("countersign", "countersign_state", "countersign_sandbox")) {
      sql.add("CREATE SCHEMA IF NOT EXISTS " + schema + " AUTHORIZATION " + owner + ";");
    }
    sql.add("SET LOCAL ROLE " + owner + ";");
    sql.addAll(scripts.migrationsAfter(installedVersion(admin, survey)));
    sql.add(
        "UPDATE countersign_state.control SET schema_version = "
            + Installation.SCHEMA_VERSION
            + ";");
    sql.addAll(scripts.repeated());
    sql.add("RESET ROLE;");
    agentRoles.forEach(role -> addSandbox(sql, role, owner, holds(survey, role)));
    if (!survey.published()) {
      sql.add(
          "CREATE PUBLICATION "
              + Installation.PUBLICATION
              + " FOR TABLE "
              + Installation.RECORD_TABLES.stream()
                  .map(table -> "countersign." + table)
                  .collect(Collectors.joining(", "))
              + " WITH (publish = 'insert');");
    }
    return sql;
  }

  private static boolean holds(ServerSurvey survey, String role) {
    return survey.admin().superuser()
        || survey.role(role).map(ServerSurvey.Role::held).orElse(false);
  }

  private static int installedVersion(Connection admin, ServerSurvey survey) throws SQLException {
    if (survey.installedOwner() == null) {
      return 0;
    }
    try {
      int version =
          Jdbc.first(
                  admin,
                  "SELECT schema_version FROM countersign_state.control",
                  row -> row.getInt(1))
              .orElseThrow();
      Control.refuseNewer(version);
      return version;
    } catch (SQLException e) {
      throw Failure.refused(
          "The schema countersign exists, but its version cannot be read ("
              + e.getMessage()
              + "). If it is Countersign's, run init as the administrator who installed it, or after `GRANT "
              + Sql.identifier(survey.installedOwner())
              + " TO "
              + Sql.identifier(survey.admin().name())
              + ";`. If it is your own, rename it.");
    }
  }

  private void addLogins(List<String> sql, ServerSurvey survey, Map<Login, Secret> passwords)
      throws SQLException {
    for (Login login : Login.values()) {
      String name = installation.login(login);
      if (survey.role(name).isEmpty()) {
        sql.add("CREATE ROLE " + name + ";");
      }
      // Once a login may replicate, PostgreSQL 15 lets only a superuser alter it.
      if (survey.grantsReplication()
          || !survey.role(name).map(ServerSurvey.Role::replicates).orElse(false)) {
        sql.add(passwordStatement(name, Objects.requireNonNull(passwords.get(login))));
        // Ends a statement whose service has gone. A server on Windows cannot, and refuses.
        sql.add(
            "DO $$ BEGIN ALTER ROLE "
                + name
                + " SET client_connection_check_interval = '1s';"
                + " EXCEPTION WHEN invalid_parameter_value THEN END $$;");
      }
      if (survey.admin().superuser() && login != Login.AUDITOR) {
        sql.add("ALTER ROLE " + name + " SET temp_file_limit = '1GB';");
      }
    }
    String auditor = installation.login(Login.AUDITOR);
    if (survey.grantsReplication()) {
      sql.add("ALTER ROLE " + auditor + " REPLICATION;");
    } else if (survey.role("rds_replication").isPresent()) {
      sql.add("GRANT rds_replication TO " + auditor + ";");
    }
    sql.add(
        "GRANT CONNECT ON DATABASE "
            + Sql.identifier(survey.database())
            + " TO "
            + scripts.everyLogin()
            + ";");
  }

  /** Handing a function to a role takes membership of it, and its right to create in the schema. */
  private void addSandbox(List<String> sql, String roleName, String owner, boolean held) {
    String role = Sql.identifier(roleName);
    String function = "FUNCTION countersign_sandbox." + role + "(countersign_state.job)";
    if (!held) {
      sql.add("GRANT " + role + " TO CURRENT_USER;");
    }
    sql.add("DROP FUNCTION IF EXISTS countersign_sandbox." + role + ";");
    sql.add(scripts.sandbox(role));
    sql.add("GRANT CREATE ON SCHEMA countersign_sandbox TO " + role + ";");
    sql.add("ALTER " + function + " OWNER TO " + role + ";");
    sql.add("REVOKE CREATE ON SCHEMA countersign_sandbox FROM " + role + ";");
    sql.add("REVOKE ALL ON " + function + " FROM PUBLIC;");
    sql.add("GRANT EXECUTE ON " + function + " TO " + owner + ";");
    if (!held) {
      sql.add("REVOKE " + role + " FROM CURRENT_USER;");
    }
  }

  private List<String> replicationNote(ServerSurvey survey) {
    String auditor = installation.login(Login.AUDITOR);
    boolean replicates =
        survey.grantsReplication()
            || survey.role("rds_replication").isPresent()
            || survey.role(auditor).map(ServerSurvey.Role::replicates).orElse(false);
    return replicates
        ? List.of()
        : List.of(
            "The auditor needs the right to replicate, which "
                + Sql.identifier(survey.admin().name())
                + " cannot give. Before `countersign serve`, have a superuser run: ALTER ROLE "
                + auditor
                + " REPLICATION;");
  }

  private static String comment(String text) {
    return "-- " + text.replaceAll("[\\r\\n]", " ");
  }
}
