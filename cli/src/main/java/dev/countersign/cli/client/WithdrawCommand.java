package dev.countersign.cli.client;

import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "withdraw",
    description = "Takes back one of the agent's own proposals that has not ended.",
    footer = "  countersign withdraw 0b9f41c2")
public final class WithdrawCommand extends ClientCommand {
  @Parameters(paramLabel = "ID", description = "The proposal's id, or a unique start of it.")
  private String id;

  @Override
  public Integer call() {
    String path = proposalPath(id);
    print(api().post(path + "/withdraw", object()));
    return 0;
  }
}
