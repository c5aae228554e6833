package dev.countersign.cli.operator;

import dev.countersign.admin.policy.PolicyDraft;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.store.records.Control;
import dev.countersign.store.records.Freezes;
import dev.countersign.store.records.Policies;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "unfreeze",
    description = "Lets approved proposals commit again.",
    footer = "  countersign unfreeze --agent support-bot")
public final class UnfreezeCommand extends OperatorCommand {
  @Option(
      names = "--agent",
      paramLabel = "NAME",
      description = "Lift this agent's own freeze, not the general one.")
  private @Nullable String agent;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws SQLException {
    try (Connection connection = connect(settings())) {
      if (agent != null && !Control.read(connection).frozenAgents().contains(agent)) {
        PolicyDraft.requireAgent(Policies.current(connection).policy(), agent);
      }
      Control control = Freezes.unfreeze(connection, agent, actor());
      json.print(terminal(), control, () -> FreezeCommand.describe(terminal(), control));
      return 0;
    }
  }
}
