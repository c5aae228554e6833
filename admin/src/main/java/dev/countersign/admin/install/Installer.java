package dev.countersign.admin.install;

import dev.countersign.model.Secret;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.Policy;
import dev.countersign.sandbox.CaptureTriggers;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.store.records.AdminEvents;
import dev.countersign.store.records.Policies;
import dev.countersign.store.records.SecretCipher;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Writes Countersign into a database, or upgrades it. Roles, schemas and functions change in one
 * transaction; the user's tables then get their triggers one at a time. It is safe to repeat.
 */
public final class Installer {
  /** What the database must know of the home folder's secrets. */
  public record Secrets(
      Map<Login, Secret> passwords, SecretCipher signingKeys, String auditKeyId) {}

  private record Installed(int schemaVersion, int tablesWatched) {}

  private record Cloned(String database) {}

  private final Connection admin;
  private final ServerSurvey survey;
  private final Policy policy;
  private final Secrets secrets;
  private final Scripts scripts;
  private final RoleSetup roles;

  public Installer(Connection admin, ServerSurvey survey, Policy policy, Secrets secrets) {
    this.admin = admin;
    this.survey = survey;
    this.policy = policy;
    this.secrets = secrets;
    this.scripts = new Scripts(survey.installation());
    this.roles = new RoleSetup(survey);
  }

  /**
   * Installs, records the policy, and returns a sentence for each table that could not be watched.
   *
   * @param asClone whether to cut the database loose from the installation that it is a copy of
   */
  public List<String> run(String actor, boolean asClone) throws SQLException {
    List<String> statements = statements();
    Jdbc.transaction(
        admin,
        transaction -> {
          for (String statement : statements) {
            Jdbc.script(transaction, statement);
          }
          if (asClone) {
            Cloning.detach(transaction, actor);
            AdminEvents.record(transaction, "clone", actor, new Cloned(survey.database()));
          }
          return statements.size();
        });
    CaptureTriggers.Result watched = CaptureTriggers.watchAll(admin);
    AdminEvents.record(
        admin, "init", actor, new Installed(Installation.SCHEMA_VERSION, watched.watched().size()));
    Policies.record(admin, policy, actor);
    return watched.notes();
  }

  /** What {@link #run} would do, as a script for psql, with each remark as a comment at its top. */
  public String script(List<String> remarks) throws SQLException {
    List<String> lines = new ArrayList<>();
    lines.add(
        comment(
            "Installs Countersign. Run it as %s in the database %s, then run `countersign policy apply`."
                .formatted(survey.admin().name(), survey.database())));
    if (survey.needsClearPasswords()) {
      lines.add(comment("It holds passwords, as this server takes no SCRAM verifier."));
    }
    remarks.forEach(remark -> lines.add(comment(remark)));
    lines.add("BEGIN;");
    lines.addAll(statements());
    lines.add("COMMIT;\n");
    for (CaptureTriggers.Gap gap : CaptureTriggers.gaps(admin)) {
      lines.add(
          gap.permitted() ? "BEGIN;\n" + gap.statements() + "\nCOMMIT;" : comment(gap.advice()));
    }
    return String.join("\n", lines) + "\n";
  }

  private List<String> statements() throws SQLException {
    String owner = Sql.identifier(roles.owner());
    int installedVersion =
        survey.existing(admin).map(ServerSurvey.Existing::schemaVersion).orElse(0);
    List<String> sql = new ArrayList<>();
    sql.add(
        "SET LOCAL search_path = pg_catalog;\nSET LOCAL lock_timeout = '10s';\nSET LOCAL client_min_messages = warning;");
    sql.addAll(roles.statements(secrets.passwords()));
    sql.add(
        "GRANT CONNECT ON DATABASE %s TO %s;"
            .formatted(Sql.identifier(survey.database()), scripts.everyLogin()));
    for (String schema : List.of("countersign", "countersign_state", "countersign_sandbox")) {
      sql.add("CREATE SCHEMA IF NOT EXISTS " + schema + " AUTHORIZATION " + owner + ";");
    }
    sql.add("SET LOCAL ROLE " + owner + ";");
    sql.addAll(scripts.migrationsAfter(installedVersion));
    sql.add(
        "UPDATE countersign_state.control SET schema_version = %s, audit_key = %s;"
            .formatted(Installation.SCHEMA_VERSION, Sql.literal(secrets.auditKeyId())));
    if (installedVersion > 0) {
      sql.addAll(new StoredSigningKeys(admin, secrets.signingKeys()).encryptions());
    }
    sql.addAll(scripts.repeated());
    sql.add("RESET ROLE;");
    for (String role : survey.agentRoles()) {
      sql.addAll(roles.asMemberOf(role, sandbox(Sql.identifier(role), owner)));
    }
    sql.addAll(publication());
    return sql;
  }

  /** Handing a function to a role takes membership of it, and its right to create in the schema. */
  private List<String> sandbox(String role, String owner) {
    String function = "FUNCTION countersign_sandbox." + role + "(countersign_state.job)";
    return List.of(
        "DROP FUNCTION IF EXISTS countersign_sandbox." + role + ";",
        scripts.sandbox(role),
        "GRANT CREATE ON SCHEMA countersign_sandbox TO " + role + ";",
        "ALTER " + function + " OWNER TO " + role + ";",
        "REVOKE CREATE ON SCHEMA countersign_sandbox FROM " + role + ";",
        "REVOKE ALL ON " + function + " FROM PUBLIC;",
        "GRANT EXECUTE ON " + function + " TO " + owner + ";");
  }

  private List<String> publication() {
    String tables =
        survey.unpublishedRecords().stream()
            .map(table -> "countersign." + table)
            .collect(Collectors.joining(", "));
    if (tables.isEmpty()) {
      return List.of();
    }
    return List.of(
        (survey.published()
                ? "ALTER PUBLICATION %s ADD TABLE %s;"
                : "CREATE PUBLICATION %s FOR TABLE %s WITH (publish = 'insert');")
            .formatted(Installation.PUBLICATION, tables));
  }

  private static String comment(String text) {
    return "-- " + text.replaceAll("[\\r\\n]", " ");
  }
}
