package dev.countersign.admin.install;

import dev.countersign.admin.Finding;
import dev.countersign.model.Secret;
import dev.countersign.model.Sql;
import dev.countersign.store.Database;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.postgresql.util.PasswordUtil;

/**
 * Makes Countersign's owner and logins. Each hosted PostgreSQL gives its administrator rights that
 * the catalog does not show, so a right is tried under a savepoint and never inferred.
 */
public final class RoleSetup {
  private static final String NO_PRIVILEGE = "42501";

  /** A statement without which nothing can be installed, and what to say if it is refused. */
  private record Step(String sql, Finding ifRefused) {}

  private final Installation installation;
  private final ServerSurvey survey;

  /** By name, since {@code GRANT ... TO CURRENT_USER} crashes Supabase's supautils before 3.2.3. */
  private final String admin;

  public RoleSetup(ServerSurvey survey) {
    this.installation = survey.installation();
    this.survey = survey;
    this.admin = Sql.identifier(survey.admin().name());
  }

  String owner() {
    return Objects.requireNonNullElse(survey.installedOwner(), installation.owner());
  }

  /** The rights that the administrator lacks. What it tries is rolled back. */
  public List<Finding> missingRights(Connection connection) throws SQLException {
    List<Step> steps = new ArrayList<>(creation());
    survey.agentRoles().stream()
        .filter(role -> survey.role(role).filter(found -> !found.superuser()).isPresent())
        .filter(role -> !holds(role))
        .forEach(role -> steps.add(joining(role)));
    List<Finding> found = rolledBack(connection, trial -> refused(trial, steps));
    if (!survey.mayCreateSchemas()) {
      found.add(
          Finding.fault("rights", admin + " may not create schemas here.")
              .mend(
                  "As the database's owner, run",
                  "GRANT CREATE ON DATABASE %s TO %s;"
                      .formatted(Sql.identifier(survey.database()), admin)));
    }
    return found.stream().distinct().toList();
  }

  /** A warning if the auditor lacks the right to replicate and init cannot give it. */
  public List<Finding> replicationGap(Connection connection) throws SQLException {
    boolean granted =
        replicates(connection)
            || rolledBack(
                connection,
                trial -> {
                  refused(trial, creation());
                  for (String grant : replicationGrants()) {
                    isRefused(trial, grant);
                  }
                  return replicates(trial);
                });
    return granted
        ? List.of()
        : List.of(
            Finding.warning(
                    "rights",
                    "The auditor needs the right to replicate, which " + admin + " cannot give.")
                .mend(
                    "After init, turn it on in your provider's console or have a superuser run",
                    replicationRemedy()));
  }

  /** Whether the auditor has the right to replicate now. Amazon RDS gives it through a role. */
  public boolean replicates(Connection connection) throws SQLException {
    return Jdbc.first(
            connection,
            "SELECT rolreplication OR coalesce(pg_has_role(oid, to_regrole('rds_replication'), 'USAGE'), false)"
                + " FROM pg_roles WHERE rolname = ?",
            row -> row.getBoolean(1),
            installation.login(Login.AUDITOR))
        .orElse(false);
  }

  /** The statement with which someone who may gives the auditor the right to replicate. */
  public String replicationRemedy() {
    return replicationGrants().get(0);
  }

  private List<String> replicationGrants() {
    String auditor = installation.login(Login.AUDITOR);
    String attribute = "ALTER ROLE " + auditor + " REPLICATION;";
    return survey.role("rds_replication").isPresent()
        ? List.of("GRANT rds_replication TO " + auditor + ";", attribute)
        : List.of(attribute);
  }

  /** After init: a warning if the owner may not turn triggers off, as some undos need. */
  List<Finding> triggerSwitchGap(Connection connection) throws SQLException {
    return Jdbc.query(
        connection,
        "SELECT WHERE NOT has_parameter_privilege(?::name, 'session_replication_role', 'SET')",
        row ->
            Finding.warning("rights", "An undo cannot turn triggers off, which a few need.")
                .mend("To allow it, have a superuser run", triggerSwitchGrant()),
        owner());
  }

  private String triggerSwitchGrant() {
    return "GRANT SET ON PARAMETER session_replication_role TO " + Sql.identifier(owner()) + ";";
  }

