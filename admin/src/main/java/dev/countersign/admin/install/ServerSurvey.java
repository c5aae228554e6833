package dev.countersign.admin.install;

import dev.countersign.admin.Finding;
import dev.countersign.model.Sql;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What init needs to know of the server and of the administrator before it changes anything.
 *
 * @param installedOwner the owner of Countersign's schemas, if they exist
 */
public record ServerSurvey(
    int serverVersion,
    String database,
    String walLevel,
    Role admin,
    boolean mayCreateSchemas,
    @Nullable String installedOwner,
    boolean published,
    List<Role> roles) {

  private static final int OLDEST_SERVER = 150_000;
  private static final int ADMIN_OPTION_NEEDED = 160_000;

  /**
   * A role, and where the administrator stands with it.
   *
   * @param held whether the administrator has its rights and may become it
   * @param administered whether the administrator has ADMIN OPTION on it
   * @param seesEverySchema whether it could use Countersign's private schemas
   */
  public record Role(
      String name,
      boolean superuser,
      boolean bypassesRowSecurity,
      boolean createsRoles,
      boolean replicates,
      boolean held,
      boolean administered,
      boolean seesEverySchema) {}

  public static ServerSurvey of(
      Connection admin, Installation installation, Collection<String> agentRoles)
      throws SQLException {
    List<String> names = new ArrayList<>(agentRoles);
    names.add(installation.owner());
    names.add("rds_replication");
    for (Login login : Login.values()) {
      names.add(installation.login(login));
    }
    List<Role> roles =
        Jdbc.query(
            admin,
            """
        SELECT r.rolname, r.rolsuper, r.rolbypassrls, r.rolcreaterole, r.rolreplication,
               pg_has_role(r.oid, 'USAGE') AND pg_has_role(r.oid,
                 CASE WHEN current_setting('server_version_num')::int >= 160000 THEN 'SET' ELSE 'MEMBER' END),
               pg_has_role(r.oid, 'MEMBER WITH ADMIN OPTION'),
               r.rolname = current_user OR EXISTS (
                 SELECT FROM pg_roles wide WHERE pg_has_role(r.oid, wide.oid, 'USAGE')
                 AND (wide.rolname IN ('pg_read_all_data', 'pg_write_all_data', current_user)
                      OR wide.oid = (SELECT nspowner FROM pg_namespace WHERE nspname = 'countersign')))
        FROM pg_roles r
        WHERE r.rolname = ANY (?) OR r.rolname = current_user
           OR r.oid = (SELECT nspowner FROM pg_namespace WHERE nspname = 'countersign')
        ORDER BY r.rolname = current_user DESC
        """,
            row ->
                new Role(
                    row.getString(1),
                    row.getBoolean(2),
                    row.getBoolean(3),
                    row.getBoolean(4),
                    row.getBoolean(5),
                    row.getBoolean(6),
                    row.getBoolean(7),
                    row.getBoolean(8)),
            names);
    return Jdbc.first(
            admin,
            """
        SELECT current_setting('server_version_num')::int, current_database(), current_setting('wal_level'),
               has_database_privilege(current_database(), 'CREATE'),
               (SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'countersign'),
               EXISTS (SELECT FROM pg_publication WHERE pubname = ?)
        """,
            row ->
                new ServerSurvey(
                    row.getInt(1),
                    row.getString(2),
                    row.getString(3),
                    roles.get(0),
                    row.getBoolean(4),
                    row.getString(5),
                    row.getBoolean(6),
                    roles),
            Installation.PUBLICATION)
        .orElseThrow();
  }

  public Optional<Role> role(String name) {
    return roles.stream().filter(role -> role.name().equals(name)).findFirst();
  }

  /** Whether the administrator can give a login the right to replicate. */
  public boolean grantsReplication() {
    return admin.superuser() || (serverVersion >= ADMIN_OPTION_NEEDED && admin.replicates());
  }

  /** Each right or setting that an installation lacks, with the statement that mends it. */
  public List<String> obstacles(Installation installation, Collection<String> agentRoles) {
    return Stream.of(
            serverFaults(), adminFaults(installation, agentRoles), agentRoleFaults(agentRoles))
        .flatMap(List::stream)
        .map(Finding::sentence)
        .toList();
  }

  public List<Finding> serverFaults() {
    List<Finding> found = new ArrayList<>();
    if (serverVersion < OLDEST_SERVER) {
      found.add(
          Finding.fault("version", "This server is PostgreSQL " + serverVersion / 10_000 + ".")
              .advise("Upgrade it to 15 or later"));
    }
    if (!walLevel.equals("logical")) {
      found.add(
          Finding.fault(
                  "wal_level", "wal_level is " + walLevel + ", and the audit log needs logical.")
              .mend(
                  "Turn on logical replication in a hosted server's settings, or run this, and restart PostgreSQL",
                  "ALTER SYSTEM SET wal_level = logical;"));
    }
    return found;
  }

  /** The rights that the present user lacks to run init. */
  public List<Finding> adminFaults(Installation installation, Collection<String> agentRoles) {
    List<Finding> found = new ArrayList<>();
    String me = Sql.identifier(admin.name());
    if (!admin.superuser() && !admin.createsRoles()) {
      found.add(
          Finding.fault("rights", me + " may not create roles.")
              .mend("As a superuser, run", "ALTER ROLE " + me + " CREATEROLE;"));
    }
    if (!mayCreateSchemas) {
      found.add(
          Finding.fault("rights", me + " may not create schemas here.")
              .mend(
                  "As the database's owner, run",
                  "GRANT CREATE ON DATABASE " + Sql.identifier(database) + " TO " + me + ";"));
    }
    for (Role role : roles) {
      boolean altered = role.name().startsWith(Installation.LOGIN_PREFIX);
      boolean joined =
          !role.held()
              && (agentRoles.contains(role.name()) || role.name().equals(installation.owner()));
      if ((altered || joined)
          && !admin.superuser()
          && !role.superuser()
          && serverVersion >= ADMIN_OPTION_NEEDED
          && !role.administered()) {
        String name = Sql.identifier(role.name());
        found.add(
            Finding.fault("rights", me + " may not administer the role " + name + ".")
                .mend(
                    "As a superuser or that role's creator, run",
                    "GRANT " + name + " TO " + me + " WITH ADMIN OPTION;"));
      }
    }
    return found;
  }

  public List<Finding> agentRoleFaults(Collection<String> agentRoles) {
    return agentRoles.stream().flatMap(name -> agentRoleFault(name).stream()).toList();
  }

  private Optional<Finding> agentRoleFault(String name) {
    String quoted = Sql.identifier(name);
    Role role = role(name).orElse(null);
    if (role == null) {
      return Optional.of(
          Finding.fault("agent_role", "The agent role " + quoted + " does not exist.")
              .mend(
                  "Create it, then grant it what the agent may touch",
                  "CREATE ROLE " + quoted + ";"));
    }
    if (role.superuser() || role.bypassesRowSecurity()) {
      return Optional.of(
          Finding.fault(
                  "agent_role",
                  "The agent role "
                      + quoted
                      + " is a superuser or bypasses row-level security, so nothing confines it.")
              .mend(
                  "Give the agent a role of its own, or run",
                  "ALTER ROLE " + quoted + " NOSUPERUSER NOBYPASSRLS;"));
    }
    if (role.seesEverySchema()) {
      return Optional.of(
          Finding.fault(
                  "agent_role",
                  "The agent role "
                      + quoted
                      + " has the rights of the administrator, of Countersign's owner, or of"
                      + " pg_read_all_data or pg_write_all_data, so it could reach Countersign's own tables.")
              .advise("Give the agent a role with grants on its tables alone"));
    }
    return Optional.empty();
  }
}
