package dev.countersign.admin.install;

import dev.countersign.admin.Finding;
import dev.countersign.admin.policy.PolicyCheck;
import dev.countersign.audit.records.KeyRecords;
import dev.countersign.model.Failure;
import dev.countersign.model.Sql;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.store.records.Policies;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What {@code countersign init} does: it checks that installing harms nobody, fills the home folder
 * with secrets, and runs the {@link Installer}. A refusal comes before either has changed.
 */
public final class Init {
  private static final String WRONG_PASSWORD = "28P01";

  /** What to do with an installation that the database already has. */
  public enum Mode {
    /** Upgrade it, if it is this home folder's. */
    OWN,
    /** Carry it on from this home folder, with its tokens and proposals. */
    RESTORE,
    /** Make it a new installation. */
    CLONE
  }

  /** {@code notes} has what the operator must still do or know. */
  public record Result(
      String database,
      String settings,
      long policyVersion,
      List<String> agents,
      List<String> notes) {}

  private final Home home;
  private final Settings settings;
  private final Connection admin;
  private final Mode mode;
  private final Set<String> acceptedPublications;
  private final ServerSurvey survey;
  private final RoleSetup roles;

  public Init(
      Home home, Settings settings, Connection admin, Mode mode, Set<String> acceptedPublications)
      throws SQLException {
    this.home = home;
    this.settings = settings;
    this.admin = admin;
    this.mode = mode;
    this.acceptedPublications = acceptedPublications;
    this.survey =
        ServerSurvey.of(admin, settings.installation(), settings.policy().agents().values());
    this.roles = new RoleSetup(survey);
  }

  public Result install(String actor) throws SQLException, IOException {
    refuse(Stream.concat(obstacles().stream(), unacceptedPublications().stream()).toList());
    checkWhoseInstallation();
    List<String> notes = new ArrayList<>();
    if (mode == Mode.CLONE) {
      HomeFiles.setAside(home, settings.kafka())
          .ifPresent(folder -> notes.add("The earlier secrets and log are now in " + folder + "."));
    }
    if (mode == Mode.CLONE
        && !settings.kafka().embedded()
        && HomeFiles.auditKeyIds(home).isEmpty()) {
      notes.add(
          "If the audit topic of the prefix %s holds a log already, the new audit key cannot continue it. Choose another kafka.topic_prefix."
              .formatted(settings.kafka().topicPrefix()));
    }
    Installer.Secrets secrets = HomeFiles.ensureSecrets(home);
    notes.addAll(
        new Installer(admin, survey, settings.policy(), secrets).run(actor, mode == Mode.CLONE));
    dropPermanentSlot();
    if (mode == Mode.RESTORE) {
      new KeyRecords(admin, home).trustAnnouncedKeys();
    }
    List<Finding> findings = new ArrayList<>(survey.publicationWarnings());
    findings.addAll(new StoredSigningKeys(admin, secrets.signingKeys()).lost());
    findings.addAll(roles.replicationGap(admin));
    findings.addAll(roles.triggerSwitchGap(admin));
    findings.addAll(unsetPasswords());
    findings.forEach(finding -> notes.add(finding.sentence()));
    PolicyCheck check = PolicyCheck.of(admin, settings.policy());
    for (String fault : check.faults(admin)) {
      notes.add(fault + " Correct countersign.yaml and run `countersign policy apply`.");
    }
    notes.addAll(check.warnings());
    return new Result(
        settings.database().toString(),
        home.settingsFile().toString(),
        Policies.current(admin).version(),
        List.copyOf(settings.policy().agents().keySet()),
        notes);
  }

  /** The installation as a script for psql. It changes nothing in the database. */
  public String script() throws SQLException {
    if (mode == Mode.CLONE) {
      throw Failure.usage("--clone cannot be printed as a script. Leave out --print-sql.");
    }
    refuse(unacceptedPublications());
    checkWhoseInstallation();
    List<String> remarks = new ArrayList<>();
    obstacles().forEach(obstacle -> remarks.add("First: " + obstacle));
    roles.replicationGap(admin).forEach(gap -> remarks.add(gap.sentence()));
    return new Installer(admin, survey, settings.policy(), HomeFiles.ensureSecrets(home))
        .script(remarks);
  }

  private List<String> obstacles() throws SQLException {
    List<String> found = new ArrayList<>();
    Stream.of(survey.serverFaults(), roles.missingRights(admin), survey.agentRoleFaults())
        .flatMap(List::stream)
        .forEach(fault -> found.add(fault.sentence()));
    TimeZoneCheck.obstacle(admin, settings.policy()).ifPresent(found::add);
    return found;
  }

  private List<String> unacceptedPublications() {
    return survey.publicationsOfAllTables().stream()
        .filter(name -> survey.installedOwner() == null && !acceptedPublications.contains(name))
        .map(
            name ->
                Finding.fault(
                        "publication",
                        "The publication %s is FOR ALL TABLES, so it would publish Countersign's tables too, and a replica that lacks them would stop."
                            .formatted(Sql.identifier(name)))
                    .mend(
                        "Make it FOR TABLES IN SCHEMA your own schemas. If its subscribers can take the new tables, add",
                        "--accept-publication " + name)
                    .sentence())
        .toList();
  }

  private static void refuse(List<String> obstacles) {
    if (!obstacles.isEmpty()) {
      throw Failure.refused(
          "Nothing was installed. Mend this and run init again:\n- "
              + String.join("\n- ", obstacles));
    }
  }

  /** A copy of a database has the original's tokens, and only the operator knows if it should. */
  private void checkWhoseInstallation() throws SQLException {
    Optional<ServerSurvey.Existing> existing = survey.existing(admin);
    if (existing.isEmpty() && mode != Mode.OWN) {
      throw Failure.usage(
          "This database has no Countersign to restore or clone. Load the copy first, or run init without the option.");
    }
    if (existing.isPresent()
        && mode == Mode.OWN
        && !existing.get().belongsTo(HomeFiles.auditKeyIds(home))) {
      throw Failure.refused(
          """
          Nothing was changed. This database has a Countersign whose audit key is not in %s.
          - If another home folder serves this database, name that one with --home.
          - If it replaces the original, or its home folder is lost, add --restore. Its tokens and proposals carry on.
          - If it is a copy, as for staging, add --clone. It gets new secrets and a new log, and keeps no token or open proposal."""
              .formatted(home));
    }
  }

  /** The first release kept a slot while no auditor ran, and with it all WAL. */
  private void dropPermanentSlot() throws SQLException {
    // An administrator who may not do this leaves it to the auditor's next start.
    String drop =
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots"
            + " WHERE slot_name = %s AND database = current_database() AND NOT active";
    Jdbc.transaction(
        admin,
        transaction ->
            RoleSetup.isRefused(
                transaction, drop.formatted(Sql.literal(settings.installation().slot()))));
  }

  /** An administrator may not be allowed to set the password of a login that someone else made. */
  private List<Finding> unsetPasswords() throws SQLException {
    List<Finding> found = new ArrayList<>();
    for (Login login : survey.admin().superuser() ? new Login[0] : Login.values()) {
      DatabaseUrl url = home.url(settings, login);
      try {
        url.open().close();
      } catch (SQLException e) {
        // Any other refusal may be of this machine alone, and doctor reports it.
        if (WRONG_PASSWORD.equals(e.getSQLState())) {
          found.add(
              Finding.fault("login", "This user may not set the password of " + url.user() + ".")
                  .advise(
                      "Give that login the password in the secret %s, or put its own password there"
                          .formatted(Home.passwordName(login))));
        }
      }
    }
    return found;
  }
}
