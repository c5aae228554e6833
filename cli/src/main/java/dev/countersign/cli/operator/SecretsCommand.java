package dev.countersign.cli.operator;

import dev.countersign.admin.install.RoleSetup;
import dev.countersign.admin.install.ServerSurvey;
import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.cli.shell.CommandGroup;
import dev.countersign.cli.shell.JsonOption;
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
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "secrets",
    description = "Replaces the services' passwords and the audit key.",
    footer = "  countersign secrets rotate --database postgresql://admin@127.0.0.1:5432/shop",
    subcommands = SecretsCommand.Rotate.class)
public final class SecretsCommand extends CommandGroup {
  @Command(
      name = "rotate",
      description = {
        "Makes new service passwords and a new audit key. Old signatures still verify.",
        "Restart the services afterwards. If it is cut short, run it again."
      },
      footer = "  countersign secrets rotate --database postgresql://admin@127.0.0.1:5432/shop")
  static final class Rotate extends OperatorCommand {
    @Option(
        names = "--database",
        required = true,
        paramLabel = "ADMIN_URL",
        description = "The user who ran init, or a superuser.")
    private String database;

    @Mixin private JsonOption json;

    private final List<String> kept = new ArrayList<>();

    /** The earlier value of each secret that has been replaced. */
    private final Map<String, Optional<Secret>> replaced = new LinkedHashMap<>();

    /** {@code kept} has a sentence for each secret that could not be replaced. */
    private record Result(List<String> rotated, @Nullable String auditKey, List<String> kept) {}

    @Override
    public Integer call() throws SQLException {
      Settings settings = settings();
      try (Connection admin = adminUrl(database, settings).connect()) {
        Control.read(admin);
        Result result;
        try {
          result = Jdbc.transaction(admin, transaction -> rotate(transaction, settings));
        } catch (SQLException | RuntimeException e) {
          replaced.forEach((name, old) -> old.ifPresent(secret -> home().saveSecret(name, secret)));
          throw e;
        }
        json.print(terminal(), result, () -> describe(result));
        return kept.isEmpty() ? 0 : REFUSED;
      }
    }

    private Result rotate(Connection transaction, Settings settings) throws SQLException {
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
          replaced.put(name, home().secret(name));
          home().saveSecret(name, password);
        }
      }
      String key = holdsAuditKeys() ? AuditKeys.rotate(home()) : null;
      if (key != null) {
        Jdbc.update(transaction, "UPDATE countersign_state.control SET audit_key = ?", key);
      }
      if (replaced.isEmpty() && key == null) {
        throw Failure.refused("Nothing was rotated:\n- " + String.join("\n- ", kept));
      }
      Result result = new Result(List.copyOf(replaced.keySet()), key, kept);
      AdminEvents.record(transaction, "secrets_rotate", actor(), result);
      return result;
    }

    /** A key made anywhere else would reach neither the auditor nor the log's readers. */
    private boolean holdsAuditKeys() {
      String advice =
          "rotate the audit key in a home folder that holds both of its secrets as files";
      if (!isOurs(AuditKeys.PRIVATE, advice) || !isOurs(AuditKeys.PUBLIC, advice)) {
        return false;
      }
      if (home().secret(AuditKeys.PRIVATE).isEmpty()) {
        kept.add(AuditKeys.PRIVATE + " is not in this home folder: rotate it in the auditor's.");
        return false;
      }
      return true;
    }

    /** A new file would be ignored while a variable names the secret. */
    private boolean isOurs(String name, String advice) {
      if (home().isFromEnvironment(name)) {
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
            "This user may not change the password of "
                + login
                + ". Run this again as a superuser.");
        return false;
      }
      return true;
    }

    private void describe(Result result) {
      if (!result.rotated().isEmpty()) {
        terminal().line("Replaced " + String.join(", ", result.rotated()) + ".");
        terminal()
            .line(
                "Restart each service with its new secret: its old password opens no new connection.");
      }
      if (result.auditKey() != null) {
        terminal()
            .line(
                "The audit key is now "
                    + result.auditKey()
                    + ". Give its readers the output of `countersign audit key`.");
      }
      result.kept().forEach(note -> terminal().note("Not replaced: " + note));
    }
  }
}
