package dev.countersign.platform.host;

import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.platform.settings.Settings;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.store.Database;
import dev.countersign.store.Login;
import dev.countersign.store.records.SecretParameters;

/**
 * What belongs to one database, as one service's login reaches it. Only wiring code sees a scope.
 *
 * @param records the login's own pool, for Countersign's tables
 */
public record DatabaseScope(
    Settings settings,
    Login login,
    Database records,
    LivePolicy policy,
    Catalogs catalogs,
    Bus bus) {

  public SecretParameters secretParameters(ProcessScope process) {
    return new SecretParameters(records, () -> process.home().secret(SecretParameters.KEY));
  }

  /** Opens a pool for agents' statements, which the caller closes. */
  public Database openSandboxPool(ProcessScope process, String purpose) {
    return process
        .health()
        .guard(
            Database.forAgents(
                process.home().url(settings, login),
                login.code() + "-" + purpose,
                settings.admission().poolSize(),
                settings.admission().poolTimeout()));
  }
}
