package dev.countersign.admin.install;

import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.audit.records.KeyRecords;
import dev.countersign.model.Failure;
import dev.countersign.model.Secret;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.store.records.AdminEvents;
import dev.countersign.store.records.Control;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Replaces the services' passwords and the audit key, in the database and the home folder. */
public final class SecretRotation {
  /** {@code kept} has a sentence for each secret that could not be replaced. */
  public record Result(List<String> rotated, @Nullable String auditKey, List<String> kept) {}

  private final Home home;
  private final Settings settings;
  private final List<String> kept = new ArrayList<>();

  /** The earlier value of each secret that has been replaced. */
  private final Map<String, Optional<Secret>> replaced = new LinkedHashMap<>();

  public SecretRotation(Home home, Settings settings) {
    this.home = home;
    this.settings = settings;
  }

  /** If it fails, the home folder has its old passwords again. */
  public Result run(Connection admin, String actor) throws SQLException {
    Control.read(admin);
    try {
      return Jdbc.transaction(admin, transaction -> rotate(transaction, actor));
    } catch (SQLException | RuntimeException e) {
      replaced.forEach((name, old) -> old.ifPresent(secret -> home.saveSecret(name, secret)));
      throw e;
    }
  }

  private Result rotate(Connection transaction, String actor) throws SQLException {
    RoleSetup roles =
        new RoleSetup(ServerSurvey.of(transaction, settings.installation(), List.of()));
    for (Login login : Login.values()) {
      String name = Home.passwordName(login);
      Secret password = Secret.random();
      if (isOurs(name, "give it a new value there and run `countersign init`")
          && alter(
              transaction,
              settings.installation().login(login),
              roles.passwordStatement(login, password))) {
        replaced.put(name, home.secret(name));
        home.saveSecret(name, password);
      }
    }
    String key = holdsAuditKeys() ? new KeyRecords(transaction, home).rotate(actor) : null;
    if (replaced.isEmpty() && key == null) {
      throw Failure.refused("Nothing was rotated:\n- " + String.join("\n- ", kept));
    }
    Result result = new Result(List.copyOf(replaced.keySet()), key, kept);
    AdminEvents.record(transaction, "secrets_rotate", actor, result);
    return result;
  }

  /** A key made anywhere else would reach neither the auditor nor the log's readers. */
  private boolean holdsAuditKeys() {
    String advice = "rotate the audit key in a home folder that holds both of its secrets as files";
    if (!isOurs(AuditKeys.PRIVATE, advice) || !isOurs(AuditKeys.PUBLIC, advice)) {
      return false;
    }
    if (home.secret(AuditKeys.PRIVATE).isEmpty()) {
      kept.add(AuditKeys.PRIVATE + " is not in this home folder: rotate it in the auditor's.");
      return false;
    }
    return true;
  }

  /** A new file would be ignored while a variable names the secret. */
  private boolean isOurs(String name, String advice) {
    if (home.isFromEnvironment(name)) {
      kept.add(name + " comes from the environment: " + advice + ".");
      return false;
    }
    return true;
  }

  /** PostgreSQL 15 lets only a superuser alter the auditor's login, which replicates. */
  private boolean alter(Connection transaction, String login, String statement)
      throws SQLException {
    if (RoleSetup.isRefused(transaction, statement)) {
      kept.add(
          "This user may not change the password of " + login + ". Run this again as a superuser.");
      return false;
    }
    return true;
  }
}
