package dev.countersign.cli.operator;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.countersign.admin.tokens.ReviewerLinks;
import dev.countersign.cli.shell.CommandGroup;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.cli.shell.Terminal;
import dev.countersign.model.Secret;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.records.Credentials;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "token",
    description = "Makes, lists, rotates and revokes tokens.",
    footer = "  countersign token create --agent support-bot",
    subcommands = {
      TokenCreateCommand.class,
      TokenCommand.ListAll.class,
      TokenCommand.Revoke.class,
      TokenCommand.Rotate.class,
      TokenCommand.Link.class
    })
public final class TokenCommand extends CommandGroup {
  /** The only time that these secrets are shown. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Shown(
      String token, String keyId, @Nullable String signingKey, @Nullable String signInLink) {
    static Shown of(Credentials.Issued issued, @Nullable String link) {
      Secret signingKey = issued.signingKey();
      return new Shown(
          issued.token().reveal(),
          issued.keyId(),
          signingKey == null ? null : signingKey.reveal(),
          link);
    }

    void print(Terminal terminal) {
      List<List<String>> rows =
          new ArrayList<>(List.of(List.of("token", token), List.of("key_id", keyId)));
      if (signingKey != null) {
        rows.add(List.of("signing_key", signingKey));
      }
      if (signInLink != null) {
        rows.add(List.of("sign_in_link", signInLink));
      }
      terminal.table("", rows);
      terminal.note("Keep the token now: it is not shown again.");
    }
  }

  @Command(
      name = "list",
      description = "Lists tokens, without their secrets.",
      footer = "  countersign token list")
  static final class ListAll extends OperatorCommand {
    @Mixin private JsonOption json;

    private record Listing(List<Credentials.Entry> items) {}

    @Override
    public Integer call() throws SQLException {
      try (Connection connection = connect(settings())) {
        List<Credentials.Entry> entries = Credentials.list(connection);
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("KEY_ID", "KIND", "NAME", "CREATED", "STATE", "DETAILS"));
        entries.forEach(entry -> rows.add(row(entry)));
        json.print(terminal(), new Listing(entries), () -> terminal().table("", rows));
        return 0;
      }
    }

    private static List<String> row(Credentials.Entry entry) {
      List<String> details = new ArrayList<>();
      add(details, "tenant", entry.tenant());
      add(details, "workspace", entry.workspace());
      add(details, "reads", String.join(",", entry.readWorkspaces()));
      add(details, "on behalf of", entry.onBehalfOf());
      add(details, "groups", String.join(",", entry.groups()));
      add(details, "sees", entry.seePii() ? "personal data" : null);
      return List.of(
          entry.keyId(),
          entry.kind(),
          entry.name(),
          entry.createdAt().truncatedTo(ChronoUnit.SECONDS).toString(),
          entry.revokedAt() == null ? "active" : "revoked",
          String.join("; ", details));
    }

    private static void add(List<String> details, String label, @Nullable String value) {
      if (value != null && !value.isEmpty()) {
        details.add(label + " " + value);
      }
    }
  }

  @Command(
      name = "revoke",
      description = "Ends a token within 2 s. Its proposals no longer commit.",
      footer = "  countersign token revoke k_5d41402abc4b2a76")
  static final class Revoke extends OperatorCommand {
    @Parameters(paramLabel = "KEY_ID", description = "As `token list` shows it.")
    private String keyId;

    @Mixin private JsonOption json;

    @Override
    public Integer call() throws SQLException {
      try (Connection connection = connect(settings())) {
        Credentials.Entry entry = Credentials.revoke(connection, keyId, actor());
        json.print(
            terminal(),
            entry,
            () ->
                terminal()
                    .line(
                        "Revoked "
                            + keyId
                            + ", a token of the "
                            + entry.kind()
                            + " "
                            + entry.name()
                            + "."));
        return 0;
      }
    }
  }

  @Command(
      name = "rotate",
      description = "Gives a key id new secrets. Its proposals stay.",
      footer = "  countersign token rotate k_5d41402abc4b2a76 --grace 1h")
  static final class Rotate extends OperatorCommand {
    @Parameters(paramLabel = "KEY_ID", description = "As `token list` shows it.")
    private String keyId;

    @Option(
        names = "--grace",
        paramLabel = "TIME",
        description = "How long the old secrets still work. Default: 24h.")
    private Duration grace = Duration.ofDays(1);

    @Mixin private JsonOption json;

    @Override
    public Integer call() throws SQLException {
      try (Connection connection = connect(settings())) {
        Shown shown =
            Shown.of(
                Credentials.rotate(connection, home().signingKeyCipher(), keyId, grace, actor()),
                null);
        json.print(terminal(), shown, () -> shown.print(terminal()));
        return 0;
      }
    }
  }

  @Command(
      name = "link",
      description = "Prints a new one-time sign-in link for a reviewer's token.",
      footer = "  countersign token link k_5d41402abc4b2a76")
  static final class Link extends OperatorCommand {
    @Parameters(paramLabel = "KEY_ID", description = "As `token list` shows it.")
    private String keyId;

    @Mixin private JsonOption json;

    private record Result(String keyId, String signInLink) {}

    @Override
    public Integer call() throws SQLException {
      Settings settings = settings();
      try (Connection connection = connect(settings)) {
        String link = ReviewerLinks.issue(connection, keyId, settings.http().linkBase(), actor());
        json.print(terminal(), new Result(keyId, link), () -> terminal().line(link));
        return 0;
      }
    }
  }
}
