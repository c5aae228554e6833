package dev.countersign.runtime;

import dev.countersign.database.Database;
import dev.countersign.database.DatabaseUrl;
import dev.countersign.database.Login;
import dev.countersign.database.catalog.Catalogs;
import dev.countersign.database.records.Policies;
import dev.countersign.runtime.http.Door;
import dev.countersign.runtime.kafka.Bus;
import dev.countersign.runtime.settings.Home;
import dev.countersign.runtime.settings.Settings;
import java.sql.SQLException;

/** What a service is given: its own login and pool, and the parts that its process shares. */
public final class ServiceContext {
  private final Commons commons;
  private final Login login;
  private final Database database;

  ServiceContext(Commons commons, Login login, Database database) {
    this.commons = commons;
    this.login = login;
    this.database = commons.health.guard(database);
  }

  public Settings settings() {
    return commons.settings;
  }

  public Home home() {
    return commons.home;
  }

  public Login login() {
    return login;
  }

  /** The database's address, with this service's login. */
  public DatabaseUrl url() {
    return home().url(settings(), login);
  }

  /** This service's pool for Countersign's own tables. */
  public Database database() {
    return database;
  }

  /** A new pool for agents' statements, which the caller closes. */
  public Database openSandboxPool(String purpose) {
    return health()
        .guard(
            Database.forAgents(
                url(),
                login.code() + "-" + purpose,
                settings().admission().poolSize(),
                settings().admission().poolTimeout()));
  }

  /** The recorded policy, at most a second old. */
  public Policies.Version policy() throws SQLException {
    return commons.policy.current();
  }

  /** The recorded policy, as of now. */
  public Policies.Version freshPolicy() throws SQLException {
    return commons.policy.refresh();
  }

  public Catalogs catalogs() {
    return commons.catalogs;
  }

  public Bus bus() {
    return commons.bus;
  }

  public Metrics metrics() {
    return commons.metrics;
  }

  public Health health() {
    return commons.health;
  }

  /** Identity, waiting and views: for the proposer and the reviewer, which answer callers. */
  public Door door() {
    return commons.door(this);
  }
}
