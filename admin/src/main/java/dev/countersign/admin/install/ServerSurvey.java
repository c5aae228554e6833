package dev.countersign.admin.install;

import dev.countersign.admin.Finding;
import dev.countersign.model.Failure;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.store.RecordType;
import dev.countersign.store.records.Control;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What init needs to know of the server and of the administrator before it changes anything.
 *
 * @param installedOwner the owner of Countersign's schemas, if they exist
 * @param published whether Countersign's own publication exists
 * @param unpublishedRecords the record tables that it lacks
 * @param roles those of Countersign's, the agents' and the providers' roles that exist
 */
public record ServerSurvey(
    Installation installation,
    List<String> agentRoles,
    int serverVersion,
    String database,
    String walLevel,
    Role admin,
    boolean mayCreateSchemas,
    @Nullable String installedOwner,
    boolean published,
    List<String> unpublishedRecords,
    List<String> publicationsOfAllTables,
    List<Role> roles) {

  private static final int OLDEST_SERVER = 150_000;
  private static final String NEON_ROLE = "neon_superuser";

  /**
   * A role, and where the administrator stands with it.
   *
   * @param held whether the administrator has its rights and may become it
   * @param seesEverySchema whether it could use Countersign's private schemas
   */
  public record Role(
      String name,
      boolean superuser,
      boolean bypassesRowSecurity,
      boolean held,
      boolean seesEverySchema) {}

  /**
   * The installation that the database has.
   *
   * @param auditKeyId null in the first schema version, which did not keep it
   */
  public record Existing(int schemaVersion, @Nullable String auditKeyId) {
    public boolean belongsTo(List<String> auditKeyIds) {
      return auditKeyId == null ? !auditKeyIds.isEmpty() : auditKeyIds.contains(auditKeyId);
    }
  }

  /** It leaves the connection with a search path and a string syntax that no user can steer. */
  public static ServerSurvey of(
      Connection admin, Installation installation, Collection<AgentPolicy> agents)
      throws SQLException {
    List<String> agentRoles = agents.stream().map(AgentPolicy::role).distinct().sorted().toList();
    Jdbc.script(admin, "SET search_path = pg_catalog; SET standard_conforming_strings = on");
    List<String> names = new ArrayList<>(agentRoles);
    names.addAll(List.of(installation.owner(), "rds_replication", NEON_ROLE));
    for (Login login : Login.values()) {
      names.add(installation.login(login));
    }
    List<Role> roles =
        Jdbc.query(
            admin,
            """
        SELECT r.rolname, r.rolsuper, r.rolbypassrls,
               pg_has_role(r.oid, 'USAGE') AND pg_has_role(r.oid,
                 CASE WHEN current_setting('server_version_num')::int >= 160000 THEN 'SET' ELSE 'MEMBER' END),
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
                    row.getBoolean(5)),
            names);
    return Jdbc.first(
            admin,
            """
        SELECT current_setting('server_version_num')::int, current_database(), current_setting('wal_level'),
               has_database_privilege(current_database(), 'CREATE'),
               (SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'countersign'),
               EXISTS (SELECT FROM pg_publication WHERE pubname = ours.name),
               ARRAY(SELECT t FROM unnest(?::text[]) t WHERE NOT EXISTS (
                 SELECT FROM pg_publication_tables
                 WHERE pubname = ours.name AND schemaname = 'countersign' AND tablename = t)) AS unpublished,
               ARRAY(SELECT pubname::text FROM pg_publication WHERE puballtables ORDER BY 1) AS of_all_tables
        FROM (VALUES (?)) ours (name)
        """,
            row ->
                new ServerSurvey(
                    installation,
                    agentRoles,
                    row.getInt(1),
                    row.getString(2),
                    row.getString(3),
                    roles.get(0),
                    row.getBoolean(4),
                    row.getString(5),
                    row.getBoolean(6),
                    Jdbc.texts(row, "unpublished"),
                    Jdbc.texts(row, "of_all_tables"),
                    roles),
            RecordType.tableNames(),
            Installation.PUBLICATION)
        .orElseThrow();
  }

  public Optional<Role> role(String name) {
    return roles.stream().filter(role -> role.name().equals(name)).findFirst();
  }

  /**
   * Neon passes each password on to its proxy, and refuses a SCRAM verifier, but only at COMMIT.
   */
  boolean needsClearPasswords() {
    return role(NEON_ROLE).isPresent();
  }

  /** Throws a {@link Failure} if the installation cannot be read, or is newer than this build. */
  public Optional<Existing> existing(Connection connection) {
    if (installedOwner == null) {
      return Optional.empty();
    }
    try {
      Optional<Existing> existing =
          Jdbc.first(
              connection,
              "SELECT schema_version, to_jsonb(c) ->> 'audit_key' FROM countersign_state.control c",
              row -> new Existing(row.getInt(1), row.getString(2)));
      Control.refuseNewer(
          existing
              .orElseThrow(() -> new SQLException("countersign_state.control has no row"))
              .schemaVersion());
      return existing;
    } catch (SQLException e) {
      throw Failure.refused(
          ("The schema countersign exists, but its version cannot be read (%s). If it is Countersign's,"
                  + " run init as the administrator who installed it, or after `GRANT %s TO %s;`. If it came"
                  + " from a dump without data, load that through `countersign strip-dump`. If it is your own, rename it.")
              .formatted(
                  e.getMessage(), Sql.identifier(installedOwner), Sql.identifier(admin.name())));
    }
  }

  public List<Finding> publicationWarnings() {
    return publicationsOfAllTables.stream()
        .map(
            name ->
                Finding.warning(
                        "publication",
                        "The publication %s is FOR ALL TABLES, so it covers Countersign's too. A replica that lacks one of them stops."
                            .formatted(Sql.identifier(name)))
                    .advise(
                        "Replace it with one FOR TABLES IN SCHEMA your own schemas, or give its subscribers these tables after each upgrade"))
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

  public List<Finding> agentRoleFaults() {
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
