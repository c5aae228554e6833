package dev.countersign.cli.operator;

import dev.countersign.admin.policy.PolicyDraft;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.cli.shell.Terminal;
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
    name = "freeze",
    description = "Stops commits. Once it returns nothing more commits; approved proposals wait.",
    footer = "  countersign freeze --agent support-bot")
public final class FreezeCommand extends OperatorCommand {
  @Option(names = "--agent", paramLabel = "NAME", description = "Freeze this agent alone.")
  private @Nullable String agent;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws SQLException {
    try (Connection connection = connect(settings())) {
      if (agent != null) {
        PolicyDraft.requireAgent(Policies.current(connection).policy(), agent);
      }
      Control control = Freezes.freeze(connection, agent, actor());
      json.print(terminal(), control, () -> describe(terminal(), control));
      return 0;
    }
  }

  static void describe(Terminal terminal, Control control) {
    if (control.frozen()) {
      terminal.line("Frozen: nothing commits until `countersign unfreeze`.");
    }
    control
        .frozenAgents()
        .forEach(
            name ->
                terminal.line(
                    "Frozen: nothing of "
                        + name
                        + " commits until `countersign unfreeze --agent "
                        + name
                        + "`."));
    if (control.diverged()) {
      terminal.line(
          "The audit log is ahead of the database: nothing commits until `countersign audit reconcile`.");
    } else if (!control.frozen() && control.frozenAgents().isEmpty()) {
      terminal.line("Nothing is frozen. Approved proposals commit.");
    }
  }
}