  /** A login that someone else made, as in a provider's console, is left as it is if need be. */
  List<String> statements(Map<Login, Secret> passwords) throws SQLException {
    List<String> sql = new ArrayList<>(creation().stream().map(Step::sql).toList());
    for (Login login : Login.values()) {
      String name = installation.login(login);
      sql.add(ifAllowed(passwordStatement(login, Objects.requireNonNull(passwords.get(login)))));
      // Ends a statement whose service has gone. A server on Windows cannot, and refuses.
      sql.add(ifAllowed("ALTER ROLE " + name + " SET client_connection_check_interval = '100ms';"));
      if (login != Login.AUDITOR) {
        sql.add(ifAllowed("ALTER ROLE " + name + " SET temp_file_limit = '1GB';"));
      }
    }
    replicationGrants().forEach(grant -> sql.add(ifAllowed(grant)));
    // So that a job can see how far the replicas are behind.
    sql.add(ifAllowed("GRANT pg_read_all_stats TO " + installation.login(Login.EXECUTOR) + ";"));
    sql.add(ifAllowed(triggerSwitchGrant()));
    return sql;
  }

  /** Gives the server only a SCRAM verifier, which is safe in its log, unless it refuses those. */
  public String passwordStatement(Login login, Secret password) throws SQLException {
    String sent =
        survey.needsClearPasswords()
            ? password.reveal()
            : PasswordUtil.encodeScramSha256(password.reveal().toCharArray());
    return "ALTER ROLE " + installation.login(login) + " LOGIN PASSWORD " + Sql.literal(sent) + ";";
  }

  /** Runs statements that take the rights of an agent's role, and leaves no membership behind. */
  List<String> asMemberOf(String role, List<String> statements) {
    if (holds(role)) {
      return statements;
    }
    List<String> sql = new ArrayList<>(List.of(joining(role).sql()));
    sql.addAll(statements);
    sql.add("REVOKE " + Sql.identifier(role) + " FROM " + admin + ";");
    return sql;
  }

  /** Runs a statement under a savepoint, and returns whether it lacked a right. */
  public static boolean isRefused(Connection transaction, String sql) throws SQLException {
    Savepoint before = transaction.setSavepoint();
    try {
      Jdbc.script(transaction, sql);
      return false;
    } catch (SQLException e) {
      transaction.rollback(before);
      return switch (String.valueOf(e.getSQLState())) {
        case NO_PRIVILEGE -> true;
        // The role is there by now.
        case "42710" -> false;
        // A role that could not be made, a circle of memberships, and a standby: each is reported
        // as a fault of its own.
        case "42704", "0LP01", "25006" -> false;
        default -> throw e;
      };
    }
  }

  private List<Step> creation() {
    List<Step> steps = new ArrayList<>();
    if (survey.role(owner()).isEmpty()) {
      steps.add(creating(owner()));
    }
    if (!holds(owner())) {
      steps.add(joining(owner()));
    }
    for (Login login : Login.values()) {
      if (survey.role(installation.login(login)).isEmpty()) {
        steps.add(creating(installation.login(login)));
      }
    }
    return steps;
  }

  private Step creating(String role) {
    return new Step(
        "CREATE ROLE " + Sql.identifier(role) + ";",
        Finding.fault("rights", admin + " may not create roles.")
            .mend(
                "Make the role %s and the logins %s in your provider's console, or as a superuser run"
                    .formatted(owner(), new Scripts(installation).everyLogin()),
                "ALTER ROLE " + admin + " CREATEROLE;"));
  }

  private Step joining(String role) {
    String grant = "GRANT " + Sql.identifier(role) + " TO " + admin;
    return new Step(
        grant + ";",
        Finding.fault(
                "rights", admin + " may not administer the role " + Sql.identifier(role) + ".")
            .mend("As a superuser or that role's creator, run", grant + " WITH ADMIN OPTION;"));
  }

  private boolean holds(String role) {
    return survey.admin().superuser()
        || survey.role(role).map(ServerSurvey.Role::held).orElse(false);
  }

  /** The block's exception clause is the savepoint, so that a printed script does the same. */
  private static String ifAllowed(String statement) {
    return "DO "
        + Sql.literal(
            "BEGIN "
                + statement
                + " EXCEPTION WHEN insufficient_privilege OR invalid_parameter_value THEN END")
        + ";";
  }

  private static List<Finding> refused(Connection transaction, List<Step> steps)
      throws SQLException {
    List<Finding> found = new ArrayList<>();
    for (Step step : steps) {
      if (isRefused(transaction, step.sql())) {
        found.add(step.ifRefused());
      }
    }
    return found;
  }

  private static <T> T rolledBack(Connection connection, Database.Work<T> trial)
      throws SQLException {
    connection.setAutoCommit(false);
    try {
      return trial.run(connection);
    } finally {
      connection.rollback();
      connection.setAutoCommit(true);
    }
  }
}
