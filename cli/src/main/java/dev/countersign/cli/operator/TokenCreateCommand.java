package dev.countersign.cli.operator;

import dev.countersign.admin.policy.PolicyDraft;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.identity.Scope;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.records.Credentials;
import dev.countersign.store.records.Policies;
import dev.countersign.store.review.SignInLinks;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "create",
    description = "Makes a token for an agent or a reviewer, and prints it once.",
    customSynopsis = "countersign token create (--agent NAME | --reviewer NAME) [OPTIONS]",
    footer = {
      "  countersign token create --agent support-bot --tenant acme --workspace north",
      "  countersign token create --reviewer ana --groups dba --see-pii"
    })
final class TokenCreateCommand extends OperatorCommand {
  @Option(names = "--agent", paramLabel = "NAME", description = "An agent in countersign.yaml.")
  private @Nullable String agent;

  @Option(
      names = "--reviewer",
      paramLabel = "NAME",
      description = "A person. Tokens with one name count as one person.")
  private @Nullable String reviewer;

  @Option(
      names = "--tenant",
      paramLabel = "T",
      description = "Confine it to a tenant. A reviewer without one sees them all.")
  private @Nullable String tenant;

  @Option(names = "--workspace", paramLabel = "W", description = "The agent's workspace.")
  private @Nullable String workspace;

  @Option(
      names = "--read-workspaces",
      paramLabel = "W",
      split = ",",
      description = "Other workspaces that the agent may read.")
  private List<String> readWorkspaces = new ArrayList<>();

  @Option(
      names = "--on-behalf-of",
      paramLabel = "PERSON",
      description = "Who runs the agent, and so cannot approve its proposals.")
  private @Nullable String onBehalfOf;

  @Option(
      names = "--groups",
      paramLabel = "G",
      split = ",",
      description =
          "The reviewer's groups, for a rule's from_groups, auth.all_tenants_groups and auth.pii_groups.")
  private List<String> groups = new ArrayList<>();

  @Option(
      names = "--see-pii",
      description = "Show this reviewer the columns marked as personal data.")
  private boolean seePii;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws SQLException {
    Caller caller = caller();
    Settings settings = settings();
    try (Connection connection = connect(settings)) {
      if (agent != null && Policies.current(connection).policy().agent(agent).isEmpty()) {
        PolicyDraft.requireAgent(settings.policy(), agent);
        terminal()
            .note(
                "Warning: this agent is not in the recorded policy yet. Run `countersign policy apply`.");
      }
      Credentials.Issued issued =
          Credentials.issue(connection, home().signingKeyCipher(), caller, actor());
      String link =
          reviewer == null
              ? null
              : SignInLinks.create(connection, issued.keyId(), settings.http().linkBase());
      TokenCommand.Shown shown = TokenCommand.Shown.of(issued, link);
      json.print(terminal(), shown, () -> shown.print(terminal()));
      return 0;
    }
  }

  private Caller caller() {
    if (agent != null && reviewer == null) {
      if (!groups.isEmpty() || seePii) {
        throw Failure.usage(
            "--groups and --see-pii are for reviewers. Leave them out for an agent.");
      }
      return new Agent(
          agent, null, tenant, workspace, trimmed(readWorkspaces), onBehalfOf, Scope.ALL);
    }
    if (reviewer != null && agent == null) {
      if (workspace != null || !readWorkspaces.isEmpty() || onBehalfOf != null) {
        throw Failure.usage(
            "--workspace, --read-workspaces and --on-behalf-of are for agents. Leave them out for a reviewer.");
      }
      return new Reviewer(
          reviewer, null, tenant, tenant == null, Set.copyOf(trimmed(groups)), seePii);
    }
    throw Failure.usage("Give exactly one of --agent NAME and --reviewer NAME.");
  }

  private static List<String> trimmed(List<String> names) {
    return names.stream().map(String::strip).distinct().toList();
  }
}
